"""The planted model's parameters in a config, and what its graphs cost."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from geodetect.core.checks import InputError
from geodetect.core.graph import MAX_VERTICES
from geodetect.inference.calibration import pilot_count
from geodetect.methods.common.calls import Scores
from geodetect.methods.common.function import REQUIRED, Function
from geodetect.methods.common.lookup import is_reference, module_of
from geodetect.models.parts import PARETO_KINDS
from geodetect.models.planted import CORRECTIONS, NORMS, SCALINGS
from geodetect.models.sample import Sample
from geodetect.studies.common import fields
from geodetect.studies.common.interface import Cell, Cost, Field, Task
from geodetect.studies.common.laws import law_schema, law_text
from geodetect.studies.common.own_parameters import Finder, function_name
from geodetect.studies.common.row_keys import null_of
from geodetect.studies.common.tied_size import size_or_rule, tied_size
from geodetect.studies.measures.methods import find_estimator
from geodetect.studies.measures.own_model import find_model
from geodetect.studies.measures.planted_graphs import (
    MODEL_KEYS,
    MODELS,
    Graphs,
    input_files,
    planted_model,
)

if TYPE_CHECKING:
    import pandas as pd


_FROM_A_FILE = {
    "type": "object",
    "properties": {"file": {}, "degrees": {}},
    "additionalProperties": False,
}


@fields.accepts(law_schema(PARETO_KINDS, _FROM_A_FILE))
def _weights(name: str, raw: Any) -> str:
    if isinstance(raw, Mapping) and list(raw) in (["file"], ["degrees"]):
        ((kind, path),) = raw.items()
        return f"{kind}({fields.file(kind, path)})"
    return law_text(name, raw, PARETO_KINDS)


def _model(name: str, raw: Any) -> str:
    if is_reference(fields.text(name, raw)):
        return raw
    try:
        return fields.choice(MODELS)(name, raw)
    except InputError as error:
        raise InputError(f"{error}; or give your own, as models/mine.py:fn") from None


# None leaves a key to the model's own default.
PARAMETERS = {
    "n": Field(fields.integer(3, MAX_VERTICES), None),
    "k": Field(size_or_rule),
    "tau": Field(fields.number, None),
    "d": Field(fields.whole_number, None),
    "gamma": Field(fields.number, None),
    "w0": Field(fields.number, None),
    "weights": Field(_weights, None),
    "correction": Field(fields.choice(CORRECTIONS), None),
    "scaling": Field(fields.choice(SCALINGS), None),
    "communities": Field(fields.whole_number, None),
    "norm": Field(fields.choice(NORMS), None),
    "host": Field(fields.file, None),
    "model": Field(_model, "planted"),
    "mean_degree": Field(fields.number, None),
}
CONSTANT = Field(fields.word_or(("calibrated", "least_risk"), fields.real(0)), "calibrated")
FOR_MODELS = ("n", "k", "tau", "d", "gamma", "w0", "communities", "mean_degree")
_OWN_CODE_COST = 100  # in units of sampling a graph: a guess, for sizing jobs


def method(find: Finder, default: str = "paper") -> dict[str, Field]:
    """The parameter `method`, which goes last so that a cell's methods are neighbours."""
    return {"method": Field(function_name(find), default)}


def resolve(values: Cell) -> Cell:
    """Check the model, and blank what has no effect, so that equal models share their graphs."""
    own = find_model(values["model"])
    if own and not own.takes("model"):
        return _resolve_own(values, own)
    if isinstance(values["k"], str):
        n = values["n"] or planted_model(values | {"k": 0}).n
        values = values | {"k": tied_size(values["k"], n), "k_rule": values["k"]}
    model = planted_model(values, mean_degree=values["mean_degree"])
    cell = values | {
        key: getattr(model, key) for key in MODEL_KEYS if key not in ("weights", "host")
    }
    cell["weights"] = values["weights"] or ("iid" if model.tau else f"degrees({values['host']})")
    if cell["scaling"] == "sparse":
        cell["correction"] = None
    return cell if cell["k"] else cell | null_of(cell)


def _resolve_own(values: Cell, own: Function) -> Cell:
    """A user's sampler has the keys that it names, with its own defaults."""
    if "k" not in own.own:
        raise InputError(f"{own.name} must take k or model: k = 0 is to give its null graphs")
    cell = values | dict.fromkeys((*MODEL_KEYS, "mean_degree"))
    for key in own.own.keys() & FOR_MODELS:
        default = None if own.own[key] is REQUIRED else own.own[key]
        cell[key] = default if values[key] is None else values[key]
    if isinstance(cell["k"], str):
        cell |= {"k": tied_size(cell["k"], cell["n"]), "k_rule": cell["k"]}
    return cell


def resolve_with_constant(values: Cell) -> Cell:
    """Only a rule that gives scores takes the constant, so the others run once for a list."""
    function = find_estimator(values["method"])
    takes = function.returns(Scores) and not function.trait("TUNED_FOR_SIZE")
    if not values["k"]:
        raise InputError("k must be at least 1: this study needs a community to look for")
    return resolve(values if takes else values | {"constant": None})


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> Sample:
    """The graph behind a row. Those that calibrate a threshold are apart from all others."""
    return Graphs(parameters, seed, table if table == "calibration" else "replicates")(replicate)


def task(
    measure: str,
    parameters: Cell,
    replicates: int,
    function: Function | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    calls: float = 1,
    rows: int = 1,
) -> Task:
    """A task whose replicates each draw a graph, and call a method on it so many times."""
    graph, uses = graph_cost(parameters), input_files(parameters)
    uses += ["geodetect.files.read", "geodetect.files.weights"] * bool(uses)
    uses += filter(is_reference, [parameters["model"] or ""])
    slowdown, pilots = 1, 0
    if function:
        slowdown = function.trait("COST", _OWN_CODE_COST)
        uses += [module_of(function.name)] if function.name != "geometry" else []
        if function.returns(Scores) and not isinstance(parameters.get("constant"), float):
            pilots = (settings or {}).get("pilots") or pilot_count(
                parameters["n"] or 10**4, parameters["k"]
            )
    memory = graph.megabytes * (min(slowdown, 5) if slowdown < _OWN_CODE_COST else 10)
    seconds = graph.seconds * slowdown
    cost = Cost(seconds * calls, memory * (1.2 if pilots else 1), pilots * seconds, rows)
    return Task(measure, parameters, replicates, cost, settings, tuple(uses))


def graph_cost(cell: Cell) -> Cost:
    """Of sampling one graph and summing its triangles."""
    own = _OWN_CODE_COST if is_reference(cell["model"] or "") else 1
    model = planted_model(cell if cell["weights"] else {"n": cell["n"] or 10**4})
    edges = model.rough_edge_count()
    search = min(1.5 * model.k * model.thinning[2], 30 * 2.2**model.d) * (
        1 + 0.5 / (model.gamma - 1) ** 0.5
    )
    nanoseconds = 4e4 + 6 * model.n + edges * (12 + 3 * edges / model.n) + model.members * search
    size = 36 * model.n + 24 * edges + model.members * (40 + 16 * model.d)
    return Cost(own * nanoseconds / 1e9, min(own, 10) * size / 1e6)


def tuning_warning(rows: "pd.DataFrame") -> str | None:
    """For the column `warning` of a summary, which its figures repeat."""
    untuned = "C could not be calibrated (no pilot member has a score), so it is the paper's 1"
    return untuned if rows["C_untuned"].any() else None
