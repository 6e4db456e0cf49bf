"""The places where throwing is not the same as what a check does today."""

from functools import cache

from macromigrate.config.settings import Settings
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.places.guards.macro_argument import is_in_macro_call
from macromigrate.cpp.places.registry import PlaceGuards
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.statements import Site
from macromigrate.ruleset.rulebook import Rulebook


@cache
def _guards(settings: Settings, kept: frozenset[str]) -> PlaceGuards:
    return PlaceGuards(settings, Rulebook(settings.rules), kept)


class ThrowGuard:
    def __init__(
        self,
        around: Surroundings,
        target: object,
        settings: Settings,
        macros: object,
        checks: dict[str, list[Entry]],
    ) -> None:
        self._view = around.view
        self._guards = _guards(
            settings, frozenset(name for name, each in checks.items() if each[0].debug_only)
        )

    def require_throwable(self, site: Site, entry: Entry) -> None:
        self._guards.require_throwable(self._view, site, entry)

    def in_macro_call(self, site: Site) -> bool:
        return is_in_macro_call(site.scope)
