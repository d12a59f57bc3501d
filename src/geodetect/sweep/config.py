"""From what the user wrote to checked experiments."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError, check_keys
from geodetect.core.text import describe
from geodetect.methods.common.lookup import is_reference
from geodetect.studies.common import fields
from geodetect.studies.common.interface import (
    REQUIRED,
    Cell,
    Experiment,
    Field,
    Study,
    Task,
    load_study,
)
from geodetect.studies.common.own_parameters import OwnParameters
from geodetect.studies.measures.planted_graphs import MODEL_KEYS
from geodetect.sweep.figure_settings import FIGURE_KEYS
from geodetect.sweep.rounds import Rounds
from geodetect.sweep.store import EXPERIMENT_NAME
from geodetect.sweep.yaml_file import read_yaml

MAX_CELLS = 20_000


def _folder(name: str, raw: Any) -> Path:
    if not isinstance(raw, str | int) or not re.fullmatch(r"[^{}\n\0]+", str(raw)):
        raise InputError(f"{name} must be the path of a folder, without braces, not {raw!r}")
    folder = Path(str(raw)).expanduser()
    if any(part.is_file() for part in (folder, *folder.parents)):
        raise InputError(f"{name} must be a folder, but a file is in the way of {raw!r}")
    return folder


def _named_experiments(name: str, raw: Any) -> Mapping[str, Any]:
    if not isinstance(raw, Mapping) or not raw:
        raise InputError(
            f"{name} must hold at least one experiment, as `name:` with its keys below"
        )
    return raw


def _mapping(name: str, raw: Any) -> Mapping[str, Any]:
    if not isinstance(raw, Mapping):
        raise InputError(f"{name} must hold keys with values, not {raw!r}")
    return raw


TOP_LEVEL = {
    "seed": Field(fields.integer(0, 2**63 - 1), 1),
    "results_dir": Field(_folder, Path("results")),
    "min_job_seconds": Field(fields.real(0), None),
    "figure": Field(_mapping, {}),
    "experiments": Field(_named_experiments),
}


@dataclass(frozen=True)
class Config:
    results_dir: Path
    min_job_seconds: float | None
    experiments: dict[str, Experiment]
    tasks: dict[
        str, list[Task]
    ]  # by experiment, without repeats; of its first round if it has several


def load_config(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Read config files, later ones and then `overrides` taking precedence key by key."""
    raw: Any = {}
    for path in paths:
        content = read_yaml(path)
        if not isinstance(content, dict):
            raise InputError(f"{path} must hold keys with values, `experiments` among them")
        raw = _merged(raw, content)
    return parse_config(_merged(raw, overrides or {}))


def _merged(base: Any, update: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(update, Mapping)):
        return update
    return {**base, **{key: _merged(base.get(key), value) for key, value in update.items()}}


def parse_config(raw: Mapping[str, Any]) -> Config:
    check_keys(raw, TOP_LEVEL)
    top = _parse_fields(raw, TOP_LEVEL)
    experiments: dict[str, Experiment] = {}
    tasks = {}
    for name, keys in top["experiments"].items():
        try:
            _check_name(name, experiments)
            experiments[name] = _parse_experiment(name, keys, top["seed"], top["figure"])
            tasks[name] = _first_tasks(experiments[name])
        except InputError as error:
            raise InputError(f"experiment {name!r}: {error}") from None
    return Config(top["results_dir"], top["min_job_seconds"], experiments, tasks)


def _check_name(name: object, earlier: Iterable[str]) -> None:
    if not isinstance(name, str) or not re.fullmatch(EXPERIMENT_NAME, name):
        raise InputError(
            "the name becomes a folder inside results_dir, so it must be up to 100 letters, "
            "digits, _ and -, and cannot start with -"
        )
    if name.casefold() in map(str.casefold, earlier):
        raise InputError("the name differs from another only in case, which some disks ignore")


def _parse_fields(raw: Mapping[str, Any], known: Mapping[str, Field]) -> dict[str, Any]:
    values = {}
    for name, field in known.items():
        if name not in raw and field.default is REQUIRED:
            raise InputError(f"the key {name} is missing, and has no default")
        if raw.get(name, name) in ("", None):
            raise InputError(f"{name} has no value")
        values[name] = field.parse(name, raw[name]) if name in raw else field.default
    return values


