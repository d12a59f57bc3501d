"""Names in a text table that an export or a typist may have changed."""

import re
import unicodedata
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import line_at
from geodetect.files.layout import SPREADSHEET_ERROR
from geodetect.files.names import WHOLE, as_number, encode, exact_limit, is_whole, rename

_DAMAGED_INTEGER = re.compile(r"\d+(?:[.,]\d+|\s+#.*)")
_FLOAT_FORM = r"-?(?:(?:0|[1-9][0-9]*)\.0+|[0-9](?:\.[0-9]+)?[eE]\+[0-9]{2})"
_SHORT_FLOAT = r"(?:0|-?[1-9][0-9]{0,14})\.0+"  # whole and exact, with no need to compute
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+(?:1[1-9]|[2-9]\d)")  # as Excel saves a long integer
_PRINTED_DIGITS = 6  # %g and awk round to so many


def mend_spelling(
    text: bytes, pairs: Integers, names: np.ndarray, *, trusted: bool
) -> tuple[Integers, np.ndarray, list[str]]:
    """Read 12.0 as 12 where all names are whole numbers, and refuse or point out other oddities.

    A `trusted` table may have a few decimals among whole numbers. Also returns notes.
    """
    if names.dtype != object:
        return pairs, names, []
    texts = arrow.from_texts(names.tolist())
    is_odd = pc.invert(arrow.matches(texts, WHOLE.pattern))
    odd = texts.filter(is_odd)
    if len(odd) == 0:
        return pairs, names, []
    _refuse_spreadsheet_damage(text, odd)
    first = odd[0].as_py()
    if _are_whole_floats(text, odd):
        whole = _without_decimals(texts, is_odd)
        return *rename(pairs, whole), [f"Names such as {first} are read as whole numbers."]
    if all(as_number(name.as_py()) is not None for name in odd):
        spelled = {float(name): name for name in names if is_whole(name)}
        if name := next((name for name in odd.to_pylist() if float(name) in spelled), None):
            raise InputError(
                f"{_place(text, name)} and {_place(text, spelled[float(name)])} may or may not be "
                "one vertex: write each number in one way"
            )
    if 10 * len(odd) > len(names):
        words = names.tolist() if len(odd) == len(names) else odd.to_pylist()
        return pairs, names, _note_lookalikes(text, words)
    if not trusted and (name := next(filter(_DAMAGED_INTEGER.fullmatch, odd.to_pylist()), None)):
        raise InputError(
            f"{_place(text, name)} is not a whole number, as the other names are, so an end may be "
            "missing. If it is a name, give the ends with --columns"
        )
    return pairs, names, [f"{_place(text, first)} is read as a name, though most are numbers."]


def _refuse_spreadsheet_damage(text: bytes, names: pa.Array) -> None:
    for suspects, pattern, cause in (
        (arrow.starting_with(names, b"#"), SPREADSHEET_ERROR, "error"),
        (names.filter(pc.match_substring(names, "E+")), _ROUNDED, "rounding of a long number"),
    ):
        if name := next(filter(pattern.fullmatch, suspects.to_pylist()), None):
            raise InputError(f"{_place(text, name)} is a spreadsheet's {cause}, not a name")


def _are_whole_floats(text: bytes, names: pa.Array) -> bool:
    """Whether all are whole numbers written as floats. One that may be rounded is refused."""
    numerals = arrow.starting_with(names, b"-0123456789")
    rest = numerals.filter(pc.invert(arrow.matches(numerals, _SHORT_FLOAT)))
    floats = rest.filter(arrow.matches(rest, _FLOAT_FORM)).to_pylist()
    if name := next(filter(_may_be_rounded, floats), None):
        raise InputError(
            f"{_place(text, name)} may be a long number after rounding, which merges vertices: "
            "export the names as integers or as text"
        )
    only_floats = len(numerals) == len(names) and len(floats) == len(rest)
    return only_floats and all(Decimal(name) % 1 == 0 for name in floats)


def _without_decimals(names: pa.Array, is_float: pa.Array) -> pa.Array:
    short = arrow.matches(names, _SHORT_FLOAT)
    names = pc.if_else(short, pc.ascii_rtrim(pc.ascii_rtrim(names, "0"), "."), names)
    return arrow.rewrite(names, pc.and_not(is_float, short), lambda name: str(int(Decimal(name))))


def _may_be_rounded(name: str) -> bool:
    """Whether a float is too large to be exact, or is written without its last digits."""
    value = Decimal(name)
    if abs(value) >= exact_limit(np.dtype(float)):
        return True
    _, digits, omitted = value.as_tuple()
    # R leaves out zeros where that is shorter, as in 1e+05.
    shortened = len(digits) < _PRINTED_DIGITS and len(name) < len(str(int(value)))
    return int(omitted) > 0 and not shortened


def _note_lookalikes(text: bytes, names: list[str]) -> list[str]:
    """Many ids differ by case alone, so such names stay apart."""
    joined = "\0".join(names) + "\0"  # no name holds a NUL
    folded = re.sub(r" # [^\0]*", "", unicodedata.normalize("NFKC", joined).lower())
    if folded == joined and ".\0" not in folded:
        return []
    keys = pc.split_pattern(arrow.from_texts([folded[:-1]]), "\0").flatten()
    codes, distinct = encode([pc.ascii_rtrim(keys, ".")])
    if len(distinct) == len(names):
        return []
    repeat = np.argmax(codes != np.arange(len(codes)))
    one, other = names[codes[repeat]], names[repeat]
    return [f"{_place(text, one)} and {_place(text, other)} are read as two vertices."]


def _place(text: bytes, name: str) -> str:
    literal = re.escape(name.encode())
    # With the literal first, the search skips ahead quickly.
    found = re.search(literal + rb"(?<![\w.]" + literal + rb")(?![\w.])", text)
    return f"{name!r} (line {line_at(text, found.start())})" if found else repr(name)
