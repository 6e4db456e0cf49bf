"""Prints, for each case, whether it runs on valid input under to_static with a dynamic first dimension."""

import json

import paddle


def case_length(x):
    assert len(x) > 0  # stays
    return x * 2


def case_dimension(x):
    rows = x.shape[0]
    assert rows == 3  # stays
    return x * 2


def case_reduction(x):
    assert x.sum() > 0  # stays
    assert x.max().item() < 2  # stays
    return x * 2


def case_plain(x, mode="fast", repeats: int = 1):
    assert x.ndim == 2
    assert len(x.shape) == 2 and x.dtype == paddle.float32
    assert mode == "fast"
    assert mode in ("fast", "slow")
    assert repeats > 0
    return x * 2


def works(case):
    def traced(x):
        return case(x)

    spec = paddle.static.InputSpec([None, 2])
    try:
        paddle.jit.to_static(traced, input_spec=[spec], full_graph=True, backend=None)(paddle.ones([3, 2]))
    except Exception:
        return False
    return True


print(json.dumps({name: works(case) for name, case in list(globals().items()) if name.startswith("case_")}))
