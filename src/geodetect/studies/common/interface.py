"""What a study module provides, and what it is given."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

from geodetect.core.checks import check_choice
from geodetect.core.text import describe

if TYPE_CHECKING:
    from geodetect.studies.common.results import Results

Cell = dict[str, Any]  # one value for each parameter; None where it does not apply
Record = dict[str, Any]  # one row of a table
REQUIRED = object()


class Field(NamedTuple):
    """A config key. `parse` gets its name and what the user wrote, with every scalar as text."""

    parse: Callable[[str, Any], Any]
    default: Any = REQUIRED


class Cost(NamedTuple):
    """Rough needs, which size the jobs and their requests. No result depends on them."""

    seconds: float  # for one replicate
    megabytes: float
    setup_seconds: float = 0.0  # once in each job that has some of the task's replicates
    rows: int = 1  # that one replicate adds to the tables


@dataclass(frozen=True)
class Task:
    """Replicates to simulate. Tasks with one measure and equal parameters share their rows."""

    measure: str  # a module in studies.measures
    parameters: Cell  # scalars; they become columns
    replicates: int
    cost: Cost
    settings: Mapping[str, Any] | None = None  # any JSON; reaches the measure, but no column
    uses: tuple[str, ...] = ()  # further modules, users' functions and files that the rows rest on


def distinct(tasks: Iterable[Task]) -> list[Task]:
    """Of the tasks that share their rows, the one with most replicates."""
    found: dict[str, Task] = {}
    for task in tasks:
        identity = repr((task.measure, describe(task.parameters), task.settings))
        if identity not in found or found[identity].replicates < task.replicates:
            found[identity] = task
    return list(found.values())


class FigureSpec(NamedTuple):
    draw: str  # "module.function" in geodetect.plots, from Results to a matplotlib Figure
    caption: str


@dataclass(frozen=True)
class Experiment:
    """One experiment of a config, checked and with its grid expanded."""

    name: str
    study: str
    seed: int
    options: dict[str, Any]
    cells: list[Cell]


class Study(Protocol):
    """The names that a module in geodetect.studies defines.

    It may add:

    - ONLY_WITH: for each parameter that some cell must use if given, the setting that it needs;
    - ALIASES: other names for its keys;
    - FUNCTIONS: for each key that names a method or a model, how to find that. Their own
      parameters become axes, and `options["functions"]` describes them;
    - FOR_MODELS: the parameters that a user's model may take by name;
    - SCORES: the main columns of its summary. The first is that of `half_width` and differences;
    - tables(experiment): the names of its tables besides `replicates` and `summary`;
    - FILES: any other files that its `summarize` writes;
    - outcomes(results): each method's score in each graph, for paired differences;
    - rounds(cell, options), in place of `tasks`, if those depend on earlier rows: see sweep.rounds.
    """

    PARAMETERS: Mapping[str, Field]  # each takes a list, and the grid is their product
    OPTIONS: Mapping[str, Field]  # one value for the experiment

    def resolve(self, values: Cell) -> Cell:
        """Check one point of the grid, and give it its canonical form, in scalars."""

    def tasks(self, cell: Cell, options: dict[str, Any]) -> list[Task]:
        """What a cell needs simulated. May raise InputError."""

    def sample(self, parameters: Cell, seed: int, replicate: int, table: str) -> Any:
        """The sample behind a row of `table`, for `geodetect.redraw`."""

    def summarize(self, results: "Results") -> dict[str, list[Record]]:
        """Tables by name, `summary` among them."""

    def figures(self, experiment: Experiment) -> dict[str, FigureSpec]:
        """Figures by file name."""


def study_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parents[1])])
    return [module.name for module in modules if not module.ispkg]


def study_module(name: object) -> str:
    """The module that defines a study."""
    return f"geodetect.studies.{check_choice('study', name, study_names())}"


def load_study(name: object) -> Study:
    return cast(Study, import_module(study_module(name)))
