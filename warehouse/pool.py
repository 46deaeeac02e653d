"""Run tasks on worker processes of this machine.

They are started afresh, not forked or spawned by `multiprocessing`, so a caller needs no `__main__` guard.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from multiprocessing.connection import Pipe, wait
from typing import Any

from glothouse import tasks
from glothouse.errors import GlothouseError

# The pool decides how many cores are busy, not the libraries.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "glothouse.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # what a UDF prints is no result
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is the driver's to handle
                env=_ONE_THREAD | os.environ,
            )
        self.context: tasks.Context | None = None

    def start(self, context: tasks.Context, task: tasks.Task) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` says why
            self.pipe.send((None if context is self.context else context, task))
        self.context = context

    def receive(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            status = self.process.wait()
            cause = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
            raise GlothouseError(
                f"A worker {cause}. If memory ran out, lower --jobs or --memory. The next build resumes."
            ) from None

    def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError), self.process, self.pipe:
            os.killpg(self.process.pid, signal.SIGKILL)


class LocalPool:
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._workers: list[_Worker] = []

    def run(self, context: tasks.Context, waiting: Iterable[tasks.Task]) -> Iterator[object]:
        """What the workers report, until every task is done. The first failure is raised."""
        queue, idle = deque(waiting), list(self._workers)
        busy: dict[Any, _Worker] = {}
        while queue or busy:
            while len(idle) < len(queue) and len(self._workers) < self._jobs:
                self._workers.append(_Worker())
                idle.append(self._workers[-1])
            while queue and idle:
                worker = idle.pop(0)
                worker.start(context, queue.popleft())
                busy[worker.pipe] = worker
            for pipe in wait(list(busy)):
                message = busy[pipe].receive()
                if message is None:
                    idle.insert(0, busy.pop(pipe))
                elif isinstance(message, Exception):
                    raise message
                elif isinstance(message, tasks.Finish):
                    queue.appendleft(message)
                else:
                    yield message

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
