"""Checks a user's wording tables, and lays them over the built-in ones."""

import re
from collections.abc import Iterable

from macromigrate.config.schema import unknown
from macromigrate.model import UsageError
from macromigrate.ruleset.tables import FIELD, Wording, check_fields

# No rule file has this key. It is in `sentences` when a user's file chose the frame "Expected ...".
OWN_FRAME = "own frame"
_FRAME_KEYS = frozenset({"expected", "received", "received-two", "observed", "clause", "negative-clause"})
_CALL_SECTIONS = ("measures", "counts", "states", "lookups")  # Their keys are the names of functions.
_CALL = r"[\w.:]+(\(_?\))?"


def merged_wording(built_in: Wording, users: Iterable[Wording]) -> Wording:
    merged = {section: dict(table) for section, table in built_in.items()}
    for wording in users:
        for section, table in wording.items():
            known = merged[section]
            if section == "words":
                known.update({key: f"{known[key]} {words}" for key, words in table.items()})
                continue
            # "==, constant" would hide the user's "==".
            kept = {
                key: text
                for key, text in known.items()
                if key.partition(", ")[0] not in table or text != built_in[section].get(key)
            }
            merged[section] = kept | table
        if _chooses_frame(wording.get("sentences", {}), built_in["sentences"]):
            merged["sentences"][OWN_FRAME] = ""
    return merged


def _chooses_frame(sentences: dict[str, str], built_in: dict[str, str]) -> bool:
    """Says whether a rule file asks for sentences of the shape "Expected ...".

    A copy of the built-in file has the keys of both frames, so there only a change chooses.
    """
    keys = _FRAME_KEYS.intersection(sentences)
    return any(sentences[key] != built_in[key] or "should" not in sentences for key in keys)


def check_wording(wording: Wording, known: Wording) -> None:
    for section, table in wording.items():
        if section not in known:
            raise UsageError(f"wording: {unknown('key', section, known)}")
        for key, text in table.items():
            allowed, where = _fields_of(section, key, known), f"wording.{section}.{key}"
            if section == "patterns":
                _check_pattern(where, text)
                continue
            check_fields(where, text, allowed)
            if re.search(r"[{}]", FIELD.sub("", text)):
                raise UsageError(f"{where}: a brace that is not part of a field such as {{a}}")


def _fields_of(section: str, key: str, known: Wording) -> list[str]:
    if section in _CALL_SECTIONS:
        names = key.removesuffix(", plural") if section == "measures" else key
        for name in names.split(" of "):
            if not re.fullmatch(_CALL, name, re.ASCII):
                raise UsageError(f"wording.{section}: {name!r} is not a valid name")
        return ["a"] if section == "measures" else ["b"] if key.endswith("(_)") else []
    if section in ("verbs", "abbreviations"):
        return []
    if key in known[section]:
        return FIELD.findall(known[section][key])
    shape = key.removeprefix("not ")
    is_call = re.fullmatch(_CALL, shape, re.ASCII) and (shape.startswith(".") or shape.endswith(")"))
    if section == "kinds" and (is_call or shape in known["predicates"]):
        return []
    raise UsageError(f"wording.{section}: {unknown('key', key, known[section])}")


def _check_pattern(where: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise UsageError(f"{where}: not a regular expression: {error}") from None
