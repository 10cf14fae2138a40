"""OPUS-CAT's API. It has no keys, so it has a loopback port of its own, and one memory."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from dejadit.server.admission import check_own_host
from dejadit.server.caller import Caller
from dejadit.server.protocols.fields import Fields
from dejadit.server.tagged_text import translate_texts
from dejadit.text.languages import base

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


def _translate(caller: Caller, call: _Call, texts: Sequence[str]) -> list[str]:
    return translate_texts(caller, texts, caller.choose(call.srclangcode, call.trglangcode))


@router.get("/translatejson")
@router.post("/translatepost")
def translate_json(caller: Owner, call: Call) -> dict[str, Any]:
    """The plug-ins place tags by the alignment. One unit aligned to one keeps them all."""
    (text,) = _translate(caller, call, [call.input])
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
    return _translate(caller, call, [call.input])[0]


@router.post("/preorderbatch")
def pre_order(caller: Owner, call: Call) -> None:
    """Nothing is translated ahead, since a correction in between must count."""
    caller.choose(call.srclangcode, call.trglangcode)


@router.get("/listsupportedlanguagepairs")
def list_pairs(caller: Owner) -> list[str]:
    return [f"{base(memory.source)}-{base(memory.target)}" for memory in caller.default_memories()]


@router.get("/getlanguagepairmodeltags")
def list_tags(caller: Owner) -> list[str]:
    return [memory.name for memory in caller.default_memories()]


@router.get("/checkmodelstatus", response_class=PlainTextResponse)
def model_status(caller: Owner, call: Call) -> str:
    choice = caller.choose(call.srclangcode, call.trglangcode)
    return (
        f"dejadit translates {choice.pair} with {caller.service.engines.model(choice.pair).name}."
    )
