"""Time a command in a fresh process, on chosen cores."""

import contextlib
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("GLOTHOUSE_DATA", ROOT.parent / "shared/data"))
WORK = ROOT / ".cache/bench"
DATATROVE = ROOT / ".cache/datatrove/bin/python"
COMPACT_MODEL = ROOT / ".cache/lid.176.ftz"


class Run(NamedTuple):
    seconds: float
    peak_mb: float  # of its largest process, mapped files included
    output: str
    total_mb: float  # of all its processes at once, each shared page counted once; sampled
    driver_mb: float
    cpu_seconds: float  # of all its processes


def _sample_memory(pid: int, is_done: threading.Event, samples: list[tuple[float, float]]) -> None:
    while not is_done.wait(1):
        with contextlib.suppress(OSError, IndexError):  # one has just ended
            children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            texts = [Path(f"/proc/{one}/smaps_rollup").read_text() for one in (pid, *children)]
            sizes = [int(text.partition("\nPss:")[2].split()[0]) * 1024 / 1e6 for text in texts]
            samples.append((sum(sizes), sizes[0]))


def run(command: Sequence[object], cores: int = 1, samples_memory: bool = False) -> Run:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=ROOT, stdout=output, stderr=errors,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )  # fmt: skip
        is_done, samples = threading.Event(), [(0.0, 0.0)]
        if samples_memory:  # it slows the processes a little
            threading.Thread(target=_sample_memory, args=(process.pid, is_done, samples)).start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        is_done.set()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        total_mb, driver_mb = map(max, zip(*samples, strict=True))
        peak_mb = usage.ru_maxrss * 1024 / 1e6
        return Run(seconds, peak_mb, output.read(), total_mb, driver_mb, usage.ru_utime + usage.ru_stime)


def glothouse(*arguments: object, cores: int = 1, samples_memory: bool = False) -> Run:
    return run([sys.executable, "-m", "glothouse", *arguments], cores, samples_memory)


def as_installed(*arguments: object, cores: int = 1, samples_memory: bool = False) -> Run:
    return python_as_installed("-m", "glothouse", *arguments, cores=cores, samples_memory=samples_memory)


def python_as_installed(*arguments: object, cores: int = 1, samples_memory: bool = False) -> Run:
    """With tokenizers 1.0, as in a plain install."""
    path = os.pathsep.join(filter(None, [str(ROOT / ".cache/tokenizers"), os.environ.get("PYTHONPATH")]))
    return run(["env", f"PYTHONPATH={path}", sys.executable, *arguments], cores, samples_memory)


def timed_inside(module: str, *arguments: object, python: object = sys.executable) -> float:
    """The seconds that a module prints: its work alone, without start-up and loading."""
    return float(run([python, "-m", f"benchmarks.{module}", *arguments]).output.split()[-1])


def datatrove(name: str, *arguments: object) -> float:
    return timed_inside("datatrove_peer", name, *arguments, python=DATATROVE)


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def show(what: str, figure: str, is_met: bool | None = None, target: str = "") -> None:
    verdict = "" if is_met is None else f"{'met' if is_met else 'MISSED'}: {target}"
    print(f"{what:<58}{figure:>26}   {verdict}".rstrip(), flush=True)


def heading(title: str) -> None:
    machine = f"{platform.machine()}, {len(os.sched_getaffinity(0))} cores, Python {platform.python_version()}"
    print(f"\n{title} ({machine})", flush=True)
