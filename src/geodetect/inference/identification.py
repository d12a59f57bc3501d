"""Who is in the communities, and how large are they?"""

import warnings
from typing import Any

from geodetect.core.checks import InputError, check_integer, check_keys, check_real
from geodetect.core.streams import resolve_seed
from geodetect.core.triangles import checked_weights
from geodetect.inference.inputs import graph_and_weights
from geodetect.methods.common import calls
from geodetect.methods.common.estimate import Estimate
from geodetect.methods.common.lookup import Method, find
from geodetect.methods.common.weight_law import check_law


class ConvergenceWarning(UserWarning):
    """A method stopped before it settled."""


def identify(
    graph: Any,
    weights: Any = None,
    *,
    method: Method = "propagation",
    min_evidence: float = 1.0,
    max_sweeps: int = 500,
    constant: float | None = None,
    m: int = 20,
    mu: float | None = None,
    tau: float | None = None,
    w0: float | None = None,
    seed: int | None = None,
    **options: Any,
) -> Estimate:
    """Find the communities' members and sizes.

    Parameters
    ----------
    graph, weights : what `read_network` and `read_weights` take. Weights default to the degrees.
    method : "propagation", which learns all that it needs from the graph; "paper", the rule (3.5)
        with the unbiased form of (3.11); or your own function of the graph and the weights.
    min_evidence : below it, no community is reported.
    max_sweeps : for each stage of propagation, which warns if it has not settled by then.
    constant : 𝒞 of the paper's rule, fitted by default; or the cut on your function's `Scores`.
    m, mu, tau, w0 : for the paper's size, the rank and the law of the weights, fitted by default.
    seed, options : for your own function, if it takes them.

    Examples
    --------
    >>> sample = gd.PlantedModel(n=10**4, k=300).sample(seed=1)
    >>> len(gd.identify(sample.graph, sample.weights).communities)
    1
    """
    function = find(method, ["estimate"])
    check_keys(options, function.own)
    _, tau, w0 = check_law(mu, tau, w0)
    usual = {"min_evidence": min_evidence, "max_sweeps": max_sweeps, "tau": tau, "w0": w0}
    usual |= {"constant": constant, "m": check_integer("m", m, 1)}
    if not function.traits:  # our defaults must not replace those of a user's function
        usual = {name: value for name, value in usual.items() if value != _DEFAULTS[name]}
    function = function.with_values(usual | options)
    graph, weights = graph_and_weights(graph, weights)
    values = checked_weights(graph, weights)
    found = calls.estimate(function, graph, None if weights is None else values, resolve_seed(seed))
    if isinstance(found, calls.Scores):
        if constant is None:
            raise InputError(f"{function.name} returns scores, so give their cut as constant")
        return Estimate(found.values > check_real("constant", constant, -float("inf")))
    if constant is not None and "constant" not in function.own:
        raise InputError('constant belongs to the rule (3.5): pass method="paper" with it')
    if not found.converged:
        warnings.warn(
            f"{function.name} had not settled, so the members and the size are unreliable; "
            f"raising max_sweeps from {max_sweeps} may help",
            ConvergenceWarning,
            stacklevel=2,
        )
    return found


_DEFAULTS = identify.__kwdefaults__ or {}
