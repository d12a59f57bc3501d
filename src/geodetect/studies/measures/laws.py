"""A law of weights or a table of kernel values in one column, as a short text.

Examples are `uniform(0.5; 1.5)` and `0 1; 0.9 0.1; 0.1 0.9`: the fields, in their order.
"""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from geodetect.core.text import to_text
from geodetect.models.weight_laws import LAWS, Weights


def keywords(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def as_text(described: Any) -> str:
    values = (getattr(described, name) for name in keywords(type(described)))
    lists = (value if isinstance(value, Iterable) else [value] for value in values)
    return "; ".join(" ".join(map(to_text, entries)) for entries in lists)


def from_text(kind: type, text: str) -> Any:
    lists = [[float(word) for word in part.split()] for part in text.split(";")]
    pairs = zip(fields(kind), lists, strict=True)
    return kind(**{each.name: x[0] if each.type is float else x for each, x in pairs})


def split_call(text: str) -> tuple[str, str]:
    """`name(arguments)` as its two parts."""
    name, _, arguments = text.removesuffix(")").partition("(")
    return name, arguments


def law_from_text(text: str) -> Weights:
    name, arguments = split_call(text)
    return from_text(LAWS[name], arguments)
