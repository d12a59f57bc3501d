"""The parameters under which a cell's rows are filed. Figures need these, and no sampler."""

from geodetect.methods.common.lookup import is_reference
from geodetect.studies.common.interface import Cell

_OF_THE_COMMUNITY = ("d", "gamma", "correction", "scaling", "communities", "norm", "model")


def parameters_of(cell: Cell) -> Cell:
    """The parameters that fix a cell's rows. The others are only how these were written."""
    written = {"k_rule", "replicates", None if is_reference(cell["model"] or "") else "mean_degree"}
    return {key: value for key, value in cell.items() if key not in written}


def null_of(cell: Cell) -> Cell:
    """Those of the null model that goes with a cell."""
    unused = () if is_reference(cell["model"] or "") else _OF_THE_COMMUNITY
    return parameters_of(cell) | {"k": 0} | dict.fromkeys(unused)
