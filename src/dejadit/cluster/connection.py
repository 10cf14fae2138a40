"""Joining a Ray cluster, or starting a private one. Call it before anything imports Ray."""

import logging
import os
import socket
from typing import Any
from urllib.parse import urlsplit

from dejadit.decoding.workers import core_count
from dejadit.errors import DejaditError

# Ray reads its settings on import. By default it reports usage, and listens on the network.
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}


def connect(address: str) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    settings: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == "local":
        os.environ.update(_PRIVATE)
        settings |= {"num_cpus": core_count(), "include_dashboard": False}
    import ray.data

    try:
        if address not in ("local", "auto"):  # Ray itself would keep trying for many minutes.
            where = urlsplit(f"//{address}")
            socket.create_connection((where.hostname, where.port or 0), 10).close()
        ray.init(address, **settings)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        cause = str(error).partition("\n")[0]
        raise DejaditError(
            f"Cannot reach Ray at {address}: {cause}. Give HOST:PORT, auto or local."
        ) from error
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
