"""A destructor is noexcept unless it says otherwise, so an exception from it ends the process.

Left as in-destructor:
    Pool::~Pool() { CHECK(k); }
    struct A { virtual ~A() override { if (x) { each([&] { CHECK(k); }); } } };
    template <class T> A<T>::~A<T>() { CHECK(k); }

Rewritten:
    A::~A() noexcept(false) { CHECK(k); }
    A::A() : mask_(~Bits()) { CHECK(k); }
    void Close() { CHECK(k); } A::~A() { Close(); }
"""

from macromigrate.cpp.places.spot import Spot
from macromigrate.model import Leave


def find(spot: Spot) -> Leave | None:
    is_inside = any(head.is_destructor and not head.may_throw for head in spot.heads)
    return Leave("in-destructor") if is_inside else None
