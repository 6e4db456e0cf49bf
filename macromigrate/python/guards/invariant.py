"""`--asserts arguments` keeps an assert unless something shows that it checks what a caller passed.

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

    def f(n):
        start()
        assert n > 0

Rewritten with asserts="arguments":
    def f(mode, rows):
        assert mode in MODES and all(len(row) == 2 for row in rows)
        mode = None
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.evidence import is_meant_for_callers
from macromigrate.python.semantic.roles import checks_argument


def find(site: AssertSite) -> Iterator[str]:
    if site.settings.asserts == "arguments" and not (checks_argument(site) and is_meant_for_callers(site)):
        yield ""
