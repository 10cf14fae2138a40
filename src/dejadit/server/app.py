"""The web application: all routes, behind the guard."""

import importlib.metadata
import re
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import prometheus_client as prometheus
import sqlalchemy as sa
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from dejadit.errors import Unavailable
from dejadit.server.admission import Guard
from dejadit.server.api import checks, glossaries, jobs, memories, segments, translate
from dejadit.server.caller import Caller
from dejadit.server.failures import answer
from dejadit.server.protocols import (
    apertium,
    deepl,
    deepl_glossaries,
    deepl_memories,
    libretranslate,
    opus_cat,
)
from dejadit.server.service import Service
from dejadit.server.settings import MAX_BODY_BYTES

_WORKBENCH = Path(__file__).with_name("workbench")
_UPLOADS = re.compile(r"/api/jobs(?:/check)?|/api/\w+/[^/]+/import|/v2/document")
_pages = APIRouter(include_in_schema=False)


@_pages.get("/")
def workbench() -> FileResponse:
    return FileResponse(_WORKBENCH / "index.html")


@_pages.get("/docs")
def reference(request: Request) -> HTMLResponse:
    """FastAPI's own page would load its scripts from another site."""
    template = jinja2.Template(
        Path(__file__).with_name("reference.html").read_text(), autoescape=True
    )
    return HTMLResponse(template.render(api=request.app.openapi()))


@_pages.get("/health")
def health(request: Request) -> dict[str, str]:
    service = request.app.state.service
    service.database.rows(sa.select(1))
    if not all(worker.is_alive() for worker in service.workers):
        raise Unavailable("A thread that works on jobs has ended.")
    return {"status": "ready"}


@_pages.get("/metrics")
async def metrics(request: Request) -> Response:
    registry = request.app.state.service.metrics.registry
    return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)


def _upload_limit(service: Service, path: str, headers: Headers) -> int:
    """Only a caller with a key may make the server store a large body."""
    if _UPLOADS.fullmatch(path):
        Caller.of(service, headers)
    elif not path.startswith("/v3/translation_memories/files/"):
        return MAX_BODY_BYTES
    return service.settings.upload_mb * 10**6


def _new_app(service: Service, **about: Any) -> FastAPI:
    async def refuse(request: Request, error: Exception) -> Response:
        return answer(request.scope["path"], error)

    about["generate_unique_id_function"] = lambda route: route.name
    app = FastAPI(docs_url=None, redoc_url=None, redirect_slashes=False, **about)
    app.state.service = service
    app.add_middleware(Guard, metrics=service.metrics, upload_limit=partial(_upload_limit, service))
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
    return app


def main_app(service: Service) -> FastAPI:
    app = _new_app(service, title="dejadit", version=importlib.metadata.version("dejadit"))
    for native in (translate, memories, glossaries, checks, jobs, segments):
        app.include_router(native.router, prefix="/api")
    for foreign in (deepl, libretranslate, apertium, deepl_glossaries, deepl_memories):
        app.include_router(foreign.router, include_in_schema=False)
    app.include_router(_pages)
    app.mount("/workbench", StaticFiles(directory=_WORKBENCH))
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"key": []}]
    error = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
    schema["components"]["schemas"]["HTTPValidationError"] = error
    del schema["components"]["schemas"]["ValidationError"]
    return app


def opus_cat_app(service: Service) -> ASGIApp:
    app = _new_app(service, openapi_url=None)
    app.include_router(opus_cat.router)

    async def in_any_case(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": scope["path"].lower()}, receive, send)

    return in_any_case
