"""An experiment's tables, read back for its summary and its figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geodetect.core.text import describe, to_text
from geodetect.studies.common.interface import Cell, Experiment

if TYPE_CHECKING:
    import pandas as pd


class Results:
    def __init__(self, folder: Path, experiment: Experiment) -> None:
        self.folder, self.experiment = folder, experiment
        self._tables: dict[str, pd.DataFrame] = {}
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], Any]] = {}

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.csv").exists()

    def count(self, cell: Cell) -> int:
        """A cell's replicates. Other cells may have made the rows that it shares more numerous."""
        options = self.experiment.options
        return options.get("settled", {}).get(describe(cell), options["replicates"])

    def table(self, name: str) -> "pd.DataFrame":
        """The whole of `name`.csv."""
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    def rows(
        self, parameters: Mapping[str, Any], name: str = "replicates", first: int | None = None
    ) -> "pd.DataFrame":
        """The rows with these values, of the `first` replicates. None and NaN match a blank."""
        rows = self._matching(parameters, name)
        return rows if first is None else rows.iloc[: rows["replicate"].searchsorted(first)]

    def _read(self, name: str) -> "pd.DataFrame":
        import pandas as pd  # reading a config needs the studies, but not pandas

        exactly = {"keep_default_na": False, "na_values": [""]}
        if pd.__version__ < "3.1":  # later versions read every float back exactly
            exactly["float_precision"] = "round_trip"
        try:
            return pd.read_csv(self.folder / f"{name}.csv", low_memory=False, **exactly)
        except pd.errors.EmptyDataError:
            return pd.DataFrame()

    def _matching(self, parameters: Mapping[str, Any], name: str) -> "pd.DataFrame":
        table, key = self.table(name), (name, *parameters)
        if key not in self._groups:
            grouped = table.groupby(list(parameters), dropna=False, sort=False)
            self._groups[key] = {
                tuple(map(to_text, values if isinstance(values, tuple) else [values])): positions
                for values, positions in grouped.indices.items()
            }
        return table.iloc[self._groups[key].get(tuple(map(to_text, parameters.values())), [])]
