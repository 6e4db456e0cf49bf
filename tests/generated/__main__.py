"""`cd tests && python -m generated --seed 1 --count 10000` compares that many cases, and prints each fault."""

import argparse
import os
import resource
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from generated.cases import make_case
from generated.trial import TARGETS, Workshop

BATCH = 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=10_000, help="how many cases to generate")
    parser.add_argument("--to", choices=TARGETS, default="paddle", help="the target to migrate to")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run only these cases, such as case_1_20")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many batches to build at once")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    totals, kinds, assumed = Counter(), Counter(), Counter()
    named = [name.split("_")[1:] for name in arguments.only or ()]
    cases = [make_case(*pair) for pair in named or [(arguments.seed, at) for at in range(arguments.count)]]
    batches = [cases[start : start + BATCH] for start in range(0, len(cases), BATCH)]
    totals["generated"] = len(cases)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        workshop = Workshop(folder, arguments.to)
        for rewritten, compared, failing, faults in pool.map(workshop.compare, batches):
            totals.update(rewritten=rewritten, compared=compared, failing=failing)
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
