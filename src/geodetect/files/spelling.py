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
    texts = arrow.from_texts(names.tolist() if names.dtype == object else [])
    if not len(odd := arrow.select(texts, WHOLE.pattern, matching=False)):
        return pairs, names, []

    def first(pattern: str) -> str:
        return next(map(str, arrow.select(odd, pattern)), "")

    def refusal(name: str, cause: str) -> InputError:
        return InputError(f"{_place(text, name)} {cause}")

    if name := first(f"{SPREADSHEET_ERROR}|{_ROUNDED}"):
        cause = "error or date" if name[0] == "#" else "rounding of a long number"
        raise refusal(name, f"is a spreadsheet's {cause}: export names as text")
    # A word such as NA is a missing value among numbers, and if it alone has no quotes.
    if (name := first(NULL_WORDS)) and re.search(_bare(name, rb'\w"'), text):
        known = arrow.select(texts, NULL_WORDS, matching=False)
        words = arrow.select(known, _NUMERAL, matching=False)[:5]
        if len(known) and all(f'"{word}"'.encode() in text for word in words):
            raise refusal(name, "is a missing end. If it is a name, put it in quotes")
    if (whole := whole_floats(texts, text)) is not None:
        numbers, names = number_vertices([whole], [whole])
        return numbers[pairs, 0], names, [f"Names such as {odd[0]} are read as whole numbers."]
    name = first(_FLOAT_FORM) if len(odd) < len(names) else ""
    if name and Decimal(name) % 1 == 0 and (twin := str(int(Decimal(name)))) in names:
        raise refusal(name, f"and {_place(text, twin)} may be one vertex: write it in one way")
    if 10 * len(odd) > len(names):
        return pairs, names, _note_lookalikes(text, odd)
    if not trusted and (name := first(r"\d+(?:[.,]\d+|\s+#.*)")):
        raise refusal(name, "is not whole, as the other names are, so an end may be missing")
    note = f"{_place(text, str(odd[0]))} is read as a name, though most are numbers."
    return pairs, names, [note]


def whole_floats(names: pa.Array, text: bytes = b"") -> Column | None:
    """The names as integers, if all are whole numbers. One that may be rounded is refused."""
    plain = arrow.matches(names, f"{WHOLE.pattern}|{_SHORT_FLOAT}")
    floats = pc.and_not(arrow.matches(names, _FLOAT_FORM), plain)
    long = names.filter(floats).to_pylist()
    for name in long:
        _, digits, omitted = (value := Decimal(name)).as_tuple()
        # R leaves out zeros where that is shorter, as in 1e+05. Other digits must be written.
        shortened = len(digits) < _PRINTED_DIGITS and len(name) < len(str(int(value)))
        if abs(value) >= 2**53 or (int(omitted) > 0 and not shortened):
            cause = "may be a long number after rounding, which merges vertices"
            raise InputError(f"{_place(text, name)} {cause}: export names as integers or text")
    if plain.true_count + len(long) < len(names) or any(Decimal(name) % 1 for name in long):
        return None
    names = arrow.rewrite(names, floats, lambda name: str(int(Decimal(name))))
    return compact(pc.replace_substring_regex(names, r"\.0+$", ""))


def _note_lookalikes(text: bytes, names: pa.Array) -> list[str]:
    """Many ids differ by case alone, so such names stay apart."""
    folded = pc.ascii_rtrim(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), ".")
    if folded.equals(names) or len((found := encode([folded]))[1]) == len(names):
        return []
    repeat = np.argmax((codes := found[0]) != np.arange(len(names)))
    one, other = (_place(text, str(names[place])) for place in (codes[repeat], repeat))
    return [f"{one} and {other} are read as two vertices."]


def _bare(name: str, beside: bytes) -> bytes:
    """A pattern for a name with none of some characters beside it. It starts so as to be fast."""
    literal = re.escape(name.encode())
    return b"%b(?<![%b]%b)(?![%b])" % (literal, beside, literal, beside)


def _place(text: bytes, name: str) -> str:
    found = re.search(_bare(name, rb'\w."'), text) or re.search(_bare(name, rb"\w."), text)
    return f"{name!r} (line {line_at(text, found.start())})" if found else repr(name)
