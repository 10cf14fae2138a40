"""What every request passes first: who may send it from a browser, its size, and the load."""

import ipaddress
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dejadit.errors import Overloaded, TooLarge
from dejadit.server.failures import Forbidden, answer
from dejadit.server.metrics import Metrics
from dejadit.server.settings import MAX_BODY_BYTES, MAX_REQUESTS

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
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
    def __init__(
        self, app: ASGIApp, metrics: Metrics, upload_limit: Callable[[str, Headers], int]
    ) -> None:
        self._app, self._metrics, self._upload_limit = app, metrics, upload_limit
        self._under_way = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        self._under_way += 1
        try:
            await self._app(scope, await self._admit(scope, receive), sending)
        except Exception as error:
            if not status:
                await answer(scope["path"], error)(scope, receive, sending)
        finally:
            self._under_way -= 1
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.observe(route, status, time.perf_counter() - started)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers, path = Headers(scope=scope), scope["path"]
        if _is_from_another_site(headers) and (scope["method"], path) != ("GET", "/"):
            raise Forbidden("Other web pages may not use this server.")
        if self._under_way > MAX_REQUESTS and path not in _ALWAYS_ANSWERED:
            raise Overloaded("The server is busy. Try again shortly.")
        limit, received = MAX_BODY_BYTES, 0

        async def check(size: int) -> None:
            nonlocal limit
            if size > limit:
                limit = await run_in_threadpool(self._upload_limit, path, headers)
            if size > limit:
                raise TooLarge(f"The request is over the limit of {limit // 10**6} MB.")

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            await check(received)
            return message

        await check(int(headers.get("content-length", 0)))
        return counting
