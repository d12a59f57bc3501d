"""An analysis's summary in words, for the terminal and the report alike."""

from typing import Any

from geodetect.network.tail import FEWEST_IN_TAIL, STEEPEST_HEAVY_TAIL

EXPLANATIONS = {
    "no triangles": "The network has no triangles, so it shows no geometry, and no test was run.",
    "none": "Nothing was found beyond what the degrees explain.",
    "unnamed": "There is something beyond what the degrees explain, but too little to name a "
    "community.",
    "undecided": "There is a community, but the data cannot decide whether it is geometric.",
    "dense": "There is a dense community, and it has too few triangles to be geometric.",
    "localized": "There is a geometric community, and no excess clustering outside the "
    "communities.",
    "remains": "Clustering is spread over the whole network: it remains outside any communities.",
    "large": "The structure is spread over the whole network: it takes in over a third of the "
    "vertices.",
}
_REJECTION = "A rejection shows that the network is not a random graph with its degrees. "
CAVEATS = {
    "none": "This does not prove that there is no community: a small or sparse one can go unseen.",
    "undecided": _REJECTION + "Geometry shows in triangles, and these are too few to tell.",
    "dense": _REJECTION + "Geometry with γ near 1, or in many dimensions, looks like density.",
    "localized": _REJECTION + "It does not prove a hidden space: triadic closure or overlapping "
    "cliques among the members give the same verdict.",
    "widespread": _REJECTION + "It does not prove a hidden space: triadic closure, cliques and "
    "many ordinary communities give the same verdict, as most real networks do.",
}
QUESTIONS = {
    "structure": "Is there anything beyond the degrees?",
    "remainder": "Is there clustering outside the communities?",
}
_MOST_LISTED = 10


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
    return found


def result_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """The main results, as labels and values."""
    rows = [("verdict", f"{summary['verdict']}. {summary['explanation']}")]
    if comparison := summary["comparison"]:
        rows.append(("best model", comparison["text"]))
    for number, community in enumerate(summary["communities"][:_MOST_LISTED], 1):
        size = f"{size_words(community)} vertices; {community['members']:,} can be named"
        geometry = f"{community['geometry']} (p = {community['test']['p_value']:.2g})"
        rows.append((f"community {number}", f"{geometry}; {size}"))
    if (more := len(summary["communities"]) - _MOST_LISTED) > 0:
        rows.append(("communities", f"{more} more, which --json and --out list"))
    for name, _, statistic, test in test_rows(summary):
        rows.append((f"{name} test", f"{p_words(test)}; {effect_words(statistic, test)}"))
    return rows + background_rows(summary)


def background_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """The clustering, the degrees and the rewirings, as labels and values."""
    rows = []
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


def test_rows(summary: dict[str, Any]) -> list[tuple[str, str, str, dict[str, Any]]]:
    """The tests of the whole network that were run: name, question, statistic and result."""
    return [
        (name, question, test.get("name", "W outside"), test)
        for name, question in QUESTIONS.items()
        if (test := summary["tests"][name])
    ]


def size_words(community: dict[str, Any]) -> str:
    low, high = community["size_interval"]
    return f"about {community['size']:,} (95%: {low:,} to {high:,})"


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
