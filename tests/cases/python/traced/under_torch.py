"""Prints, for each case, the tracers under which it runs on valid input."""

import json
from typing import Optional

import torch
from torch import Tensor


class CaseReduction(torch.nn.Module):
    def forward(self, x):
        assert x.sum() > 0  # stays
        positive = (x > 0).all()
        assert positive  # stays
        return x * 2


class CaseItem(torch.nn.Module):
    def forward(self, x):
        assert x.sum().item() > 0  # stays
        return x * 2


class CaseSelection(torch.nn.Module):
    def forward(self, x):
        chosen = x[x > 0]
        assert chosen.shape[0] > 0  # stays
        return x * 2


def doubled(x: Optional[Tensor], y: Optional[Tensor]):
    assert isinstance(x, Tensor)
    assert x is not None and y is not None
    return x + y


class CaseOptional(torch.nn.Module):
    def forward(self, x):
        return doubled(x, x)


class CaseValues(torch.nn.Module):
    def forward(self, x, bias: Optional[Tensor] = None, name: Optional[str] = None):
        assert bias is None
        assert name is None
        sizes = [1]
        assert sizes == [1]
        return x * 2


class CaseSizes(torch.nn.Module):
    def __init__(self, width: int = 2):
        super().__init__()
        assert torch.ones(width).sum() > 0
        self.width = width

    def forward(self, x, mode: str = "fast", repeats: int = 1):
        assert len(x) > 0
        assert x.shape[1] == self.width
        assert x.shape == (3, 2)
        assert x.size(0) == 3 and x.dim() == 2
        assert x.ndim == 2
        assert x.dtype == torch.float32
        assert mode in ["fast", "slow"]
        assert not repeats > 4 or mode == "slow"
        assert repeats >= 1
        return x * repeats


TRACERS = {
    "compile": lambda model, x: torch.compile(model, fullgraph=True, backend="eager")(x),
    "dynamic": lambda model, x: torch.compile(model, fullgraph=True, dynamic=True, backend="eager")(x),
    "export": lambda model, x: torch.export.export(model, (x,), strict=False).module()(x),
    "strict export": lambda model, x: torch.export.export(model, (x,), strict=True).module()(x),
    "script": lambda model, x: torch.jit.script(model)(x),
}


def works(case, tracer):
    torch.compiler.reset()
    try:
        TRACERS[tracer](case(), torch.ones(3, 2))
    except Exception:
        return False
    return True


cases = {name: case for name, case in globals().items() if name.startswith("Case")}
print(json.dumps({name: [tracer for tracer in TRACERS if works(case, tracer)] for name, case in cases.items()}))
