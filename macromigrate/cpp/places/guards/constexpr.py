"""The target's macros declare variables of types that a constexpr function may not hold.

Left as in-constexpr:
    constexpr int f() { CHECK(k); }
    LIB_CONSTEXPR_14 int f() { CHECK(k); }

Rewritten:
    void f() { if constexpr (kOn) { CHECK(k); } }
"""

from itertools import pairwise

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.heads import Head
from macromigrate.model import Leave


def find(spot: Spot) -> Leave | None:
    return Leave("in-constexpr") if any(map(_is_constexpr, spot.heads)) else None


def _is_constexpr(head: Head) -> bool:
    return any(
        (word in ("constexpr", "consteval") and before != "if")
        or ("CONSTEXPR" in word and word not in head.called)
        for before, word in pairwise(["", *head.words])
    )
