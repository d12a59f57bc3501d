"""The analysis of one file, and the members of its community."""

from pathlib import Path
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.content import content_hash
from geodetect.files.network import Network
from geodetect.files.read import read_network
from geodetect.files.weights import read_weights
from geodetect.files.write import spreadsheet_names
from geodetect.network.analysis import analyze
from geodetect.network.result import Analysis
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

_LEADING = (
    "verdict",
    "p_value",
    "community_size",
    "members",
    "best_model",
    "dimension",
    "vertices",
    "edges",
    "triangles",
    "W",
)
_OF_THE_FILE = ("nonisolated_vertices", "loops_dropped", "repeats_dropped", "edge_weights_ignored")


def load(parameters: Parameters) -> Network:
    options = {key: parameters[key] for key in ("format", "header", "bipartite", "encoding")}
    options |= {key: parameters.get(key) for key in ("threshold", "values", "part")}
    columns = parameters["source"] and (parameters["source"], parameters["target"])
    return read_network(parameters["file"], columns=columns, **options)


def load_with_weights(parameters: Parameters) -> tuple[Network, Any]:
    network, table = load(parameters), parameters["weights"]
    return network, table and read_weights(table, network, encoding=parameters["encoding"])


def prepare(parameters: Parameters, seed: int) -> Replicate:
    options = {key: value for key, value in parameters["options"].items() if value is not None}

    def measure(replicate: int) -> Rows:
        network, weights = load_with_weights(parameters)
        for key, planned in parameters["hashes"].items():
            if content_hash(Path(parameters[key])) != planned:
                raise InputError(f"{parameters[key]} changed after this job was planned: run again")
        analysis = analyze(network, weights, seed=seed, **options)
        return {"replicates": _row(analysis), "members": _members(analysis)}

    return measure


def _row(analysis: Analysis) -> dict[str, object]:
    summary = analysis.summary
    row = {key: summary[key] for key in _LEADING}
    for key in ("null_mean", "null_sd", "ratio", "z"):
        row[f"W_{key}"] = (summary["clustering"] or {}).get(key)
    tests = {name: test or {} for name, test in summary["tests"].items()}
    by_evidence = tests["structure"].get("name") == "evidence"
    searched = (summary["search"] or {}).get("evidence")
    row["evidence"] = tests["structure"]["statistic"] if by_evidence else searched
    verdicts = [community["geometry"] for community in summary["communities"]]
    row |= {"communities": len(verdicts), "geometric_communities": verdicts.count("geometric")}
    row |= {"rewirings": tests["structure"].get("rewirings", 0)}
    row |= {f"{name}_p_value": tests[name].get("p_value") for name in ("remainder", "geometry")}
    size, tau = summary["community_size_interval"], analysis.tail and analysis.tail.interval
    row["community_size_low"], row["community_size_high"] = size or (None, None)
    row["tau"] = analysis.tail and analysis.tail.tau
    row["tau_low"], row["tau_high"] = tau or (None, None)
    row |= {"heavy_tailed": summary["heavy_tailed"]}
    row |= {"mixed": analysis.mixing and analysis.mixing.mixed}
    row |= {key: summary[key] for key in _OF_THE_FILE}
    return row | {"remarks": " ".join(summary["warnings"] + summary["notes"])}


def _members(analysis: Analysis) -> dict[str, np.ndarray]:
    listed, columns = analysis.labels > 0, analysis.columns()
    columns["probability"] = np.zeros(listed.size)  # the analysis's is 1 if it is `widespread`
    for community in analysis.communities:
        own = community.vertices
        columns["probability"][own] = np.asarray(community.probability)[own]
    names = {"name": spreadsheet_names(analysis.network.names[listed])}
    return names | {
        key: columns[key][listed] for key in ("degree", "W", "probability", "community")
    }
