"""What every request passes first: who may send it from a browser, its size, and the load."""

import asyncio
import ipaddress
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dejadit import cancelling
from dejadit.errors import Overloaded, TooLarge
from dejadit.server.failures import Forbidden, TimedOut, answer
from dejadit.server.metrics import Metrics
from dejadit.server.settings import (
    BODY_SECONDS,
    MAX_BODY_BYTES,
    MAX_KEY_REQUESTS,
    MAX_REQUESTS,
    MAX_WAITING_BYTES,
)

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_SMALL_BYTES = 100_000
_ALWAYS_ANSWERED = ("/health", "/metrics")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def check_own_host(headers: Headers) -> None:
    """Where no key is asked for. Another site can point its own name at this machine."""
    with suppress(ValueError):
        if is_loopback(urlsplit("//" + headers.get("host", "")).hostname or ""):
            return
    raise Forbidden("Without keys, the server answers only as localhost or 127.0.0.1.")


def _is_from_another_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


class Guard:
    """A request takes one of the server's places only while it is being worked on.

    So a client that is slow to send or to read keeps nobody waiting.
    """

    def __init__(
        self, app: ASGIApp, metrics: Metrics, upload_limit: Callable[[str, Headers], int]
    ) -> None:
        self._app, self._metrics, self.upload_limit = app, metrics, upload_limit
        self.working: Counter[str] = Counter()  # By key.
        self.waiting_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, visit = time.perf_counter(), 0, _Visit(self, scope, receive)

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
                visit.leave()
            await send(message)

        try:
            await visit.admit()
            await self._app(scope, visit.receive, sending)
        except Exception as error:
            if not status:
                await answer(scope["path"], error)(scope, receive, sending)
        finally:
            visit.leave()
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.observe(route, status, time.perf_counter() - started)


class _Visit:
    def __init__(self, guard: Guard, scope: Scope, receive: Receive) -> None:
        self._guard, self._scope, self._receive = guard, scope, receive
        self._headers, self._path = Headers(scope=scope), scope["path"]
        self._key = self._headers.get("authorization", "")
        self._limit, self._held, self._is_working = MAX_BODY_BYTES, 0, False
        self._received = scope.setdefault("state", {})["received"] = [0]
        self._watcher: asyncio.Task[None] | None = None
        cancelling.signal.set(hung_up := threading.Event())
        self._hung_up = hung_up

    async def admit(self) -> None:
        if _is_from_another_site(self._headers) and (self._scope["method"], self._path) != (
            "GET",
            "/",
        ):
            raise Forbidden("Other web pages may not use this server.")
        size = int(self._headers.get("content-length", 0))
        await self._check(size)
        if not (size or "transfer-encoding" in self._headers):
            self._enter()

    async def receive(self) -> Message:
        try:
            message = await asyncio.wait_for(
                self._receive(), None if self._is_working else BODY_SECONDS
            )
        except TimeoutError:
            raise TimedOut(f"The request's body paused for over {BODY_SECONDS} seconds.") from None
        self._received[0] += (size := len(message.get("body", b"")))
        await self._check(self._received[0])
        if message.get("more_body"):
            self._hold(size)
        elif message["type"] == "http.request" and not self._is_working:
            self._enter()
            self._watcher = asyncio.create_task(self._watch())
        return message

    def leave(self) -> None:
        self._guard.waiting_bytes -= self._held
        if self._is_working:
            self._guard.working -= Counter([self._key])
        if self._watcher:
            self._watcher.cancel()
        self._held, self._is_working = 0, False

    def _enter(self) -> None:
        working = self._guard.working
        is_greedy = self._key and working[self._key] >= MAX_KEY_REQUESTS
        is_full = is_greedy or working.total() >= MAX_REQUESTS
        if is_full and self._path not in _ALWAYS_ANSWERED:
            raise Overloaded("The server is busy. Try again shortly.")
        working[self._key] += 1
        self._is_working = True

    def _hold(self, size: int) -> None:
        """An upload whose key has been checked goes to disk, and any other body stays in memory."""
        if self._limit == MAX_BODY_BYTES:
            self._held += size
            self._guard.waiting_bytes += size
            if self._guard.waiting_bytes > MAX_WAITING_BYTES and self._held > _SMALL_BYTES:
                raise Overloaded("The server is busy. Try again shortly.")

    async def _check(self, size: int) -> None:
        is_pressed = self._held and self._guard.waiting_bytes > MAX_WAITING_BYTES // 2
        if size > self._limit or (is_pressed and self._limit == MAX_BODY_BYTES):
            self._limit = await run_in_threadpool(
                self._guard.upload_limit, self._path, self._headers
            )
        if size > self._limit:
            raise TooLarge(f"The request is over the limit of {self._limit // 10**6} MB.")

    async def _watch(self) -> None:
        if (await self._receive())["type"] == "http.disconnect":
            self._hung_up.set()
