"""`swim.serve`."""

import errno
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn

from swim.errors import SwimError
from swim.progress import say
from swim.task_lookup import GivenTask
from swim.web import DEFAULT_PORT
from swim.web.app import make_app
from swim.web.desk import Desk
from swim.web.limits import LIMITS, Limits

_LOOPBACK = "127.0.0.1"


def serve(*, port: int = DEFAULT_PORT, task: GivenTask | Sequence[GivenTask] = (), **options: Any) -> None:
    """Serve the page and the JSON API on this machine until interrupted. Port 0 takes a free one.

    `task` is one or more task files or `Task`s to offer beside the writer's own. `options` are the fields of
    `WriteOptions`, and hold for every request.
    """
    with suppress(KeyboardInterrupt), serving(port=port, task=task, **options) as url:
        print(url, flush=True)
        say("swim is ready. Open that address in a browser. Ctrl+C stops it.")
        while True:
            time.sleep(3600)


@contextmanager
def serving(
    *, port: int = 0, task: GivenTask | Sequence[GivenTask] = (), limits: Limits = LIMITS, **options: Any
) -> Iterator[str]:
    """The address of a warm server that runs until the block ends."""
    with _listener(port) as listener:
        desk = Desk([task] if isinstance(task, GivenTask) else task, options, limits)
        say("Loading the writer...")
        desk.warm()
        config = uvicorn.Config(
            make_app(desk),
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_config=None,
            log_level="error",
            timeout_graceful_shutdown=2,
        )
        server = uvicorn.Server(config)
        # In a thread of its own, it also runs where an event loop does already, as in a notebook.
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        finally:
            desk.jobs.close()
            server.should_exit = True
            thread.join()


def _listener(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise SwimError(f"There is no port {port}. Give one from 1 to 65535, or 0 for any free one.")
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = "is in use, perhaps by another `swim serve`" if error.errno == errno.EADDRINUSE else "may not be used"
        raise SwimError(f"Port {port} {cause}. Give another with --port, or --port 0 for any free one.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms after its headers
    return listener
