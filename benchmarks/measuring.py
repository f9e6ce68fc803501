"""Runs a command, and measures its time and the memory of all its processes."""

import itertools
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

RETROLINT = Path(sys.executable).with_name("retrolint")


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(*command: object, folder: Path) -> Cost:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([str(part) for part in command], cwd=folder, stdout=subprocess.DEVNULL)
    for tick in itertools.count():
        with suppress(psutil.Error):
            if tick % 10 == 0:  # listing processes costs enough to slow the command
                family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_info().rss for one in family))
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.1)
            break
    if status not in (0, 1):
        sys.exit(f"{command} exited with {status}")
    return Cost(time.perf_counter() - start, peak / 1e6)
