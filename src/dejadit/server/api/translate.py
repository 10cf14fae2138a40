"""Translating text."""

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from dejadit.server.api.shapes import Selection, TextRequest, Translations
from dejadit.server.caller import Caller, Reader, Resources, caller_of
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment
from dejadit.translation.reuse import Query

router = APIRouter(tags=["Translation"])


def chosen(caller: Caller, given: Selection, sample: str = "") -> Resources:
    memories = None if given.memories is None else list(map(caller.memory, given.memories))
    glossaries = None if given.glossaries is None else list(map(caller.glossary, given.glossaries))
    options = {"method": given.method, "threshold": given.threshold, "formality": given.formality}
    return caller.choose(given.source, given.target, memories, glossaries, sample, **options)


@router.post("/translate", response_model=Translations)
async def translate(request: Request, body: TextRequest) -> object:
    """Translate one text or a list of them."""
    return await run_in_threadpool(_translate, request, body)


def _translate(request: Request, body: TextRequest) -> dict[str, object]:
    """Key, translation and all in one visit to a thread, since each visit costs time."""
    caller, texts = caller_of(request), [body.text] if isinstance(body.text, str) else body.text
    choice = chosen(caller, body, " ".join(texts[:20]))
    results = caller.translate([Query(Segment(text), body.context) for text in texts], choice)
    return {**choice.pair._asdict(), "translations": list(map(vars, results))}


@router.get("/languages")
def languages(caller: Reader) -> list[dict[str, str]]:
    """The pairs of the caller's memories, and those that the server's models name."""
    return list(map(Languages._asdict, caller.pairs()))


@router.get("/me")
def me(caller: Reader) -> dict[str, str | bool]:
    """Whose key this is, and whether it is read-only."""
    return {"tenant": caller.tenant, "read_only": caller.grant.read_only}
