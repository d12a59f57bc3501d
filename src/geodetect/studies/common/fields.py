"""Parsers for config values, which arrive as the user typed them."""

import math
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError, check_choice, check_integer, check_real
from geodetect.studies.common.interface import Field

Parser = Callable[[str, Any], Any]
Schema = dict[str, Any]
MAX_REPLICATES = 10**7
# An editor's YAML reader takes some numbers for text, such as 10^6, 1_000 and inf.
_NUMBER_AS_TEXT = r"^([-+]?[\d_.]+([eE][-+]?\d+)?|10(\^|\*\*)-?\d+|[-+]?\.?[iI]nf(inity)?|∞)$"


@dataclass(frozen=True)
class _Described:
    parse: Parser
    schema: Schema

    def __call__(self, name: str, raw: Any) -> Any:
        return self.parse(name, raw)


def accepts(schema: Schema) -> Callable[[Parser], Parser]:
    """Tell editors, in JSON Schema, what a parser takes. The parser alone judges a config."""
    return lambda parse: _Described(parse, schema)


def schema_of(parse: Parser) -> Schema:
    """For a parser that does not say what it takes, an editor allows anything."""
    return parse.schema if isinstance(parse, _Described) else {}


def _numeric(kind: str, low: float = -math.inf, high: float = math.inf) -> Schema:
    bounds = {key: x for key, x in (("minimum", low), ("maximum", high)) if math.isfinite(x)}
    return {"type": [kind, "string"], "pattern": _NUMBER_AS_TEXT, **bounds}


@accepts(_numeric("number"))
def number(name: str, raw: Any) -> int | float:
    """Any usual spelling of a number: 2, 2.0, 1e6, 10^6, 1_000_000, inf, .inf."""
    text = re.sub(r"^10(\^|\*\*)", "1e", str(raw).strip().lower())
    if text in (".inf", "+.inf", "∞"):
        return math.inf
    # In a list, 1,000 is two items, and this is the second.
    if re.fullmatch(r"0\d+", text):
        raise InputError(
            f"{name} has the value {raw}: write numbers without commas or leading zeros"
        )
    for convert in (int, float):
        with suppress(ValueError):
            return convert(text)
    raise InputError(f"{name} must be a number, such as 2.5, 1e6 or 10_000, not {raw!r}")


@accepts(_numeric("integer"))
def whole_number(name: str, raw: Any) -> int | float:
    """As `number`, for a count, where 10.000 may mean ten or ten thousand."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", str(raw)):
        raise InputError(f"{name} has the ambiguous value {raw}: write it without the point")
    return number(name, raw)


def integer(low: int, high: float = math.inf) -> Parser:
    return _Described(
        lambda name, raw: check_integer(name, whole_number(name, raw), low, high),
        _numeric("integer", low, high),
    )


def real(low: float, high: float = math.inf, *, closed: str = "") -> Parser:
    return _Described(
        lambda name, raw: check_real(name, number(name, raw), low, high, closed=closed),
        _numeric("number", low, high),
    )


def text(name: str, raw: Any) -> str:
    if not isinstance(raw, str | int | float) or not re.fullmatch(r"[^\n\0]+", str(raw)):
        raise InputError(f"{name} must be one line of text, not {raw!r}")
    return str(raw)


def file(name: str, raw: Any) -> str:
    """A relative path gets "./" where a table would take it for a formula or a number."""
    path = Path(text(name, raw)).expanduser()
    if not path.is_file():
        raise InputError(f"{name} {raw!r} is not a file; relative paths start from {Path.cwd()}")
    plain = path.is_absolute() or re.match(r"\.\.|[^\W\d].*[./\\]", str(path))
    return str(path) if plain else f".{os.sep}{path}"


def choice(choices: Iterable[str]) -> Parser:
    return _Described(lambda name, raw: check_choice(name, raw, choices), {"enum": list(choices)})


def word_or(words: tuple[str, ...], parse: Parser) -> Parser:
    """A keyword, or else whatever `parse` takes."""

    @accepts({"anyOf": [{"enum": list(words)}, schema_of(parse)]})
    def parse_either(name: str, raw: Any) -> Any:
        try:
            return raw if raw in words else parse(name, raw)
        except InputError as error:
            raise InputError(f"{error}; or write {' or '.join(words)}") from None

    return parse_either


def value_or_list(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema, "minItems": 1}]} if schema else {}


def one_or_more(parse: Parser) -> Parser:
    """A value or a list of them, as a list without repeats."""

    @accepts(value_or_list(schema_of(parse)))
    def parse_each(name: str, raw: Any) -> list[Any]:
        if raw == []:
            raise InputError(f"{name} is an empty list: give it at least one value")
        values = [parse(name, item) for item in (raw if isinstance(raw, list) else [raw])]
        return list({repr(value): value for value in values}.values())

    return parse_each


def replicates(default: int | None) -> Field:
    return Field(integer(1, MAX_REPLICATES), default)


PRECISION = {"half_width": Field(real(0), None), "max_replicates": replicates(100_000)}
