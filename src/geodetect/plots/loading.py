"""An experiment's finished results, for use in Python."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd
from matplotlib.figure import Figure

from geodetect.plots.style import draw_figure
from geodetect.studies.common.interface import load_study
from geodetect.studies.common.notation import full_caption
from geodetect.studies.common.results import Results
from geodetect.sweep.migration import UpgradedResults, renamed_figure
from geodetect.sweep.provenance import TABLE_FORMAT, check_tables, read_experiment, read_provenance

Value = TypeVar("Value")


class OnDemand(Mapping[str, Value], Generic[Value]):
    """A mapping that makes each value when it is first asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], Value]]) -> None:
        self._makers, self._made = makers, dict[str, Value]()

    def __getitem__(self, name: str) -> Value:
        if name not in self._makers:
            raise KeyError(f"{name!r} is not among {', '.join(self._makers)}")
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"<{', '.join(self._makers)}>"


class LoadedResults:
    """What `load_results` gives.

    Attributes
    ----------
    tables : each table as a data frame, by name. `summary` and `replicates` are attributes too.
    figures : each figure as a matplotlib Figure, by name.
    captions : each figure's caption, with all parameters.
    provenance : the content of provenance.json.
    """

    def __init__(self, folder: Path) -> None:
        self.provenance: dict[str, Any] = read_provenance(folder)
        check_tables(folder, self.provenance)
        experiment, old = read_experiment(folder), self.provenance["table_format"] < TABLE_FORMAT
        results = (UpgradedResults if old else Results)(folder, experiment)
        specs = load_study(experiment.study).figures(experiment)
        specs = {
            n: specs[renamed_figure(experiment, n) if old else n]
            for n in self.provenance["figures"]
        }
        plain = Results(folder, experiment)  # the user's copies, which may be changed freely
        self.tables: Mapping[str, pd.DataFrame] = OnDemand(
            {name: partial(_table, plain, name) for name in self.provenance["tables"]}
        )
        self.figures: Mapping[str, Figure] = OnDemand(
            {
                name: partial(draw_figure, spec.draw, results, laid_out=True)
                for name, spec in specs.items()
            }
        )
        self.captions = {
            name: full_caption(experiment, spec.caption) for name, spec in specs.items()
        }

    @property
    def summary(self) -> pd.DataFrame:
        return self.tables["summary"]

    @property
    def replicates(self) -> pd.DataFrame:
        return self.tables["replicates"]

    def __repr__(self) -> str:
        return f"LoadedResults(tables={self.tables}, figures={self.figures})"


def _table(results: Results, name: str) -> pd.DataFrame:
    table = results.table(name)
    table.attrs["table"] = str(results.folder / f"{name}.csv")  # so that `redraw` takes its rows
    return table


def load_results(folder: str | PathLike[str]) -> LoadedResults:
    """The tables of a finished experiment, and its figures as objects to restyle.

    Parameters
    ----------
    folder : the experiment's folder, such as results/figure1.

    Examples
    --------
    >>> results = gd.load_results("results/figure1")
    >>> results.summary["k"].tolist()
    [100, 200, 300]
    >>> label = results.figures["power"].axes[0].set_xlabel("$k$")
    >>> results.figures["power"].savefig("power.pdf")
    """
    return LoadedResults(Path(folder).expanduser().resolve())
