"""Extract in a process of its own, so that no page can hang, exhaust or crash a build."""

import functools
import subprocess
import sys
import tempfile
from multiprocessing.connection import Connection, Pipe

from glothouse.ingest.events import InputError
from glothouse.ingest.extraction import extractors


class Guard:
    def __init__(self, *command: str) -> None:
        self._command = command
        self._page = tempfile.TemporaryFile()  # noqa: SIM115 - open for as long as the process
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def extract(self, page: bytes, seconds: float) -> tuple[bytes, str | None]:
        """The text, or why there is none."""
        process, pipe = self._running = self._running or self._start()
        self._page.seek(0)
        self._page.write(page)
        self._page.flush()
        try:
            pipe.send_bytes(b"%d" % len(page))
            answer = pipe.recv_bytes() if pipe.poll(seconds) else None
        except (EOFError, OSError):
            answer = extractors.FAILED
        if answer and answer.startswith(extractors.TEXT):
            return (answer[1:], None) if answer[1:].strip() else (b"", "no_text")
        self._running = None  # whatever went wrong must not reach the next page
        with process, pipe:
            process.kill()
        return b"", "extraction_failed" if answer else "extraction_timeout"

    def _start(self) -> tuple["subprocess.Popen[bytes]", Connection]:
        ours, theirs = Pipe()
        with theirs:
            shared = theirs.fileno(), self._page.fileno()
            command = [sys.executable, "-P", "-W", "ignore", *self._command, *map(str, shared)]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=shared)
        try:
            ours.recv_bytes()
        except EOFError:
            raise InputError(f"The extractor {self._command[-1]} does not start. Install glothouse again.") from None
        return process, ours


@functools.cache
def guarded(extractor: str) -> Guard:
    return Guard("-m", extractors.__name__, extractor)
