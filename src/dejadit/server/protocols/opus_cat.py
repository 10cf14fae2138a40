"""OPUS-CAT's API. It has no keys, so it has a loopback port of its own, and one memory."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from dejadit.server.admission import check_own_host
from dejadit.server.caller import Caller, Resources
from dejadit.server.protocols import tag_words
from dejadit.server.protocols.fields import Fields
from dejadit.text.languages import base
from dejadit.translation.reuse import Query

router = APIRouter(prefix="/mtrestservice")  # Paths arrive in lower case.


class _Call(BaseModel):
    input: str = ""
    body: list[str] = []
    srclangcode: str = ""
    trglangcode: str = ""


def _caller(request: Request) -> Caller:
    check_own_host(request.headers)
    service = request.app.state.service
    return Caller.local(service, [service.settings.opus_cat], service.settings.glossaries)


def _call(fields: Fields) -> _Call:
    return _Call.model_validate({name.lower(): value for name, value in fields.items()})


Owner = Annotated[Caller, Depends(_caller)]
Call = Annotated[_Call, Depends(_call)]


def _choice(caller: Caller, call: _Call) -> Resources:
    """Trados sends two letters, so the memory says which Chinese or Portuguese is meant."""
    own = {base(tag): tag for memory in caller.default_memories() for tag in memory.store.languages}
    codes = (call.srclangcode, call.trglangcode)
    source, target = (own.get(base(c), c) if c.isalpha() else c for c in codes)
    return caller.choose(source, target)


def _translate(caller: Caller, call: _Call) -> str:
    (result,) = caller.translate([Query(tag_words.read(call.input))], _choice(caller, call))
    return tag_words.write(result.segment)


@router.get("/translatejson")
@router.post("/translatepost")
def translate_json(caller: Owner, call: Call) -> dict[str, Any]:
    """A plug-in that sends no tags places them by the alignment. This one keeps them all."""
    text = _translate(caller, call)
    return {
        "translation": text,
        "rawTranslation": text,
        "segmentedSourceSentence": ["▁" + call.input],
        "segmentedTranslation": ["▁" + text],
        "segmentedAlignmentSourceToTarget": {"0": [0]},
        "segmentedAlignmentTargetToSource": {"0": [0]},
        "alignmentString": "0-0",
    }


@router.get("/translate", response_class=PlainTextResponse)
def translate(caller: Owner, call: Call) -> str:
    return _translate(caller, call)


@router.post("/preorderbatch")
def pre_order(caller: Owner, call: Call) -> None:
    """Nothing is translated ahead, since a correction in between must count."""
    _choice(caller, call)


@router.get("/listsupportedlanguagepairs")
def list_pairs(caller: Owner) -> list[str]:
    return [f"{base(memory.source)}-{base(memory.target)}" for memory in caller.default_memories()]


@router.get("/getlanguagepairmodeltags")
def list_tags(caller: Owner) -> list[str]:
    return [memory.name for memory in caller.default_memories()]


@router.get("/checkmodelstatus")
def model_status(caller: Owner, call: Call) -> str:
    pair = _choice(caller, call).pair
    return f"dejadit translates {pair} with {caller.service.engines.route(pair)}."
