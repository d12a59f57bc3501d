"""How often `analyze` is right: python -m benchmarks.verdicts [NETWORK_FILE ...].

Graphs of each kind in graph_kinds.py are analysed with 79 rewirings and no comparison. Each network
that is named is rewired at length and analysed: then any verdict but `none` is a false alarm. The
exit status is 1 if a community is called geometric in over 5% of the graphs of a kind without
geometry, or in under 90% of the planted ones, or if false alarms are significantly too frequent.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import geodetect as gd
from benchmarks.graph_kinds import KINDS
from geodetect.studies.common.intervals import proportion

VERDICTS = ("none", "undecided", "dense", "localized", "widespread")
LEVEL, LEAST_POWER, LONG_REWIRING = 0.05, 0.9, 100


def share(outcomes: list[bool]) -> str:
    value, low, high = proportion(outcomes)
    return f"{sum(outcomes)} of {len(outcomes)}: {value:.1%} ({low:.1%} to {high:.1%})"


def check_kinds(seeds: range) -> bool:
    print(f"| kind | {' | '.join(VERDICTS)} | a geometric community (95%) |\n{'|---' * 7}|")
    met = True
    for kind, draw in KINDS.items():
        verdicts, geometric = Counter[str](), []
        for seed in seeds:
            graph, weights, _ = draw(np.random.default_rng(seed))
            analysis = gd.analyze(graph, weights, seed=seed, rewirings=79, compare=False)
            verdicts[analysis.verdict] += 1
            geometric.append(any(c.geometry.verdict == "geometric" for c in analysis.communities))
        counts = " | ".join(str(verdicts[verdict]) for verdict in VERDICTS)
        print(f"| {kind} | {counts} | {share(geometric)} |", flush=True)
        rate = sum(geometric) / len(seeds)
        met &= rate >= LEAST_POWER if kind == "planted" else rate <= LEVEL
    return met


def check_level(seeds: range, networks: list[Path]) -> bool:
    print("\n| rewired network | false alarms (95%) |\n|---|---|")
    pooled = []
    for place, path in enumerate(networks, 1):
        network, alarms = gd.read_network(path), []
        for seed in (1000 * seed + place for seed in seeds):
            null = gd.rewire(network, swaps_per_edge=LONG_REWIRING, seed=seed)
            alarms.append(gd.analyze(null, seed=seed, compare=False).verdict != "none")
        print(f"| {path.name} | {share(alarms)} |", flush=True)
        pooled += alarms
    print(f"| all | {share(pooled)} |")
    return proportion(pooled).low <= LEVEL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", type=Path, metavar="NETWORK_FILE")
    parser.add_argument("--files", type=int, default=100, help="of each kind (default: 100)")
    parser.add_argument("--rewired", type=int, default=40, help="of each network (default: 40)")
    parser.add_argument("--first-seed", type=int, default=5001)
    options = parser.parse_args()
    first, met = options.first_seed, True
    if options.files:
        met &= check_kinds(range(first, first + options.files))
    if options.networks:
        met &= check_level(range(first, first + options.rewired), options.networks)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
