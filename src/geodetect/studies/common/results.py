"""An experiment's tables, read back for its summary and its figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geodetect.core.text import to_text
from geodetect.studies.common.interface import Experiment

if TYPE_CHECKING:
    import pandas as pd


class Results:
    def __init__(self, folder: Path, experiment: Experiment) -> None:
        self.folder, self.experiment = folder, experiment
        self._tables: dict[str, pd.DataFrame] = {}
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], Any]] = {}

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.csv").exists()

    def table(self, name: str) -> "pd.DataFrame":
        """The whole of `name`.csv."""
        import pandas as pd  # reading a config needs the studies, but not pandas

        if name not in self._tables:
            self._tables[name] = pd.read_csv(
                self.folder / f"{name}.csv",
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            )
        return self._tables[name]

    def rows(self, parameters: Mapping[str, Any], name: str = "replicates") -> "pd.DataFrame":
        """The rows of a table that have these values. None and NaN match a blank."""
        table, key = self.table(name), (name, *parameters)
        if key not in self._groups:
            grouped = table.groupby(list(parameters), dropna=False, sort=False)
            self._groups[key] = {
                tuple(map(to_text, values if isinstance(values, tuple) else [values])): positions
                for values, positions in grouped.indices.items()
            }
        return table.iloc[self._groups[key].get(tuple(map(to_text, parameters.values())), [])]
