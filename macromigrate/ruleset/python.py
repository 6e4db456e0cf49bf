"""What a rule file can say about Python frameworks."""

from typing import NamedTuple


class Framework(NamedTuple):
    """A library that traces Python code, such as paddle or torch."""

    module: str
