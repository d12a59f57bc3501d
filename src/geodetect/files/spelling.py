"""Names in a text table that an export or a typist may have changed."""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import line_at
from geodetect.files.names import NULL_WORDS, WHOLE, Column, compact, encode, number_vertices
from geodetect.files.rows import SPREADSHEET_ERROR

_NUMERAL = r"-?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-][0-9]+)?"
_FLOAT_FORM = r"-?(?:(?:0|[1-9][0-9]*)\.0+|[0-9](?:\.[0-9]+)?[eE]\+[0-9]{2})"
_SHORT_FLOAT = r"(?:0|-?[1-9][0-9]{0,14})\.0+"  # whole and exact, with no need to compute
_ROUNDED = r"\d[.,]\d{1,5}E\+(?:1[1-9]|[2-9]\d)"  # as Excel saves a long integer
_PRINTED_DIGITS = 6  # %g and awk round to so many


def mend_spelling(
    text: bytes, trusted: bool, pairs: Integers, names: np.ndarray
) -> tuple[Integers, np.ndarray, list[str]]:
    """Read 12.0 as 12 where all names are whole numbers, and refuse or point out other oddities.

    A `trusted` table may have a few decimals among whole numbers. Also returns notes.
    """
    if names.dtype != object:
        return pairs, names, []
    texts = arrow.from_texts(names.tolist())
    odd = texts.filter(pc.invert(arrow.matches(texts, WHOLE.pattern)))
    if len(odd) == 0:
        return pairs, names, []

    def first(pattern: str) -> str | None:
        return next(iter(odd.filter(arrow.matches(odd, pattern))[:1].to_pylist()), None)

    if name := first(f"{SPREADSHEET_ERROR}|{_ROUNDED}"):
        cause = "error or date" if name[0] == "#" else "rounding of a long number"
        raise InputError(f"{_place(text, name)} is a spreadsheet's {cause}: export names as text")
    # A word such as NA is a missing value among numbers, and if it alone has no quotes.
    if (name := first(NULL_WORDS)) and re.search(_bare(name, rb'\w"'), text):
        words = texts.filter(pc.invert(arrow.matches(texts, NULL_WORDS)))
        words, some = (
            words.filter(pc.invert(arrow.matches(words, _NUMERAL)))[:5].to_pylist(),
            len(words),
        )
        if some and all(f'"{word}"'.encode() in text for word in words):
            raise InputError(
                f"{_place(text, name)} is a missing end. If it is a name, put it in quotes"
            )
    if (whole := whole_floats(texts, text)) is not None:
        numbers, names = number_vertices([whole, whole])
        return numbers[pairs, 0], names, [f"Names such as {odd[0]} are read as whole numbers."]
    if len(odd) < len(names) and (name := first(_FLOAT_FORM)):
        twin = str(int(Decimal(name)))
        if Decimal(name) % 1 == 0 and twin in names:
            raise InputError(
                f"{_place(text, name)} and {_place(text, twin)} may or may not be one vertex: "
                "write each number in one way"
            )
    if 10 * len(odd) > len(names):
        return pairs, names, _note_lookalikes(text, odd)
    if not trusted and (name := first(r"\d+(?:[.,]\d+|\s+#.*)")):
        raise InputError(
            f"{_place(text, name)} is not a whole number, as the other names are, so an end may be "
            "missing: mend the row"
        )
    return (
        pairs,
        names,
        [f"{_place(text, str(odd[0]))} is read as a name, though most are numbers."],
    )


def whole_floats(names: pa.Array, text: bytes = b"") -> Column | None:
    """The names as integers, if all are whole numbers. One that may be rounded is refused."""
    plain = arrow.matches(names, f"{WHOLE.pattern}|{_SHORT_FLOAT}")
    floats = pc.and_not(arrow.matches(names, _FLOAT_FORM), plain)
    long = names.filter(floats).to_pylist()
    if name := next(filter(_may_be_rounded, long), None):
        raise InputError(
            f"{_place(text, name)} may be a long number after rounding, which merges vertices: "
            "export the names as integers or as text"
        )
    if plain.true_count + len(long) < len(names) or any(Decimal(name) % 1 for name in long):
        return None
    names = arrow.rewrite(names, floats, lambda name: str(int(Decimal(name))))
    return compact(pc.replace_substring_regex(names, r"\.0+$", ""))


def _may_be_rounded(name: str) -> bool:
    """Whether a float is too large to be exact, or is written without its last digits."""
    value = Decimal(name)
    _, digits, omitted = value.as_tuple()
    # R leaves out zeros where that is shorter, as in 1e+05.
    shortened = len(digits) < _PRINTED_DIGITS and len(name) < len(str(int(value)))
    return abs(value) >= 2**53 or (int(omitted) > 0 and not shortened)


def _note_lookalikes(text: bytes, names: pa.Array) -> list[str]:
    """Many ids differ by case alone, so such names stay apart."""
    folded = pc.ascii_rtrim(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), ".")
    if folded.equals(names):
        return []
    codes, distinct = encode([folded])
    if len(distinct) == len(names):
        return []
    repeat = np.argmax(codes != np.arange(len(codes)))
    one, other = (_place(text, str(names[place])) for place in (codes[repeat], repeat))
    return [f"{one} and {other} are read as two vertices."]


def _bare(name: str, beside: bytes) -> bytes:
    """A pattern for a name with none of some characters beside it. It starts so as to be fast."""
    literal = re.escape(name.encode())
    return b"%b(?<![%b]%b)(?![%b])" % (literal, beside, literal, beside)


def _place(text: bytes, name: str) -> str:
    found = re.search(_bare(name, rb'\w."'), text) or re.search(_bare(name, rb"\w."), text)
    return f"{name!r} (line {line_at(text, found.start())})" if found else repr(name)
