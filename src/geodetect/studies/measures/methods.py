"""The method that a row names, in each of the roles that studies have for one."""

from functools import cached_property

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.streams import derive_key
from geodetect.inference.calibration import Pilot, pilot_count
from geodetect.methods.common import calls
from geodetect.methods.common.estimate import Estimate
from geodetect.methods.common.function import Function
from geodetect.methods.common.lookup import find
from geodetect.models.sample import Sample
from geodetect.studies.measures.own_model import seed_globally
from geodetect.studies.measures.planted_graphs import Graphs
from geodetect.studies.measures.replicate import Parameters

_MOST_PILOT_SCORES = 2 * 10**7  # a rule may give every vertex one, and all are held in memory


def find_statistic(name: str) -> Function:
    return find(name, ["statistic"])


def find_estimator(name: str) -> Function:
    """One that takes `model` or `truth` is told them: it is an oracle, as the genie is."""
    return find(name, ["scores", "estimate"], offered=["model", "truth"])


def method_key(function: Function, sample: Sample) -> int:
    """The source of a method's randomness on one graph."""
    key = derive_key(sample.seed, "method")
    seed_globally(function, key)
    return key


class Estimator:
    """A cell's estimator, on the cell's graphs."""

    def __init__(self, parameters: Parameters, seed: int) -> None:
        self.function = find_estimator(parameters["method"]).with_values(parameters)
        self._graphs, self._pilots = Graphs(parameters, seed), Graphs(parameters, seed, "pilots")
        if self.function.takes("model") and not self._graphs.offered:
            raise InputError(f"{self.function.name} takes model, so {parameters['model']} must too")
        self._pilot_count = parameters.get("pilots")
        self.constant = parameters.get("constant") or "calibrated"
        if self.function.returns(calls.Scores) and isinstance(self.constant, str):
            self.pilots  # noqa: B018  (now, while no other graph takes memory)

    def __call__(self, replicate: int) -> tuple[Sample, Floats, Estimate | calls.Scores]:
        """A sample, the weights that the method was given, and its answer."""
        return self._answer(self._graphs, replicate)

    def _answer(
        self, graphs: Graphs, replicate: int
    ) -> tuple[Sample, Floats, Estimate | calls.Scores]:
        # A user's method might break ties by number, or lean on the numbers by mistake.
        sample, weights = graphs.shown(replicate, shuffle=not self.function.traits)
        key, told = method_key(self.function, sample), {"model": graphs.offered, "truth": sample}
        return sample, weights, calls.estimate(self.function, sample.graph, weights, key, **told)

    @cached_property
    def pilots(self) -> list[Pilot]:
        """Further graphs of the model, with the method's scores, for calibrating its cut."""

        def draw(index: int) -> tuple[Pilot, int]:  # so that one graph at a time is alive
            sample, _, scores = self._answer(self._pilots, index)
            if not isinstance(scores, calls.Scores):
                raise self.function.wrong_result(scores, "it must return Scores for every graph")
            return Pilot.of(scores.values, sample.weights, sample.community), sample.graph.n

        first, n = draw(0)
        usual = pilot_count(n, max(first.members.sum(), 1))
        count = self._pilot_count or min(usual, _MOST_PILOT_SCORES // (first.scores.size + 1))
        return [first, *(draw(index)[0] for index in range(1, count))]