def _parse_experiment(name: str, raw: Any, seed: int, figure: Mapping[str, Any]) -> Experiment:
    if not isinstance(raw, Mapping):
        raise InputError("it must hold keys with values, `study` among them")
    if "study" not in raw:
        raise InputError("the key study is missing: give, for example, `study: detection`")
    study = load_study(raw["study"])
    rows = raw.get("rows", [{}])
    if not isinstance(rows, list) or not rows or not all(isinstance(r, Mapping) for r in rows):
        raise InputError("rows must be a list of one or more rows, such as `- {n: 1e4, k: 100}`")
    raw, *rows = (_without_aliases(keys, study) for keys in (raw, *rows))
    own = OwnParameters([raw, *rows], study)
    allowed = [*study.PARAMETERS, *study.OPTIONS, *getattr(study, "ALIASES", ()), *own.fields()]
    check_keys(raw, ["study", *allowed, "rows", "figure"])
    cells = {describe(cell): cell for cell in _grid_cells(raw, rows, study, own)}
    _refuse_twins(cells.values())
    options = _parse_fields(raw, study.OPTIONS) | {"functions": own.description()}
    if "half_width" in study.OPTIONS:
        for key, needs_width in (("replicates", False), ("max_replicates", True)):
            if key in raw and needs_width != ("half_width" in raw):
                raise InputError(
                    "give either replicates, or half_width with max_replicates as its cap"
                )
    figure = _merged(figure, _mapping("figure", raw.get("figure", {})))
    check_keys(figure, FIGURE_KEYS)
    options["figure"] = _parse_fields(figure, FIGURE_KEYS)
    return Experiment(name, raw["study"], seed, options, [*cells.values()])


def _without_aliases(raw: Mapping[str, Any], study: Study) -> dict[str, Any]:
    aliases = getattr(study, "ALIASES", {})
    for alias, key in aliases.items():
        if alias in raw and key in raw:
            raise InputError(f"{alias} is another name for {key}: give only one of the two")
    return {aliases.get(key, key): value for key, value in raw.items()}


def _refuse_twins(cells: Iterable[Cell]) -> None:
    """Where replicates are a parameter, cells that differ in nothing else would share all rows."""
    counts: dict[str, int] = {}
    for cell in cells:
        rest = describe(cell | {"replicates": None})
        if (
            "replicates" in cell
            and counts.setdefault(rest, cell["replicates"]) != cell["replicates"]
        ):
            raise InputError(f"replicates has two values for one cell ({rest}): give it one")


def _grid_cells(
    raw: Mapping[str, Any], rows: list[dict[str, Any]], study: Study, own: OwnParameters
) -> list[Cell]:
    parameters = {**study.PARAMETERS, **own.fields()}
    as_lists = {
        name: Field(fields.one_or_more(parse), default if default is REQUIRED else [default])
        for name, (parse, default) in parameters.items()
    }
    grids = []
    for row in rows:
        check_keys(row, parameters)
        grids.append(_parse_fields({**raw, **row}, as_lists))
    size = sum(math.prod(map(len, grid.values())) for grid in grids)
    if size > MAX_CELLS:
        raise InputError(f"the grid has {size:,} cells, and the limit is {MAX_CELLS:,}")
    cells = []
    for row, grid in zip(rows, grids, strict=True):
        points = (dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values()))
        of_row = [own.settle(study.resolve(point)) for point in points]
        _refuse_unused(row, of_row, study)
        cells += of_row
    _refuse_unused(raw, cells, study)
    return cells


def _refuse_unused(written: Iterable[str], cells: list[Cell], study: Study) -> None:
    """A key that all its cells leave blank shows that the key which would use it was forgotten."""
    needs = dict(getattr(study, "ONLY_WITH", {}))
    if all(is_reference(cell.get("model") or "") for cell in cells):
        needs |= dict.fromkeys((*MODEL_KEYS, "mean_degree"), "a model that takes it")
    if any(is_reference(cell.get("method") or "") for cell in cells):
        needs["constant"] = "a method that is annotated with `-> gd.Scores`"
    for key, need in needs.items():
        if key in written and all(cell[key] is None for cell in cells):
            raise InputError(f"{key} has no effect without {need}: give that, or remove {key}")


def _first_tasks(experiment: Experiment) -> list[Task]:
    tasks = Rounds(experiment).tasks
    total = sum(task.replicates for task in tasks)
    if total > fields.MAX_REPLICATES:
        raise InputError(
            f"cells times replicates come to {total:,} graphs, and the limit is "
            f"{fields.MAX_REPLICATES:,}: split the grid over several experiments"
        )
    return tasks
