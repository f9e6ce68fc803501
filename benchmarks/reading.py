"""Times the readers alone, on one core: python benchmarks/reading.py PATH..."""

import resource
import sys
import time
from pathlib import Path

from retrolint.readers.base import ReadOptions
from retrolint.readers.discovery import discover

for name in sys.argv[1:]:
    start = time.process_time()
    exchanges = sum(len(task().exchanges) for log in discover(Path(name), ReadOptions()) for task in log.tasks())
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    each = seconds / max(exchanges, 1) * 1e6
    print(f"{name}: {exchanges:,} exchanges, {seconds:.1f} s of CPU, {each:,.0f} µs each, peak {peak:.0f} MB")
