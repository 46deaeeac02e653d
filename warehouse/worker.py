"""A worker process: `python -m glothouse.worker SOCKET`. It lives as long as its standard input is open."""

import gc
import os
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection

from glothouse import engine
from glothouse.errors import GlothouseError, explained


def _die_with_driver() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    threading.Thread(target=_die_with_driver, daemon=True).start()
    gc.set_threshold(100_000)  # imports and readers make many objects and few cycles
    engine.skip_pandas()
    from glothouse import work
    from glothouse.session import Session

    driver, session = Connection(int(sys.argv[1])), None
    while True:
        context, task = driver.recv()
        try:
            with explained():
                session = session or Session(context, driver.send)
                session.context = context or session.context
                work.run(task, session)
            driver.send(None)
        except GlothouseError as error:
            driver.send(error)
        except Exception:
            driver.send(RuntimeError(f"A worker failed:\n{traceback.format_exc()}"))


if __name__ == "__main__":
    try:
        main()
    except (EOFError, ConnectionError):
        os._exit(1)  # the driver is gone
