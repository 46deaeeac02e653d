"""Join a Ray cluster, or start a private one on this machine."""

import contextlib
import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from glothouse.errors import GlothouseError, one_line
from glothouse.udfs.errors import require


def private_settings(home: Path) -> dict[str, str]:
    """Variables under which Ray listens on loopback only, wants a token, and contacts no other host."""
    # Without this file in its home, Ray asks the clouds' metadata services where it is, even with reports off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


@contextlib.contextmanager
def connected(address: str | None, cores: int) -> Iterator[None]:
    """A caller that has already called `ray.init` keeps its cluster."""
    require("ray", "--executor ray", "ray")
    address = address or os.environ.get("RAY_ADDRESS")
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ray-", ignore_cleanup_errors=True)))
        with mock.patch.dict(os.environ, {} if address else private_settings(home)):
            import ray

            if not ray.is_initialized():
                own = {"num_cpus": cores, "include_dashboard": False, "object_store_memory": 100 << 20}
                try:
                    ray.init(address or "local", logging_level=logging.ERROR, **({} if address else own))
                except Exception as error:  # Ray raises many kinds
                    raise GlothouseError(
                        f"Cannot reach Ray at {address or 'this machine'}: {one_line(error)}"
                    ) from error
                stack.callback(ray.shutdown)
        yield
