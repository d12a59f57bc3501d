"""Does each of these files hold a geometric community? `geodetect analyze`, side by side."""

import re
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError
from geodetect.files.content import blaming, content_hash
from geodetect.files.formats import FORMATS
from geodetect.inference.monte_carlo import check_test
from geodetect.methods.common.lookup import module_of
from geodetect.studies.common import fields
from geodetect.studies.common.interface import (
    Cell,
    Cost,
    Experiment,
    Field,
    FigureSpec,
    Record,
    Task,
)
from geodetect.studies.common.own_parameters import function_name
from geodetect.studies.common.results import Results
from geodetect.studies.measures.methods import find_statistic


def _flag(name: str, raw: Any) -> bool:
    word = fields.choice(("true", "false", "yes", "no"))(name, str(raw).lower())
    return word in ("true", "yes")


PARAMETERS = {
    "file": Field(fields.file),
    "weights": Field(fields.file, None),
    "format": Field(fields.choice(FORMATS), None),
    "source": Field(fields.text, None),
    "target": Field(fields.text, None),
    "header": Field(_flag, None),
    "bipartite": Field(_flag, False),
    "encoding": Field(fields.text, None),
    "threshold": Field(fields.number, None),
    "values": Field(fields.text, None),
    "part": Field(fields.text, None),
}
OPTIONS = {
    "level": Field(fields.number, 0.05),
    "rewirings": Field(fields.whole_number, None),
    "swaps_per_edge": Field(fields.real(0, 1e4, closed="high"), None),
    "compare": Field(_flag, True),
    "method": Field(fields.one_or_more(function_name(find_statistic)), []),
}
FUNCTIONS, FILES = {"method": find_statistic}, ("members.parquet",)
SCORES = ("p_value", "verdict", "communities", "best_model", "dimension")


def resolve(values: Cell) -> Cell:
    if (values["source"] is None) != (values["target"] is None):
        raise InputError("source and target name the columns of the two ends: give both or neither")
    return values


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    check_test(options["level"], options["rewirings"])
    hashes = {}
    for key in ("file", "weights"):
        if cell[key] is not None:
            with blaming(cell[key]):
                hashes[key] = content_hash(Path(cell[key]))
    path = Path(cell["file"])
    edges = path.stat().st_size / (2 if path.suffix in (".gz", ".bz2", ".xz", ".parquet") else 8)
    draws = options["rewirings"] or (199 if edges < 1e6 else 79)
    comparing = options["compare"] * 4e-4 * min(edges, 2e5)  # a larger network's core is compared
    cost = Cost(2 + 1e-6 * edges * draws + comparing, 500 + 4e-4 * edges, setup_seconds=2)
    own = {key: options[key] for key in OPTIONS if key != "method"}
    file = {key: cell[key] for key in PARAMETERS}
    found = [Task("network", file, 1, cost, {"hashes": hashes, "options": own})]
    for name in options["method"]:
        test = (
            file | {"method": name} | {key: cell[key] for key in options["functions"][name]["axes"]}
        )
        uses = (module_of(name), *(cell[key] for key in hashes))
        found.append(Task("network_test", test, 1, cost, {"nulls": options["rewirings"]}, uses))
    return found


def tables(experiment: Experiment) -> list[str]:
    return ["members", "tests"]


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> Any:
    from geodetect.studies.measures.network import load

    return load(parameters)


def summarize(results: Results) -> dict[str, list[Record]]:
    from geodetect.files.write import write_exact_copy

    write_exact_copy(results.folder / "members.csv")
    table = results.table("replicates").drop(columns="replicate")
    measured = [column for column in table if column not in PARAMETERS and column != "seed"]
    stems = [Path(file).name for file in table["file"]]
    summary = []
    for stem, row in zip(stems, table.to_dict("records"), strict=True):
        short = stems.count(stem) == 1 and re.match(r"[^\W\d].*\.", stem)
        record = {"network": stem if short else row["file"]}
        summary.append(record | {key: row[key] for key in [*measured, "file", "weights"]})
    return {"summary": summary}


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    caption = "W of each network beside that of its rewirings, with the verdict and its p-value."
    return {"comparison": FigureSpec("network.comparison", caption)}
