"""An exception that leaves a noexcept function ends the process, and compilers warn of it.

Left as in-noexcept:
    int Pool::size() const noexcept { CHECK(k); }
    void f() { auto g = [](int) noexcept { CHECK(k); }; }
    void f() noexcept try {} catch (int) {} catch (...) { CHECK(k); }
    #define QUIET noexcept
        void f() QUIET { CHECK(k); }
    void operator delete(void* p) { CHECK(k); }

Rewritten:
    void f() noexcept(false) { CHECK(k); }
    void f() noexcept { struct Local { void g() { CHECK(k); } }; }
"""

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.heads import Head
from macromigrate.model import Leave


def find(spot: Spot) -> Leave | None:
    return Leave("in-noexcept") if any(map(_promises_no_throw, spot.heads)) else None


def _promises_no_throw(head: Head) -> bool:
    """Says whether a head is noexcept. An unseen macro such as `LIB_NOEXCEPT` counts by its name."""
    if "throw" in head.called or head.has("operator", "delete"):
        return True
    return any(word == "noexcept" or word.endswith(("NOEXCEPT", "NOTHROW")) for word in head.words)
