"""Errors as HTTP answers, in the shape that each protocol's clients read."""

import logging
import traceback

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


_STATUS = {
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
        return _STATUS.get(type(error), 400), str(error)
    if isinstance(error, RequestValidationError | ValidationError):
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return 422, "; ".join(faults)
    if isinstance(error, HTTPException):
        # FastAPI wraps whatever is raised while it reads a body.
        wrapped = error.__cause__
        return (
            explain(wrapped) if isinstance(wrapped, TooLarge) else (error.status_code, error.detail)
        )
    if isinstance(error, ClientDisconnect):
        return 400, "The request was cut off."
    where = "".join(traceback.format_tb(error.__traceback__))
    _log.error("Unexpected %s in:\n%s", type(error).__name__, where)
    return 500, "The server failed. Its log says where."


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
