"""Which model `compare_models` names, by family: python -m benchmarks.best_models [GRAPHS].

The graphs have 2,000 vertices, and tests/families.py draws their parameters at random.
"""

import sys
from collections import Counter
from importlib import import_module

import geodetect as gd
from benchmarks.measure import ROOT
from geodetect.inference.comparison import MODELS

FIRST_SEED = 1000  # the tests use lower ones


def main(graphs: int) -> None:
    sys.path.append(str(ROOT / "tests"))
    print(f"| graphs | {' | '.join(MODELS)} | too close |\n{'|---' * 6}|")
    for family in import_module("families").FAMILIES:
        seeds = range(FIRST_SEED, FIRST_SEED + graphs)
        named = Counter(gd.compare_models(family(2000, seed), seed).best for seed in seeds)
        counts = " | ".join(str(named[model]) for model in (*MODELS, None))
        print(f"| {family.__name__} | {counts} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
