"""Spreads work over the cores."""

import gc
import importlib
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from itertools import chain
from typing import Any, Self, TypeVar

from retrolint.model.errors import RetrolintError

T = TypeVar("T")

# Starting workers takes about a second, so a job is first given that long without them, unless it is plainly large.
_PATIENCE_SECONDS = 1.0
_LARGE_BYTES = 8_000_000
# Each worker holds its own word lists, and one process writes the store for them all.
_MOST_BY_DEFAULT = 8
_ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Workers:
    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = jobs
        self._pool: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def expect(self, size: int) -> None:
        """Starts the workers if about `size` bytes are plainly worth it. They boot while the caller gets ready."""
        if size > _LARGE_BYTES:
            self._start()

    def run(self, calls: Iterable[Callable[[], T]], size: int = 0) -> Iterator[T]:
        """The result of each call, in order. `size` is about how many bytes they will read."""
        self.expect(size)
        calls, patient_until = iter(calls), time.monotonic() + _PATIENCE_SECONDS
        for call in calls:
            if time.monotonic() >= patient_until:
                self._start()
            if self._pool:
                yield from self._in_parallel(chain([call], calls))
                return
            yield call()

    def _start(self) -> None:
        if self._pool or self._jobs == 1:
            return
        # Unlike multiprocessing, loky starts fresh interpreters without running the caller's script again.
        import loky

        # It replaces a worker that has grown, as one does on a huge record. That needs no word to the user.
        warnings.filterwarnings("ignore", "A worker was restarted")
        _keep_freed_memory()
        self._jobs = self._jobs or min(loky.cpu_count(), _MOST_BY_DEFAULT)
        self._pool = loky.ProcessPoolExecutor(
            self._jobs, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        with _interrupts_deferred():
            self._pool.submit(int)  # the first call starts the workers

    def _in_parallel(self, calls: Iterator[Callable[[], T]]) -> Iterator[T]:
        pending: deque[Future[T]] = deque()
        try:
            for call in calls:
                pending.append(self._pool.submit(call))
                if len(pending) > 4 * (self._jobs or 1):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise RetrolintError("A worker was killed, perhaps for lack of memory. Try --jobs 1.") from error


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Processes started within the block inherit that, so Ctrl-C cannot make them print a traceback as they boot."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(1_000_000)  # a batch makes many objects and hardly a cycle
    _keep_freed_memory()
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    importlib.import_module("retrolint.auditing.tasks")  # now, while the first task is still being prepared


def _keep_freed_memory() -> None:
    """Spares each batch the page faults of getting its memory from the system anew.

    glibc keeps twice as much as the largest block that it has seen freed, up to 32 MiB: see mallopt(3).
    """
    bytes(32_000_000)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
