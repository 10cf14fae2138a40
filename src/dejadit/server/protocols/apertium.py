"""Apertium's API, as OmegaT calls it."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from dejadit.server.caller import caller_of
from dejadit.server.protocols.fields import Fields, key_in
from dejadit.server.tagged_text import translate_texts

router = APIRouter(prefix="/apertium")


class _Text(BaseModel):
    q: str
    langpair: str = Field(pattern=r"^[^|]+\|[^|]+$")


def _success(data: object) -> dict[str, Any]:
    return {"responseStatus": 200, "responseDetails": None, "responseData": data}


@router.api_route("/translate", methods=["GET", "POST"])
def translate(request: Request, fields: Fields) -> dict[str, Any]:
    caller, given = caller_of(request, key_in(fields, "key")), _Text.model_validate(fields)
    source, target = given.langpair.split("|")
    return _success(
        {"translatedText": translate_texts(caller, [given.q], caller.choose(source, target))[0]}
    )


@router.get("/listPairs")
def list_pairs(request: Request, fields: Fields) -> dict[str, Any]:
    key, service = key_in(fields, "key"), request.app.state.service
    pairs = caller_of(request, key).pairs() if key else service.engines.pairs
    return _success([{"sourceLanguage": s, "targetLanguage": t} for s, t in pairs])
