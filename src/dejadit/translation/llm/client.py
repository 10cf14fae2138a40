"""Chat completions, as Ollama, llama.cpp and vLLM serve them."""

import functools
import json
import os
import threading
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

import httpx2

from dejadit import cancelling
from dejadit.errors import DejaditError, Unavailable

AT_ONCE = 4  # Requests from one process. llama.cpp has as many slots, and the others queue.
SECONDS = 120  # For one answer. The first may have to load the model.
PAUSES = (0.5, 2, 6)  # Before each further try, unless the server names its own.
_LONGEST_PAUSE, _REST_SECONDS, _MOST_BYTES = 30, 30, 1_000_000
_PASSING = {408, 409, 425, 429, 500, 502, 503, 504}
_MISCONFIGURED = {401: "key", 403: "key", 404: "name and address", 405: "address"}


class Turn(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Answer(NamedTuple):
    text: str
    is_cut_off: bool


class NoAnswer(Exception):
    """Its message is a clause that can be shown. It never holds the server's own words."""

    def __init__(self, cause: str, may_pass: bool = False, pause: float | None = None) -> None:
        super().__init__(cause)
        self.may_pass, self.pause = may_pass, pause


class Chat:
    """Text goes to this address alone: it follows no redirect, and uses no proxy."""

    def __init__(self, url: str) -> None:
        root = url.rstrip("/").removesuffix("/chat/completions")
        self._url = f"{root}{'/v1' * (httpx2.URL(root).path == '/')}/chat/completions"
        self._http = httpx2.Client(trust_env=False, follow_redirects=False)
        self._places = threading.Semaphore(AT_ONCE)
        self._down: tuple[float, str] = (0, "")  # Until when, and why.

    @classmethod
    @functools.cache
    def at(cls, url: str) -> "Chat":
        return cls(url)

    def ask(self, model: str, turns: Sequence[Turn], most_tokens: int) -> Answer:
        """A server that stays down is left alone for a while, so that a long job goes on."""
        body = {"model": model, "messages": turns, "temperature": 0, "max_tokens": most_tokens}
        pauses = iter(PAUSES)
        while True:
            try:
                with self._places:
                    cancelling.check()
                    if time.monotonic() < self._down[0]:
                        raise NoAnswer(self._down[1])
                    return self._post(body)
            except NoAnswer as error:
                if not error.may_pass:
                    raise
                if (pause := next(pauses, None)) is None:
                    self._down = (time.monotonic() + _REST_SECONDS, str(error))
                    raise
                time.sleep(pause if error.pause is None else min(error.pause, _LONGEST_PAUSE))

    def _post(self, body: dict[str, object]) -> Answer:
        deadline, content = time.monotonic() + SECONDS, b""
        timeout = httpx2.Timeout(SECONDS, connect=5)
        try:
            with self._http.stream(
                "POST", self._url, json=body, headers=_headers(), timeout=timeout
            ) as reply:
                self._check(reply, str(body["model"]))
                for chunk in reply.iter_bytes():
                    content += chunk
                    if len(content) > _MOST_BYTES or time.monotonic() > deadline:
                        raise NoAnswer("its answer did not end")
        except httpx2.ReadTimeout:  # It is at work, and a second request would only queue.
            self._down = (time.monotonic() + _REST_SECONDS, "it took too long")
            raise NoAnswer(self._down[1]) from None
        except httpx2.HTTPError as error:
            raise NoAnswer(f"its server was not reached ({type(error).__name__})", True) from None
        return _answer(content)

    def _check(self, reply: httpx2.Response, model: str) -> None:
        status, wait = reply.status_code, reply.headers.get("retry-after", "")
        if status in _MISCONFIGURED or reply.is_redirect:
            what = _MISCONFIGURED.get(status, "address").replace("key", "key in DEJADIT_LLM_KEY")
            raise Unavailable(
                f"{self._url} answers HTTP {status} for the language model {model}. "
                f"Check its {what}."
            )
        if status != 200:
            pause = int(wait) if wait.isdecimal() and len(wait) < 10 else None
            raise NoAnswer(f"its server answered HTTP {status}", status in _PASSING, pause)


def _headers() -> dict[str, str]:
    key = os.environ.get("DEJADIT_LLM_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise DejaditError("DEJADIT_LLM_KEY holds a character that no key has.")
    return {"Authorization": f"Bearer {key}"} if key else {}


def _answer(content: bytes) -> Answer:
    try:
        choice = json.loads(content)["choices"][0]
        text = choice["message"]["content"] or ""
        return Answer(text.encode().decode(), choice.get("finish_reason") == "length")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NoAnswer("its server sent no chat completion") from None
