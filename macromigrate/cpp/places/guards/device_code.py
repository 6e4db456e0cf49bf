"""Code that runs on a GPU has no exceptions.

Left as in-device-code:
    __global__ void f() { CHECK(k); }
    template <class T> HOSTDEVICE int f() { CHECK(k); }
    void f() { launch([=] __device__(int i) { CHECK(k); }); }
    #define KERNEL __global__
        KERNEL void f() { CHECK(k); }

Rewritten:
    template <class DEVICE> void Op<GPU_DEVICE>::f() { switch (d) { case GPU_DEVICE: { CHECK(k); } } }
"""

import re

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.heads import Head
from macromigrate.model import Leave

# A macro that is not in view counts by its name, as HOSTDEVICE and XGBOOST_DEV_INLINE do.
DEVICE_WORD = re.compile(
    r"""\b (?: __device__ | __global__
             | (?: [A-Z\d]+_ )* (?: HOST_? )? (?: DEVICE | DEV(?=_INLINE) )
               (?: _FUNC | _FUNCTION | _INLINE | _FORCEINLINE )? ) \b""",
    re.X,
)


def find(spot: Spot) -> Leave | None:
    return Leave("in-device-code") if any(map(is_on_device, spot.heads)) else None


def is_on_device(head: Head) -> bool:
    """Says whether a head has a word such as `__device__` or `HOSTDEVICE`.

    Only in a lambda may parentheses follow the word. Elsewhere, `ON_DEVICE(x) {` is some other macro.
    """
    words = (word for word in head.words if head.scope.kind == "lambda" or word not in head.called)
    return any(("DEV" in word or word.startswith("__")) and DEVICE_WORD.fullmatch(word) for word in words)
