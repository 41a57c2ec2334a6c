"""Start a Ray that speaks to this machine alone, or join one that the user names."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from swim.errors import SwimError
from swim.models.machine import usable_cores

LOCAL = "local"
_CONNECT_SECONDS = 10
_OBJECT_STORE_BYTES = 500_000_000


@contextmanager
def ray_session(address: str) -> Iterator[None]:
    """A Ray that the caller has started already serves as "auto", and is left running."""
    import ray

    with ExitStack() as stack:
        # Under `uv run`, Ray would otherwise upload the working folder and install packages for each worker.
        stack.enter_context(patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            try:
                if address not in (LOCAL, "auto"):  # Ray would wait minutes for a cluster that is not there
                    host, _, port = address.rpartition(":")
                    socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
                settings = stack.enter_context(_kept_to_this_machine()) if address == LOCAL else {}
                ray.init(address, logging_level="ERROR", log_to_driver=False, **settings)
            except (OSError, ValueError, ray.exceptions.RayError) as error:
                cause = str(error).strip().partition("\n")[0][:160]
                raise SwimError(
                    f"Cannot use Ray at '{address}' ({cause}). Give local, or a running cluster's HOST:PORT or auto."
                ) from error
        elif address != "auto":
            raise SwimError('This program has started Ray already. Give ray="auto" to use it, or shut it down first.')
        yield


@contextmanager
def _kept_to_this_machine() -> Iterator[dict[str, object]]:
    """Ray has no public switches for these, so the `ray` extra names the versions whose source they were read in."""
    with (
        # Otherwise Ray listens on the network, and finds its own address by a route to a public DNS server.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage statistics off, this process asks three clouds' metadata services.
        patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        yield {
            "include_dashboard": False,
            "num_cpus": usable_cores(),
            "num_gpus": 0,
            "resources": {"TPU": 0},  # finding one asks a metadata service too
            "object_store_memory": _OBJECT_STORE_BYTES,
        }
