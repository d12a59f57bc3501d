"""The JSON Schema of a config, for editors: python -m geodetect.sweep.schema docs/config.md

Keys and their values come from the studies, and their descriptions from the tables of that page.
"""

import json
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from geodetect.core.checks import InputError
from geodetect.methods.common.lookup import built_in_names
from geodetect.studies.common.fields import Schema, schema_of, value_or_list
from geodetect.studies.common.interface import Field, Study, load_study, study_names
from geodetect.studies.measures.block_labels import ESTIMATORS
from geodetect.studies.measures.planted_graphs import MODELS
from geodetect.sweep.config import TOP_LEVEL
from geodetect.sweep.figure_settings import FIGURE_KEYS
from geodetect.sweep.store import EXPERIMENT_NAME

_OWN_FUNCTION = {"type": "string", "pattern": ":"}  # as in methods/mine.py:fn


class Reference:
    """The keys in the tables of the config reference, by the study that their heading names."""

    def __init__(self, page: str) -> None:
        self._sections: dict[str | None, dict[str, str]] = {None: {}}
        studies: list[str | None] = [None]
        in_table_of_keys = False
        for line in page.splitlines():
            if line.startswith("##"):
                studies = re.findall(r"`(\w+)`", line) or [None]
            elif not line.startswith("|"):
                in_table_of_keys = False
            elif line.startswith("| key"):
                in_table_of_keys = True
            elif in_table_of_keys and line.startswith("| `"):
                plain = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", line)
                keys, default, meaning = (cell.strip() for cell in plain.split("|")[1:-1])
                text = f"{meaning} (default: {default})" if default else meaning
                for study in studies:
                    described = self._sections.setdefault(study, {})
                    described |= dict.fromkeys(re.findall(r"`(\w+)`", keys), text.strip())

    def keys(self, study: str | None) -> list[str]:
        return list(self._sections.get(study, {}))

    def describe(self, key: str, study: str | None = None) -> str:
        """From the study's own table, that of a study which shares the key, or the common ones."""
        field = _fields(load_study(study)).get(key) if study else None
        sharing = [s for s in study_names() if field and _fields(load_study(s)).get(key) is field]
        for section in (study, *sharing, None):
            if key in self._sections.get(section, {}):
                return self._sections[section][key]
        raise LookupError(f"the config reference lacks the key {key} of {study or 'every config'}")


def config_schema(reference: Reference) -> Schema:
    def described(fields: Mapping[str, Field]) -> dict[str, Schema]:
        return {
            key: {"description": reference.describe(key), **schema_of(field.parse)}
            for key, field in fields.items()
        }

    shared: dict[str, Schema] = {"figure": _only(described(FIGURE_KEYS))}
    experiment = {
        "type": "object",
        "required": ["study"],
        "properties": {"study": {"enum": study_names()}, "figure": _link("figure")},
        "allOf": [
            {
                "if": {"properties": {"study": {"const": name}}, "required": ["study"]},
                "then": _study(name, reference, shared),
            }
            for name in study_names()
        ],
    }
    top = described(TOP_LEVEL)
    top["figure"] |= {"allOf": [_link("figure")]}
    top["experiments"] |= {
        "type": "object",
        # In a schema \w means ASCII, so other letters are allowed apart.
        "propertyNames": {"pattern": f"^{EXPERIMENT_NAME}$|[^ -~]"},
        "additionalProperties": experiment,
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "geodetect config",
        "$comment": "Written by `make docs`. Do not edit.",
        **_only(top),
        "definitions": shared,
    }


def _study(name: str, reference: Reference, shared: dict[str, Schema]) -> Schema:
    """Keys that several studies have alike are added to `shared`, and stand there once."""
    study = load_study(name)
    values = {key: schema_of(field.parse) for key, field in _fields(study).items()}
    axes = list(study.PARAMETERS)
    finders, aliases = getattr(study, "FUNCTIONS", {}), getattr(study, "ALIASES", {})
    for key, find in finders.items():
        names = _built_in(key, _fields(study)[key])
        values[key] = {"anyOf": [{"enum": names}, _OWN_FUNCTION]} if names else _OWN_FUNCTION
        for function in filter(None, map(find, names)):
            axes += [own for own in function.own if own not in (*values, *axes)]
    links = {}
    for key in dict.fromkeys([*values, *axes]):
        value = values.get(key, {})
        schema = value_or_list(value) if key in (*axes, *finders) else value
        schema = {"description": reference.describe(key, name), **schema}
        label = next((old for old, same in shared.items() if same == schema), f"{name}.{key}")
        shared[label], links[key] = schema, _link(label)
    links |= {alias: links[key] for alias, key in aliases.items()}
    axes += [alias for alias, key in aliases.items() if key in axes]
    row = {"type": "object", "properties": {key: links[key] for key in axes}}
    naming = [key for key in links if aliases.get(key, key) in finders]
    return {
        "properties": links | {"rows": {"type": "array", "minItems": 1, "items": row}},
        # The parameters of a user's function are keys too, and no schema can know them.
        "if": _names_own_function(naming),
        "else": {
            "propertyNames": {"enum": ["study", *links, "rows", "figure"]},
            "properties": {"rows": {"items": {"propertyNames": {"enum": axes}}}},
        },
    }


def _fields(study: Study) -> dict[str, Field]:
    return {**study.PARAMETERS, **study.OPTIONS}


def _built_in(key: str, field: Field) -> list[str]:
    """Those of our methods and models that a key takes."""
    names = []
    for name in dict.fromkeys([*built_in_names(), "geometry", *ESTIMATORS, *MODELS]):
        with suppress(InputError):
            field.parse(key, name)
            names.append(name)
    return names


def _names_own_function(keys: list[str]) -> Schema | bool:
    own = {"anyOf": [_OWN_FUNCTION, {"type": "array", "contains": _OWN_FUNCTION}]}
    here = [{"required": [key], "properties": {key: own}} for key in keys]
    in_rows = {"required": ["rows"], "properties": {"rows": {"contains": {"anyOf": here}}}}
    return {"anyOf": [*here, in_rows]} if keys else False


def _only(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _link(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


if __name__ == "__main__":
    page = Path(sys.argv[1])
    schema = config_schema(Reference(page.read_text(encoding="utf-8")))
    text = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
    page.with_suffix(".schema.json").write_text(text + "\n", encoding="utf-8")
