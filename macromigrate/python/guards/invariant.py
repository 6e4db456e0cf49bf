"""`--asserts arguments` keeps an assert that tests more than the parameters as they were passed.

Left with asserts="arguments":
    def f(self, n):
        assert n < self.size

    def f(n):
        n = n or DEFAULT
        assert n > 0

    def f(rows):
        rows.append(0)
        assert rows

    def f(kind):
        assert False, "unreachable"

Rewritten with asserts="arguments":
    def f(mode, rows):
        assert mode in MODES and all(len(row) == 2 for row in rows)
        mode = None
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.roles import checks_argument


def find(site: AssertSite) -> Iterator[str]:
    if site.settings.asserts == "arguments" and not checks_argument(site):
        yield ""
