"""Which columns of a table hold the ends of the edges, judged from their headings."""

import itertools
import re
from collections.abc import Callable, Sequence

from geodetect.core.checks import InputError, suggestion

ColumnChoice = Sequence[str | int]

_ROLES = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("source", "dest"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("citing", "cited"),
    ("follower", "followee"),
    ("ego", "alter"),
    ("parent", "child"),
    ("tail", "head"),
    ("startnode", "endnode"),
    ("startid", "endid"),
)
_FILLER = re.compile(r"node|vertex|id$|^id|name$|label$")
_NUMBERED = re.compile(r"(.{2,}?)([12ab])")
_VERTEX_WORD = re.compile(
    r"node|vertex|name|user|person|friend|author|actor|gene|protein|interactor|member|^id|id$"
)
_NOT_AN_END = re.compile(
    r"|unnamed0|(edge|row)?(id|index|key|label|type)|row|no|weights?|value|count|score|sign|rating"
    r"|time(stamp)?|date|year|interaction|relation"
)
_ROW_NUMBERS = re.compile(r"|\d+|id|index|unnamed0|indexlevel\d+")


def plain(heading: object) -> str:
    """A heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(heading).casefold())


def named_ends(headings: Sequence[object]) -> tuple[int, int] | None:
    """The columns under headings such as Source and Target, or FromNodeId and ToNodeId."""
    exact = list(map(plain, headings))
    for words in (exact, [_FILLER.sub("", word) for word in exact]):
        for one, other in _ROLES:
            if one in words and other in words:
                return words.index(one), words.index(other)
    return None


def _numbered_pairs(headings: Sequence[object]) -> dict[tuple[int, int], str]:
    """The stem of each pair of headings such as protein1 and protein2, or age_a and age_b."""
    matches = [_NUMBERED.fullmatch(plain(heading)) for heading in headings[:50]]
    return {
        (i, j): one[1]
        for (i, one), (j, other) in itertools.combinations(enumerate(matches), 2)
        if one and other and one[1] == other[1] and {one[2], other[2]} in ({*"12"}, {*"ab"})
        if one[1] == "id" or not _NOT_AN_END.fullmatch(one[1])
    }


def sound_like_headings(one: str, other: str) -> bool:
    """Whether two cells are more likely the headings of two ends than the names of two vertices."""
    words = plain(one), plain(other)
    if words in (("u", "v"), ("i", "j"), ("v1", "v2"), ("start", "end")) or _numbered_pairs(words):
        return True
    return all(_VERTEX_WORD.search(word) for word in words)


def likely_ends(headings: Sequence[object]) -> tuple[int, int]:
    """The columns of the ends: by their headings, or else the first two that may hold names."""
    if len(headings) < 2:
        raise InputError(f"edges need two columns, but there is only {list(headings)}")
    others = [i for i, heading in enumerate(headings) if not _NOT_AN_END.fullmatch(plain(heading))]
    first_two = (others[0], others[1]) if len(others) > 1 else (0, 1)
    numbered = _numbered_pairs(headings)
    sure = [pair for pair, stem in numbered.items() if _VERTEX_WORD.search(stem)]
    sure += filter(None, [named_ends(headings)])
    first = min([*sure, *numbered], key=min, default=first_two)
    if first in sure or not numbered:
        return first
    # An unfamiliar stem may be that of the ends, as in drug1, or of their traits, as in age1.
    if min(first) > first_two[1] and sound_like_headings(*(str(headings[i]) for i in first_two)):
        return first_two
    if not sure and min(first) <= first_two[1]:
        return first
    one, other = (
        " and ".join(repr(headings[i]) for i in pair)
        for pair in (first, min(sure, default=first_two))
    )
    raise InputError(f"the ends could be in columns {one}, or in {other}: give --columns")


def has_edge_weights(
    headings: Sequence[object],
    width: int,
    ends: tuple[int, int],
    holds_numbers: Callable[[int], bool],
) -> bool:
    """Whether a further column is headed as a weight, or holds numbers other than the rows' own."""
    words = dict(enumerate(map(plain, headings)))
    for column in set(range(max(width, len(words)))) - set(ends):
        word = words.get(column, "")
        numbers_rows = _ROW_NUMBERS.fullmatch(word) and (column == 0 or word.startswith("index"))
        if "weight" in word or (not numbers_rows and holds_numbers(column)):
            return True
    return False


def chosen_ends(columns: ColumnChoice, headings: Sequence[object], width: int) -> tuple[int, int]:
    """The columns that the user chose, each by its heading or by its number from 1."""
    if isinstance(columns, str) or len(columns) != 2:
        raise InputError(f"columns must be two headings or numbers, not {columns!r}")
    one, other = (_find_column(column, headings, width) for column in columns)
    if one == other:
        raise InputError(f"the two ends need two columns, but both are column {one + 1}")
    return one, other


def _find_column(column: str | int, headings: Sequence[object], width: int) -> int:
    texts = [str(heading) for heading in headings]
    if not isinstance(column, str) and column in headings:  # a frame's labels may be numbers
        return list(headings).index(column)
    if str(column).isdecimal():
        if not 1 <= int(column) <= width:
            raise InputError(f"there is no column {column}: they are numbered from 1 to {width}")
        return int(column) - 1
    for candidates, wanted in ((texts, column), (list(map(plain, texts)), plain(column))):
        if wanted in candidates:
            return candidates.index(str(wanted))
    raise InputError(f"there is no column {column!r} among {texts[:20]}{suggestion(column, texts)}")
