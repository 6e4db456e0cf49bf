"""Measures one command as a whole process."""

import os
import statistics
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

# A child inherits its parent's peak memory, so a bare interpreter starts the command and reports on it.
METER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status) not in (0, 1))
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # This is the peak of the largest process.


def script(name: str) -> str:
    """Returns the path of a command that is installed beside this interpreter."""
    return str(Path(sysconfig.get_path("scripts"), name))


def measure(command: list[str], folder: Path) -> Cost:
    os.sync()
    metered = subprocess.run(
        [sys.executable, "-S", "-c", METER, *command], cwd=folder, capture_output=True, check=True
    )
    return Cost(*map(float, metered.stdout.split()))


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
