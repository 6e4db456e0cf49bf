"""`cd tests && python -m generated --seed 1 --count 10000` compares that many cases, and prints each fault."""

import argparse
import resource
import sys
import tempfile
from collections import Counter

from generated.cases import make_case
from generated.trial import Workshop

BATCH = 400


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=10_000, help="how many valid cases to compare at least")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run only these cases, such as case_1_20")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    totals, kinds, assumed = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(folder)
        while totals["valid"] < arguments.count and not (arguments.only and totals):
            numbers = [
                (arguments.seed, totals["generated"] + at) for at in range(min(BATCH, arguments.count))
            ]
            cases = [
                make_case(*pair) for pair in [name.split("_")[1:] for name in arguments.only or ()] or numbers
            ]
            valid, rewritten, failing, faults = workshop.compare(cases)
            totals.update(generated=len(cases), valid=valid, rewritten=rewritten, failing=failing)
            for fault in faults:
                if fault.assumption:
                    assumed[fault.assumption] += 1
                else:
                    kinds[fault.kind] += 1
                    print(fault, flush=True)
    print("Cases:", ", ".join(f"{count:,} {name}" for name, count in totals.items()))
    for assumption, count in assumed.most_common():
        print(f"{count:,} differ because the manual assumes that {assumption}.")
    print("Faults:", ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common()) or "none")
    return int(bool(kinds))


sys.exit(main())
