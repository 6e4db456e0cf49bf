"""A library calls this method, and would swallow its exception. A stream, for one, only sets its badbit.

Left as in-library-callback:
    struct Slot : std::streambuf { int_type overflow(int_type c) override { CHECK(k); return c; } };
    struct A : std::streambuf {}; struct B : A { int sync() override; }; int B::sync() { CHECK(k); return 0; }
    struct Slot : std::streambuf { void Flush() { CHECK(k); } int sync() override { Flush(); return 0; } };

Rewritten:
    struct Slot : std::streambuf { void Reset(int k) { CHECK(k); } };
    struct Disk : Device { int sync() override { CHECK(k); return 0; } };
"""

from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import GuardedFile, Spot
from macromigrate.cpp.semantic.inference import enclosing_class
from macromigrate.cpp.semantic.spellings import base_words
from macromigrate.model import Leave


def concerns(guarded: GuardedFile) -> bool:
    """Says whether the file overrides such a method. Most methods named `Flush` or `sync` do not."""
    names = {name for each in guarded.names.overrides for name in guarded.words_listed(each.methods)}
    defined = (each.braces for name in sorted(names) for each in guarded.view.table.functions_named(name))
    return any(braces and find(guarded.spot(braces.opening + 1)) for braces in defined)


def find(spot: Spot) -> Leave | None:
    method = spot.function_name
    for override in spot.names.overrides:
        if is_listed(method, override.methods):
            bases = base_words(enclosing_class(spot.place), spot.place).intersection(override.bases)
            if bases:
                return Leave("in-library-callback", f"it overrides {min(bases)}::{method}")
    return None
