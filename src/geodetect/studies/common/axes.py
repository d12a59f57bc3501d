"""Which parameters tell the cells of a grid apart."""

from collections.abc import Sequence

from geodetect.core.text import to_text
from geodetect.studies.common.interface import Cell, Experiment


def varying(cells: Sequence[Cell]) -> list[str]:
    """The parameters that differ between cells, with only one of a tied k and its rule."""
    names = list(dict.fromkeys(name for cell in cells for name in cell))

    def distinct(keys: Sequence[str]) -> int:
        return len({tuple(to_text(cell.get(key)) for key in keys) for cell in cells})

    needed, total = [name for name in names if distinct([name]) > 1], distinct(names)
    solved = "w0" if any(cell.get("mean_degree") for cell in cells) else None
    # Parameters that merely change together all stay, or a curve would hide one of its causes.
    for name in (
        "replicates",
        "test",
        solved,
        "k" if "n" in needed and "k_rule" in names else "k_rule",
    ):
        rest = [other for other in needed if other != name]
        if distinct(rest) == total:
            needed = rest
    return needed


def numeric_axes(cells: Sequence[Cell]) -> list[str]:
    """The varying parameters that are numbers: k first, then by their number of values."""
    values = {name: {cell.get(name) for cell in cells} for name in varying(cells)}
    numeric = [n for n, seen in values.items() if all(isinstance(v, int | float) for v in seen)]
    return sorted(numeric, key=lambda name: (name != "k", -len(values[name])))


def method_keys(experiment: Experiment) -> list[str]:
    """The parameters that say how a graph is analysed, and not how it is drawn."""
    functions = experiment.options["functions"].values()
    own = [key for each in functions if each["role"] == "method" for key in each["axes"]]
    return ["method", "calibration", "constant", *own]
