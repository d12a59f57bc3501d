"""The key `figure` of a config: how its figures are sized, labelled and saved."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError, check_real
from geodetect.studies.common import fields
from geodetect.studies.common.interface import Experiment, Field

_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}


def _width(name: str, raw: Any) -> float:
    """In inches, which is also the unit of a bare number."""
    number, unit = re.fullmatch(r"(.*?) *(in|cm|mm|pt)?", fields.text(name, raw)).groups()  # type: ignore[union-attr]
    inches = fields.number(name, number) / _PER_INCH[unit or "in"]
    return check_real(f"{name}, in inches,", inches, 2, 40, closed="both")


def _title(name: str, raw: Any) -> bool | str:
    text = fields.text(name, raw)
    return {"true": True, "yes": True, "false": False, "no": False}.get(text.lower(), text)


def _labels(name: str, raw: Any) -> dict[str, str]:
    if not isinstance(raw, Mapping):
        raise InputError(f"{name} must give a label for each name, as in {{paper: $W$}}")
    return {str(key): fields.text(f"the label of {key}", label) for key, label in raw.items()}


def _style(name: str, raw: Any) -> str:
    """The file's content, so that an edit redraws the figures and the results keep a record."""
    try:
        return Path(fields.file(name, raw)).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} {raw!r} must be a matplotlib style file, in UTF-8") from None


FIGURE_KEYS = {
    "width": Field(_width, None),
    "font_size": Field(fields.real(3, 40, closed="both"), None),
    "title": Field(_title, False),
    "labels": Field(_labels, {}),
    "formats": Field(
        fields.one_or_more(fields.choice(("png", "pdf", "svg", "eps", "tiff"))), ["png", "pdf"]
    ),
    "style": Field(_style, ""),
}


def figure_files(experiment: Experiment, figures: Iterable[str]) -> list[str]:
    """Each figure in each format, and its caption."""
    kinds = [*experiment.options["figure"]["formats"], "txt"]
    return [f"{name}.{kind}" for name in figures for kind in kinds]
