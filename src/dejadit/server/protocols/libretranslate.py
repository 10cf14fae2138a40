"""LibreTranslate's API."""

import time
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from dejadit.errors import DejaditError
from dejadit.memory.memory import to_learn_in
from dejadit.server import detection, file_job
from dejadit.server.caller import Caller, Resources, caller_of
from dejadit.server.failures import Unauthorised
from dejadit.server.protocols.codes import offered
from dejadit.server.protocols.deepl import DOCUMENT_SECONDS
from dejadit.server.protocols.fields import Fields, Upload, key_in
from dejadit.server.tagged_text import translate_texts
from dejadit.server.uploads import download
from dejadit.text.languages import base, english_name

router = APIRouter()
_WAIT_SECONDS = 600  # Its clients expect a file to be ready when they get its address.


class _Languages(BaseModel):
    source: str = "auto"
    target: str

    def choice(self, caller: Caller, sample: str = "") -> Resources:
        return caller.choose(
            None if self.source == "auto" else self.source, self.target, sample=sample
        )


class _Text(_Languages):
    q: str | list[str]
    format: Literal["text", "html"] = "text"


class _Suggestion(_Languages):
    q: str
    s: str


class _File(_Languages):
    file: Upload


class _Sample(BaseModel):
    q: str


def _caller(request: Request, fields: dict[str, Any]) -> Caller:
    return caller_of(request, key_in(fields, "api_key"))


@router.post("/translate")
def translate(request: Request, fields: Fields) -> dict[str, Any]:
    caller, given = _caller(request, fields), _Text.model_validate(fields)
    texts = [given.q] if isinstance(given.q, str) else given.q
    choice = given.choice(caller, " ".join(texts[:20]))
    lists: dict[str, list[Any]] = {
        "translatedText": translate_texts(
            caller, texts, choice, "html" if given.format == "html" else None
        )
    }
    if given.source == "auto":
        lists["detectedLanguage"] = [_detected(text, [choice.pair.source])[0] for text in texts]
    return {
        name: values[0] if isinstance(given.q, str) else values for name, values in lists.items()
    }


@router.get("/languages")
def languages(request: Request, fields: Fields) -> list[dict[str, Any]]:
    """Weblate asks without its key, and then learns only the models' pairs."""
    engines = request.app.state.service.engines
    pairs = engines.pairs
    with suppress(Unauthorised):
        pairs = _caller(request, fields).pairs()
    targets = offered(pairs, engines)
    return [
        {"code": code, "name": english_name(code), "targets": sorted(targets.get(code, ()))}
        for code in sorted(set(targets).union(*targets.values()))
    ]


def _detected(text: str, candidates: list[str]) -> list[dict[str, Any]]:
    ranked = detection.ranked(text, candidates)
    return [{"language": tag, "confidence": round(100 * share)} for tag, share in ranked[:3]]


@router.post("/detect")
def detect(request: Request, fields: Fields) -> list[dict[str, Any]]:
    """Among the server's languages."""
    known = dict.fromkeys(base(tag) for pair in _caller(request, fields).pairs() for tag in pair)
    return _detected(_Sample.model_validate(fields).q, list(known))


@router.post("/suggest")
def suggest(request: Request, fields: Fields) -> dict[str, bool]:
    caller, given = _caller(request, fields).writing(), _Suggestion.model_validate(fields)
    choice = given.choice(caller, given.q)
    if not (memory := to_learn_in(choice.memories, choice.pair)):
        raise DejaditError(f"The key has no memory for {choice.pair} to add this to.")
    caller.storing(len(given.q) + len(given.s))
    memory.add(given.q, given.s)
    return {"success": True}


@router.post("/translate_file")
def translate_file(request: Request, fields: Fields) -> dict[str, str]:
    caller, given = _caller(request, fields), _File.model_validate(fields)
    job = file_job.start(caller, *given.file, given.choice(caller), seconds=DOCUMENT_SECONDS)
    deadline = time.monotonic() + _WAIT_SECONDS
    with caller.service.admitted(caller.tenant, 0):
        while job.state in ("queued", "running") and time.monotonic() < deadline:
            time.sleep(0.1)
            job = caller.service.jobs.get(caller.tenant, job.id)
    if job.state == "failed":
        raise DejaditError(job.error)
    return {"translatedFileUrl": f"{request.base_url}download_file/{job.id}/{job.secret}"}


@router.get("/download_file/{job_id}/{secret}")
def download_file(request: Request, job_id: str, secret: str) -> Response:
    service = request.app.state.service
    job = service.jobs.by_secret(job_id, secret, "translate")
    return download(*file_job.FileJob.as_its_creator(service, job).output())
