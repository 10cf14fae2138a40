"""Starting the server, and stopping it cleanly."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from contextlib import suppress

import anyio.to_thread
import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from dejadit import progress
from dejadit.errors import DejaditError
from dejadit.formats.entry import checked_entry
from dejadit.memory.memory import Memory
from dejadit.server.admission import is_loopback
from dejadit.server.app import main_app, opus_cat_app
from dejadit.server.caller import Caller
from dejadit.server.job_runner import JobRunner
from dejadit.server.service import Service
from dejadit.server.settings import MAX_REQUESTS, Settings
from dejadit.server.warming import Warmer
from dejadit.storage.database import home_database
from dejadit.storage.keys import Keys
from dejadit.translator import Translator

_GRACE_SECONDS = 20
_log = logging.getLogger(__name__)


def run(settings: Settings) -> None:
    if not is_loopback(settings.host) and not Keys(home_database()).exist():
        raise DejaditError(
            f"Anyone who reaches {settings.host} could read your memories. Create a key first, "
            "with `dejadit keys create`."
        )
    sockets = [_listen(settings.host, settings.port)]
    sockets += [_listen("127.0.0.1", settings.opus_cat_port)] if settings.opus_cat else []
    service = Service(settings)
    Caller.local(
        service, [*settings.memories, *filter(None, [settings.opus_cat])], settings.glossaries
    )
    _warm_up(service)
    progress.display.set(progress.silent)  # A bar would show a tenant's file names.
    applications: list[ASGIApp] = [main_app(service), opus_cat_app(service)]
    apps = {s.getsockname()[1]: app for s, app in zip(sockets, applications, strict=False)}

    async def by_port(scope: Scope, receive: Receive, send: Send) -> None:
        anyio.to_thread.current_default_thread_limiter().total_tokens = MAX_REQUESTS + 8
        await apps[scope["server"][1]](scope, receive, send)

    # No access log: some protocols put the key and the text into the address.
    config = uvicorn.Config(
        by_port,
        access_log=False,
        log_level="error",
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    for name, listener in zip(("Listening", "OPUS-CAT is"), sockets, strict=False):
        host, port = listener.getsockname()[:2]
        _log.info("%s on http://%s:%d", name, f"[{host}]" if ":" in host else host, port)
    gc.freeze()
    sys.setswitchinterval(0.0005)  # A decoding step takes the interpreter's lock dozens of times.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Uvicorn passes it on when done.
    service.jobs.release_all()
    runners: list[JobRunner | Warmer] = [
        JobRunner(service, "translate"),
        JobRunner(service, "import"),
        service.warmer,
    ]
    for runner in runners:
        service.workers.append(runner)
        runner.start()
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        uvicorn.Server(config).run(sockets)
    for runner in runners:
        runner.stop(_GRACE_SECONDS / 2)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise DejaditError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(service: Service) -> None:
    """Load the compiled loops now, and not in the first request."""
    for pair in service.engines.pairs[:1] if service.settings.models else ():
        entries = [checked_entry("Open the valve.", "Open the valve.", "")]
        memory = Memory.from_entries("start", pair, entries)
        Translator(*pair, memory=memory, model=service.engines.route(pair).models).translate(
            "Open the door."
        )
        memory.states.clear()
