"""Worker processes on this machine.

They are started afresh, not forked or spawned by `multiprocessing`, so a caller needs no `__main__` guard.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from typing import Any

from glothouse.core import tasks
from glothouse.execution.executors.memory import SECONDS_BETWEEN_LOOKS, Watch, workers_within
from glothouse.execution.executors.pool import Pool, WorkerLost

# The pool decides how many cores are busy, not the libraries.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
# glibc would hand each batch's memory back, and fault it in again for the next.
_KEEP_MEMORY = f"glibc.malloc.mmap_threshold={32 << 20}:glibc.malloc.trim_threshold={256 << 20}"
# Planning a query is bound by small allocations, which these keep at hand.
_MALLOC = {"GLIBC_TUNABLES": f"{_KEEP_MEMORY}:glibc.malloc.tcache_count=2000:glibc.malloc.mxfast=0"}
# The allocators of DuckDB and Arrow would still hold the copies of a huge text when the next model makes its own.
_FREE_HUGE = {"DUCKDB_JE_MALLOC_CONF": f"oversize_threshold:{32 << 20}", "ARROW_DEFAULT_MEMORY_POOL": "system"}
# Numba raises errors by the hundred while it compiles, and would colour each.
_PLAIN_ERRORS = {"NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING": "1"}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Process:
    is_ready = has_begun = True

    def __init__(self, number: int, environment: Mapping[str, str], folder: Path | None = None) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "glothouse.execution.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # what a UDF prints is no result
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is the driver's to handle
                env={
                    **_ONE_THREAD,
                    **_MALLOC,
                    **_PLAIN_ERRORS,
                    **_FREE_HUGE,
                    **environment,
                    "GLOTHOUSE_WORKER": str(number),
                },
                cwd=folder,
            )
        self.pid = self._process.pid
        self._context: tasks.Context | None = None

    def takes(self, task: tasks.Task) -> bool:
        return True

    def start(self, context: tasks.Context, task: tasks.Task) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` says why
            self.pipe.send((None if context is self._context else context, task))
        self._context = context

    def receive(self) -> list[Any]:
        try:
            return [self.pipe.recv()]
        except (EOFError, OSError):
            status = self._process.wait()
            cause = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
            raise WorkerLost(
                f"A worker {cause}. If memory ran out, lower --jobs or --memory. The next build resumes."
            ) from None

    def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError), self._process, self.pipe:
            os.killpg(self._process.pid, signal.SIGKILL)


class LocalPool(Pool[Process]):
    def __init__(self, jobs: int | None, memory: int | None) -> None:
        jobs = workers_within(memory, jobs or usable_cores())
        super().__init__(jobs, memory or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4, jobs)
        self._watch = Watch(memory) if memory else None

    def hire_ahead(self) -> None:
        while self.jobs > 1 and len(self._workers) < 2:  # any build has two tasks
            self._workers.append(self._hire())

    def _hire(self, context: tasks.Context | None = None) -> Process:
        return Process(len(self._workers), os.environ)

    def _wait(self, workers: Sequence[Process]) -> list[Process]:
        while True:
            if self._watch:
                self._watch.check(worker.pid for worker in self._workers)
            if ready := wait([worker.pipe for worker in workers], SECONDS_BETWEEN_LOOKS if self._watch else None):
                return [worker for worker in workers if worker.pipe in ready]
