"""An analysis's summary in words, for the terminal and the report alike."""

from typing import Any

from geodetect.inference.geometry import ALLOWANCE
from geodetect.network.tail import FEWEST_IN_TAIL, STEEPEST_HEAVY_TAIL
from geodetect.network.verdict import LEAST_REMAINDER

EXPLANATIONS = {
    "no triangles": "The network has no triangles, so it shows no geometry, and no test was run.",
    "none": "Nothing was found beyond what the degrees explain.",
    "dense": "There is a dense community, with no sign of geometry inside it.",
    "localized": "There is a geometric community, and little or no excess clustering outside it.",
    "remains": "Clustering is spread over the whole network: it remains once the likeliest "
    "community is taken out.",
    "large": "The structure is spread over the whole network: the likeliest community would hold "
    "over a third of the vertices that have edges.",
    "unbounded": "There is excess clustering, but nothing confines it to a small community: the "
    "interval for its size reaches past a third of the vertices.",
}
_REJECTION = (
    "A rejection shows only that the network is not a random graph with its degrees. It does not "
    "prove a hidden space: "
)
CAVEATS = {
    "none": "This does not prove that there is no community: a small or sparse one can go unseen.",
    "dense": "A rejection shows only that the network is not a random graph with its degrees. "
    "Weak geometry can go unseen, and there may be more communities than the one found.",
    "localized": _REJECTION + "triadic closure, cliques or several smaller groups among the "
    "members give the same verdict.",
    "widespread": _REJECTION + "triadic closure, cliques and many ordinary communities give the "
    "same verdict, as most real networks do. No small community is singled out.",
}
TESTS = {
    "structure": ("Is there anything beyond the degrees?", "evidence"),
    "remainder": ("Is the rest clustered, without the community?", "W of the rest"),
    "geometry": ("Is the community geometric?", "W inside"),
}
ALLOWANCE_WORDS = f"For the p-value of geometry, each rewired W is raised by {ALLOWANCE - 1:.0%}."


def warnings_of(summary: dict[str, Any]) -> list[str]:
    """What should lower the reader's trust in this analysis."""
    tail, mixing, search = summary["tail"], summary["mixing"], summary["search"]
    found = []
    consequence = "The test holds for any degrees, but the method is designed for heavy tails."
    if tail is None:
        found.append(
            f"The degrees are not heavy-tailed, or too few to tell: a fit needs {FEWEST_IN_TAIL} "
            f"vertices and three different degrees. {consequence}"
        )
    elif not summary["heavy_tailed"]:
        steep = tail["tau"] >= STEEPEST_HEAVY_TAIL
        cause = f"τ is {tail['tau']:.1f}" if steep else "an exponential tail fits better"
        found.append(f"The degrees are not heavy-tailed: {cause}. {consequence}")
    if summary["weights_fit_degrees"] is False:
        found.append(
            "The given weights are far from proportional to the degrees, as the model needs them "
            "to be, so the members and the kind of verdict may be wrong. Try without them."
        )
    if mixing and not mixing["mixed"]:
        found.append(
            "The rewirings have not mixed. The p-value keeps its level, but loses power, and the "
            "effect sizes are too small. Raise --swaps-per-edge; if that does not help, the "
            "degrees leave the edges little freedom."
        )
    if search and not search["converged"]:
        found.append("The search did not converge, so the members and their number are rough.")
    if search and summary["verdict"] != "widespread" and search["evidence"] < 1:
        found.append(
            "The evidence for this particular community is weak: its members may be wrong."
        )
    return found


def result_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """The main results, as labels and values."""
    rows = [("verdict", f"{summary['verdict']}. {summary['explanation']}")]
    if summary["verdict"] in ("dense", "localized"):
        low, high = summary["community_size_interval"]
        size = f"about {summary['community_size']:,} vertices (95%: {low:,} to {high:,})"
        rows.append(("community", f"{size}; {summary['members']:,} can be named"))
    for name, test in summary["tests"].items():
        if test:
            effect = effect_words(TESTS[name][1], test)
            if name == "remainder" and summary["remainder_share"] is not None:
                effect += f". {remainder_words(summary['remainder_share'])}"
            elif name == "geometry":
                effect += f". {ALLOWANCE_WORDS}"
            rows.append((f"{name} test", f"{p_words(test)}; {effect}"))
    if clustering := summary["clustering"]:
        rows.append(("clustering", effect_words("W", clustering)))
    if tail := summary["tail"]:
        low, high = tail["interval"]
        fit = f"τ = {tail['tau']:.2f} (95%: {low:.2f} to {high:.2f})"
        rows.append(("degree tail", f"{fit}, from degree {tail['min_degree']:,} up"))
    if mixing := summary["mixing"]:
        kept = f"{mixing['edges_kept'][-1]:.1%} of the edges remain"
        state = "mixed" if mixing["mixed"] else "not mixed"
        rows.append(
            ("rewirings", f"{state}: {kept} after {mixing['swaps_per_edge'][-1]:g} swaps each")
        )
    return rows


def remainder_words(share: float) -> str:
    return (
        f"The excess in the rest is {max(share, 0):.0%} of the clustering that left with the "
        f"community, and counts from {LEAST_REMAINDER:.0%}."
    )


def p_words(test: dict[str, Any]) -> str:
    return f"p = {test['p_value']:.2g} from {test['rewirings']:,} rewirings"


def effect_words(statistic: str, test: dict[str, Any]) -> str:
    sizes = [f"{format_number(test['ratio'])} times"] if test["ratio"] is not None else []
    sizes += [f"z = {format_number(test['z'])}"] if test["z"] is not None else []
    null = f"{format_number(test['null_mean'])} ± {format_number(test['null_sd'], 2)}"
    sized = f" ({', '.join(sizes)})" if sizes else ""
    return f"{statistic} {format_number(test['statistic'])} against {null}{sized}"


def format_number(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if 10**digits <= abs(value) + 0.5 < 1e12 else f"{value:.{digits}g}"
