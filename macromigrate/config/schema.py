"""Builds rule and settings types from TOML, with errors that name the key and the nearest spelling."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from macromigrate.model import UsageError

T = TypeVar("T")
_DESCRIPTIONS = {str: "a string", int: "an integer", bool: "true or false", dict: "a table"}


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Returns the message for a name that is not among `known`."""
    from difflib import get_close_matches

    known = sorted(known)
    if nearest := get_close_matches(name, known, n=1):
        return f"unknown {what} '{name}'; did you mean '{nearest[0]}'?"
    return f"unknown {what} '{name}'; expected one of: {', '.join(known) or 'none'}"


def parse_toml(data: bytes, path: str) -> dict[str, Any]:
    import tomli  # It is the same parser as tomllib, but compiled.

    try:
        return tomli.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: a TOML file must be saved as UTF-8 ({error.reason})") from None
    except (ValueError, RecursionError) as error:
        hint = (
            "; its lines end in CR alone, and TOML needs LF or CRLF"
            if b"\r" in data.replace(b"\r\n", b"")
            else ""
        )
        raise UsageError(f"{path}: not valid TOML: {error}{hint}") from None


def read_toml(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return parse_toml(file.read(), path)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def build(kind: type[T], table: object, path: str, key: str = "") -> T:
    """Makes a NamedTuple from a table whose keys are its field names, with hyphens."""
    try:
        built: T = _convert(kind, table, key)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return built


def key_of(field: str) -> str:
    return field.rstrip("_").replace("_", "-")


@cache
def _fields(kind: Any) -> dict[str, tuple[str, Any]]:
    return {key_of(name): (name, type_) for name, type_ in kind.__annotations__.items()}


def _convert(kind: Any, value: Any, key: str) -> Any:
    if kind in _DESCRIPTIONS:
        if type(value) is not kind:
            raise UsageError(f"{key}: expected {_DESCRIPTIONS[kind]}, found {value!r}")
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is None:
        return _record(kind, _convert(dict, value, key), key)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple([_convert(arguments[0], item, f"{key}[{at}]") for at, item in enumerate(items, 1)])
    if origin is dict:
        table = _convert(dict, value, key)
        return {
            _convert(arguments[0], name, key): _convert(arguments[1], item, f"{key}.{name}")
            for name, item in table.items()
        }
    if origin is Literal:
        if value not in arguments:
            raise UsageError(f"{key}: {unknown('value', str(value), arguments)}")
        return value
    return _convert(arguments[0], value, key)  # The type is `X | None`, and TOML has no null.


def _record(kind: Any, table: dict[str, Any], key: str) -> Any:
    fields, values, where = _fields(kind), {}, f"{key}: " if key else ""
    for name, value in table.items():
        if name not in fields:
            raise UsageError(where + unknown("key", name, fields))
        field, type_ = fields[name]
        values[field] = _convert(type_, value, f"{key}.{name}" if key else name)
    try:
        return kind(**values)
    except TypeError:
        missing = next(name for name, (field, _) in fields.items() if field not in values)
        raise UsageError(f"{where}the key '{missing}' is missing") from None
