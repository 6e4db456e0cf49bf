"""Rewrites check macros and asserts as explicit errors. docs/api.md describes the names exported here."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from macromigrate.api import FileResult, Finding, Settings, UsageError, migrate_paths, migrate_text

__version__ = "0.3.0"
__all__ = ["FileResult", "Finding", "Settings", "UsageError", "migrate_paths", "migrate_text"]


def __getattr__(name: str) -> object:
    # The names load on first use, so that the command line pays only for what it runs.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from macromigrate import api

    return getattr(api, name)
