"""Errors as HTTP answers, in the shape that each protocol's clients read."""

import logging
import re
import traceback
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from dejadit.errors import DejaditError, NotFound, Overloaded, TooLarge, Unavailable

_log = logging.getLogger(__name__)


class Unauthorised(DejaditError):
    pass


class Forbidden(DejaditError):
    pass


class Conflict(DejaditError):
    pass


class TimedOut(DejaditError):
    pass


# Messages are written for the command line, whose options a caller here does not have.
_OPTIONS = {
    r"(?:Give|Check) --from and --to": "Check the source and target languages",
    r" with --from and --to": " as source and target",
    r"Name it with --source-column": "Name the source column",
    r"Give plain text on standard input\.": "",
    r"`\w+ \w+` shows \w+\.": "",
    r"--(?=(?:threshold|method|model)\b)": "",
}
_STATUS = {
    TimedOut: 408,
    Unauthorised: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    Overloaded: 429,
}


def explain(error: Exception) -> tuple[int, str]:
    """What the caller may know. The log gets the rest, but never an unforeseen error's message."""
    if isinstance(error, Unavailable):
        _log.error("%s", error)
        return 503, "The server cannot reach its storage. Try again shortly."
    if isinstance(error, DejaditError):
        message = str(error)
        for option, words in _OPTIONS.items():
            message = re.sub(option, words, message)
        return _STATUS.get(type(error), 400), message.strip()
    if isinstance(error, RequestValidationError | ValidationError):
        faults = (f"{'.'.join(map(str, e['loc']))}: {_reason(e)}" for e in error.errors()[:5])
        return 422, "; ".join(faults)
    if isinstance(error, HTTPException):
        # FastAPI wraps whatever is raised while it reads a body.
        wrapped = error.__cause__
        is_ours = isinstance(wrapped, DejaditError)
        return explain(wrapped) if is_ours else (error.status_code, error.detail)  # type: ignore[arg-type]
    if isinstance(error, ClientDisconnect):
        return 400, "The request was cut off."
    where = "".join(traceback.format_tb(error.__traceback__))
    _log.error("Unexpected %s in:\n%s", type(error).__name__, where)
    return 500, "The server failed. Its log says where."


def _reason(fault: Mapping[str, Any]) -> str:
    is_pattern = fault["type"] == "string_pattern_mismatch"
    slash = "a slash or " * (is_pattern and "/" in fault["ctx"]["pattern"])
    return f"It cannot hold {slash}a null character" if is_pattern else str(fault["msg"])


def answer(path: str, error: Exception) -> JSONResponse:
    status, message = explain(error)
    message = message.encode(errors="replace").decode()
    headers = {"Retry-After": "1"} if status in (429, 503) else {}
    if path.startswith("/api/"):
        headers |= {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return JSONResponse({"error": message}, status, headers)
    status = {401: 403, 422: 400}.get(status, status)
    if path.startswith("/apertium/"):
        body = {"responseStatus": status, "responseDetails": message, "responseData": None}
        return JSONResponse(body, status if status >= 429 else 200, headers)
    field = "message" if path.startswith(("/v2/", "/v3/")) else "error"
    return JSONResponse({field: message}, status, headers)
