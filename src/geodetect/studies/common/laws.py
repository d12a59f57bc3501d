"""Laws of weights in a config, for every model."""

from collections.abc import Mapping
from dataclasses import MISSING
from dataclasses import fields as fields_of
from typing import Any

from geodetect.core.checks import InputError, check_choice, check_keys
from geodetect.models.weight_laws import LAWS
from geodetect.studies.common import fields
from geodetect.studies.measures.laws import as_text, keywords


def law_text(name: str, raw: Any, words: tuple[str, ...]) -> str:
    """One of `words`, or the text of a law, given by its name or as {distribution: name, ...}."""
    if isinstance(raw, str):
        if check_choice(name, raw, [*words, *LAWS]) in words:
            return raw
        raw = {"distribution": raw}
    if not isinstance(raw, Mapping) or "distribution" not in raw:
        raise InputError(
            f"{name} must be {', '.join(words)}, or a distribution such as "
            f"{{distribution: uniform, low: 0.5, high: 1.5}}, not {raw!r}"
        )
    kind = check_choice("distribution", raw["distribution"], LAWS)
    rest = {key: value for key, value in raw.items() if key != "distribution"}
    return f"{kind}({as_text(build(name, LAWS[kind], rest))})"


def law_schema(words: tuple[str, ...], *others: fields.Schema) -> fields.Schema:
    """What `law_text` takes, for editors, and any other forms."""
    laws = [
        {
            "type": "object",
            "properties": {"distribution": {"const": name}} | {key: {} for key in keywords(kind)},
            "required": ["distribution"],
            "additionalProperties": False,
        }
        for name, kind in LAWS.items()
    ]
    return {"anyOf": [{"enum": [*words, *LAWS]}, *laws, *others]}


def build(name: str, kind: type, raw: Any) -> Any:
    """A table or a distribution from a mapping of its keywords."""
    allowed = keywords(kind)
    if not isinstance(raw, Mapping):
        raise InputError(f"{name} must hold the keys {', '.join(allowed)}, not {raw!r}")
    try:
        check_keys(raw, allowed)
        for field in fields_of(kind):
            if field.default is MISSING and field.name not in raw:
                raise InputError(f"the key {field.name} is missing")
        return kind(**{key: _numbers(key, value) for key, value in raw.items()})
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _numbers(name: str, raw: Any) -> Any:
    if isinstance(raw, list):
        return [fields.number(name, item) for item in raw]
    return fields.number(name, raw)
