"""A summary as a LaTeX table, to be read in with \\input. It needs no package."""

import math
from pathlib import Path

from geodetect.core.atomic import atomic_writer
from geodetect.core.text import to_text
from geodetect.studies.common.interface import Record
from geodetect.studies.common.notation import SYMBOLS, value_text

_MOST_ROWS = 500
_HEADINGS = {"w0": "$w_0$", "rms_error": "RMS error", "k_critical": "critical $k$", "k_rule": "$k$"}
_HEADINGS |= {name: f"${name}$" for name in "nkdmpq"} | {
    "lambda_i_critical": r"critical $\lambda I$"
}


def write_latex(path: Path, records: list[Record], keys: list[str], scores: list[str]) -> None:
    """Those `keys` that tell the rows apart, and the `scores`, each with its interval."""
    keys = [key for key in keys if len({to_text(record.get(key)) for record in records}) > 1]
    rows = [
        [
            _HEADINGS.get(key) or _escaped(SYMBOLS.get(key, key.replace("_", " ")))
            for key in keys + scores
        ]
    ]
    for record in records[:_MOST_ROWS]:
        rows.append(
            [_value(record.get(key)) for key in keys] + [_score(record, key) for key in scores]
        )
    # The braces keep a leading [ or * from being taken as an argument of the line break before it.
    heading, *body = (
        "{}" * row[0].startswith(("[", "*")) + " & ".join(row) + r" \\" for row in rows
    )
    lines = [
        f"% {len(body):,} of the {len(records):,} rows of summary.csv, with 95% intervals.",
        rf"\begin{{tabular}}{{{'l' * len(keys)}{'r' * len(scores)}}}",
        *(r"\hline", heading, r"\hline", *body, r"\hline"),
        r"\end{tabular}",
    ]
    with atomic_writer(path) as file:
        file.write("\n".join(lines) + "\n")


def _escaped(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    # Letters beyond these would need fonts or packages that a document may lack.
    known = (
        c if c < "\u00ab" or "\u03b1" <= c <= "\u03c9" or c in "∞äöüéèáàñç" else "?" for c in text
    )
    return unicode_to_latex("".join(known).replace('"', "''"), unknown_char_policy="replace")


def _value(value: object) -> str:
    if "$" in getattr(value, "label", "") and value_text(value) != value:
        return value_text(value)  # a formula that the user gave as a label
    return _escaped(value_text(value)) if to_text(value) else ""


def _score(record: Record, name: str) -> str:
    value, low, high = (record.get(name + end) for end in ("", "_low", "_high"))
    if not to_text(low) or not to_text(high):
        return _number(value, 4) if isinstance(value, float) else _value(value)
    # Two digits of the width, so that the table claims no more than is known.
    width = high - low if 0 < high - low < math.inf else 1  # type: ignore[operator]
    decimals = max(1 - math.floor(math.log10(width) + 1e-9), 0)
    value, low, high = (_number(each, decimals, fixed=True) for each in (value, low, high))
    return f"{value} [{low}, {high}]".strip()


def _number(value: float | None, digits: int, *, fixed: bool = False) -> str:
    if value is None or value != value:
        return ""
    return r"$\infty$" if value == math.inf else f"${value:.{digits}{'f' if fixed else 'g'}}$"
