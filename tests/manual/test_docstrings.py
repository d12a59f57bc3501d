"""Every public function says what it takes, and has an example that is true."""

import doctest
import inspect
import re
import sys

import numpy as np
import pytest

import geodetect as gd

PUBLIC = {name: getattr(gd, name) for name in gd.__all__ if callable(getattr(gd, name))}
# Users build these classes. The others are results, which they get from us.
BUILT = r"Graph|Estimate|Scores|\w+(Model|Kernel|Weights)"
METHODS = "Graph.from_edges PlantedModel.sample KernelBlockModel.sample KernelBlockModel.recover"
CALLED = {
    name: thing for name, thing in PUBLIC.items() if name.islower() or re.fullmatch(BUILT, name)
} | {path: getattr(PUBLIC[path.split(".")[0]], path.split(".")[1]) for path in METHODS.split()}


def entries(thing):
    """The names that its docstring explains, or that of a class that it extends."""
    texts = [each.__doc__ or "" for each in getattr(thing, "__mro__", [thing])]
    lists = re.findall(r"^ *(\w+(?:, \w+)*) : ", "\n".join(texts), re.M)
    return {name for names in lists for name in names.split(", ")}


@pytest.mark.parametrize("name", CALLED)
def test_parameters_and_an_example_are_given(name):
    thing = CALLED[name]
    assert ">>> " in thing.__doc__
    if name != "Graph":  # which is built by `from_edges`
        assert entries(thing) == inspect.signature(thing).parameters.keys() - {"self"}


@pytest.mark.parametrize("name", PUBLIC)
def test_examples_are_true(name, reader, default_threads_afterwards):
    thing = PUBLIC[name]
    module = sys.modules[thing.__module__]
    found = doctest.DocTestFinder().find(thing, name, module, extraglobs={"gd": gd, "np": np})
    reader("".join(test.docstring for test in found))
    runner = doctest.DocTestRunner()
    assert [test.name for test in found if runner.run(test).failed] == []
