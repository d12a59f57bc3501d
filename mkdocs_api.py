"""Fills the manual's API reference with every name that geodetect exports."""

import re
from itertools import groupby
from typing import Any

import griffe

import geodetect as gd

_ENTRY = re.compile(r"^(\w+(?:, \w+)*) : (.*(?:\n    .*)*)", re.MULTILINE)
_TOPICS = {
    "models": "Models",
    "inference": "Tests and estimates",
    "methods": "What a method returns, and embeddings",
    "network": "Analysing a network",
    "files": "Reading files",
    "block_model": "The kernel block model",
    "plots": "Results",
    "sweep": "Results",
    "core": "Graphs, threads and errors",
}


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """A hook of MkDocs."""
    if page.file.src_uri != "api.md":
        return markdown
    homes = {
        name: getattr(gd, name).__module__ for name in gd.__all__ if callable(getattr(gd, name))
    }
    names = sorted(homes, key=lambda name: list(_TOPICS).index(homes[name].split(".")[1]))
    for topic, group in groupby(names, lambda name: _TOPICS[homes[name].split(".")[1]]):
        entries = (f"::: {homes[name]}.{name}" for name in sorted(group, key=_prominence))
        markdown += "\n\n".join(["", f"## {topic}", *entries])
    return markdown


def _prominence(name: str) -> tuple[bool, bool, bool, str]:
    """Functions first, then models, then the other classes."""
    return not name.islower(), not name.endswith("Model"), name != "PlantedModel", name


class ShortEntries(griffe.Extension):
    """Our docstrings write `name : meaning` where numpy's have the meaning on a line of its own."""

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: Any) -> None:
        if str(attr.value) == "_UNSET":  # None, under a name that type checkers accept
            attr.value = "None"

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = _ENTRY.sub(_in_full, obj.docstring.value)


def _in_full(entry: re.Match[str]) -> str:
    """An entry for each name, or all would be shown with the type and default of the first."""
    names, meaning = entry.groups()
    shared = f"({names}) " if ", " in names else ""
    return "\n".join(f"{name}\n    {shared}{meaning}" for name in names.split(", "))
