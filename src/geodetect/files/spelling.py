"""Names in a text table that an export or a typist may have changed."""

import re
import unicodedata
from decimal import Decimal

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.content import line_at
from geodetect.files.layout import SPREADSHEET_ERROR
from geodetect.files.names import as_number, exact_limit, is_whole, rename

_DAMAGED_INTEGER = re.compile(r"\d+(?:[.,]\d+|\s+#.*)")
_FLOAT_FORM = re.compile(r"-?(?:(?:0|[1-9][0-9]*)\.0+|[0-9](?:\.[0-9]+)?[eE]\+[0-9]{2})")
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
    odd = [name for name in names if not is_whole(name)]
    for pattern, cause in ((SPREADSHEET_ERROR, "error"), (_ROUNDED, "rounding of a long number")):
        if name := next(filter(pattern.fullmatch, odd), None):
            raise InputError(f"{_place(text, name)} is a spreadsheet's {cause}, not a name")
    floats = list(filter(_FLOAT_FORM.fullmatch, odd))
    if name := next(filter(_may_be_rounded, floats), None):
        raise InputError(
            f"{_place(text, name)} may be a long number after rounding, which merges vertices: "
            "export the names as integers or as text"
        )
    if odd and len(floats) == len(odd) and all(Decimal(name) % 1 == 0 for name in odd):
        whole = [name if is_whole(name) else str(int(Decimal(name))) for name in names]
        return *rename(pairs, whole), [f"Names such as {odd[0]} are read as whole numbers."]
    if odd and all(as_number(name) is not None for name in odd):
        spelled = {float(name): name for name in names if is_whole(name)}
        if name := next((name for name in odd if float(name) in spelled), None):
            raise InputError(
                f"{_place(text, name)} and {_place(text, spelled[float(name)])} may or may not be "
                "one vertex: write each number in one way"
            )
    if not odd or 10 * len(odd) > len(names):
        return pairs, names, _note_lookalikes(text, odd)
    if not trusted and (name := next(filter(_DAMAGED_INTEGER.fullmatch, odd), None)):
        raise InputError(
            f"{_place(text, name)} is not a whole number, as the other names are, so an end may be "
            "missing. If it is a name, give the ends with --columns"
        )
    return pairs, names, [f"{_place(text, odd[0])} is read as a name, though most are numbers."]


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
    first_of: dict[str, str] = {}
    for name in names:
        folded = unicodedata.normalize("NFKC", name).lower().partition(" # ")[0].rstrip(".")
        other = first_of.setdefault(folded, name)
        if other is not name:
            return [f"{_place(text, other)} and {_place(text, name)} are read as two vertices."]
    return []


def _place(text: bytes, name: str) -> str:
    literal = re.escape(name.encode())
    # With the literal first, the search skips ahead quickly.
    found = re.search(literal + rb"(?<![\w.]" + literal + rb")(?![\w.])", text)
    return f"{name!r} (line {line_at(text, found.start())})" if found else repr(name)
