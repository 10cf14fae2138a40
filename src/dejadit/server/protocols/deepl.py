"""DeepL's API: text, documents and languages."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from dejadit.errors import DejaditError
from dejadit.server import file_job, segment_rows
from dejadit.server.caller import Caller, Resources, caller_of
from dejadit.server.protocols.codes import offered
from dejadit.server.protocols.deepl_glossaries import dictionary_for
from dejadit.server.protocols.fields import Fields, Names, Texts, Upload, key_in
from dejadit.server.tagged_text import translate_texts
from dejadit.server.uploads import download
from dejadit.text.address import has_forms
from dejadit.text.languages import base, english_name

router = APIRouter()
DOCUMENT_SECONDS = 86_400
_STATES = {"queued": "queued", "running": "translating", "done": "done", "failed": "error"}
_FORMALITIES = {"default": "auto", "more": "formal", "less": "informal"}
_FORMALITIES |= {"prefer_more": "formal", "prefer_less": "informal"}
_UNLIMITED = 10**12


def _caller(request: Request, fields: Fields) -> Caller:
    return caller_of(request, key_in(fields, "auth_key"))


Client = Annotated[Caller, Depends(_caller)]


class _Selection(BaseModel):
    """Fields that have no meaning here, such as `context`, are accepted and change nothing."""

    target_lang: str = Field(min_length=1)
    source_lang: str | None = None
    formality: str | None = None
    glossary_id: str | None = None
    glossary_ids: Names = []
    translation_memory_id: str | None = None
    translation_memory_threshold: Annotated[int, Field(ge=0, le=100)] | None = None

    def choice(self, caller: Caller, sample: str = "") -> Resources:
        memories = [caller.memory(uid, "uid")] if (uid := self.translation_memory_id) else None
        threshold = self.translation_memory_threshold and self.translation_memory_threshold / 100
        if (formality := _FORMALITIES.get((self.formality or "default").lower())) is None:
            raise DejaditError(f"The formality must be one of {', '.join(_FORMALITIES)}.")
        choice = caller.choose(
            self.source_lang,
            self.target_lang,
            memories,
            None,
            sample,
            threshold=threshold,
            formality=formality,
        )
        ids = filter(None, [self.glossary_id, *self.glossary_ids])
        named = [dictionary_for(caller, number, choice.pair) for number in ids]
        return Resources(choice.pair, choice.memories, [*named, *choice.glossaries], choice.options)


class _TextRequest(_Selection):
    text: Texts
    tag_handling: Literal["xml", "html", ""] | None = None
    ignore_tags: Names = []


class _DocumentRequest(_Selection):
    file: Upload
    filename: str | None = None
    output_format: str | None = None


@router.post("/v2/translate")
def translate(request: Request, fields: Fields) -> dict[str, Any]:
    caller, given = _caller(request, fields), _TextRequest.model_validate(fields)
    choice = given.choice(caller, " ".join(given.text[:20]))
    targets = translate_texts(caller, given.text, choice, given.tag_handling, given.ignore_tags)
    language = base(choice.pair.source).upper()
    return {
        "translations": [
            {"text": target, "detected_source_language": language, "billed_characters": len(text)}
            for text, target in zip(given.text, targets, strict=True)
        ]
    }


def _codes(caller: Caller) -> tuple[list[str], list[str]]:
    """Without a plain PT among the targets, for which Weblate then asks as PT-PT."""
    pairs = offered(caller.pairs(), caller.service.engines)
    targets = set().union(*pairs.values()) - {"pt"}
    return sorted(map(str.upper, pairs)), sorted(map(str.upper, targets))


@router.api_route("/v2/languages", methods=["GET", "POST"])
def languages(caller: Client, fields: Fields) -> list[dict[str, Any]]:
    codes = _codes(caller)[fields.get("type") == "target"]
    return [
        {"language": c, "name": english_name(c), "supports_formality": has_forms(c)} for c in codes
    ]


@router.get("/v3/languages")
def languages_by_resource(caller: Client, resource: str = "translate_text") -> list[dict[str, Any]]:
    sources, targets = _codes(caller)
    served = resource in ("translate_text", "translate_document", "glossary", "translation_memory")
    features = {name: {"status": "stable"} for name in ("glossary", "tag_handling")}
    return [
        {"lang": code.lower(), "name": english_name(code), "status": "stable"}
        | {"features": features | ({"formality": {"status": "stable"}} if has_forms(code) else {})}
        | {"usable_as_source": code in sources, "usable_as_target": code in targets}
        for code in (sorted({*sources, *targets}) if served else ())
    ]


@router.get("/v2/glossary-language-pairs")
def glossary_pairs(caller: Client) -> dict[str, Any]:
    pairs = dict.fromkeys(tuple(map(base, pair)) for pair in caller.pairs())
    return {"supported_languages": [{"source_lang": s, "target_lang": t} for s, t in pairs]}


@router.api_route("/v2/usage", methods=["GET", "POST"])
def usage(caller: Client) -> dict[str, int]:
    """There is no quota, so nothing counts against one."""
    return {"character_count": 0, "character_limit": _UNLIMITED}


@router.post("/v2/document")
def upload_document(caller: Client, fields: Fields) -> dict[str, str]:
    given = _DocumentRequest.model_validate(fields)
    name, content = given.filename or given.file[0] or "", given.file[1]
    if given.output_format and not name.lower().endswith("." + given.output_format.lower()):
        raise DejaditError("A document comes back in its own format. Leave output_format out.")
    job = file_job.start(caller, name, content, given.choice(caller), seconds=DOCUMENT_SECONDS)
    return {"document_id": job.id, "document_key": job.secret}


def _document(caller: Caller, job_id: str, fields: dict[str, Any]) -> file_job.FileJob:
    caller.service.jobs.by_secret(job_id, str(fields.get("document_key")), "translate")
    return file_job.FileJob(caller, caller.service.jobs.get(caller.tenant, job_id))


@router.post("/v2/document/{job_id}")
def document_status(caller: Client, job_id: str, fields: Fields) -> dict[str, Any]:
    job = _document(caller, job_id, fields).job
    status: dict[str, Any] = {"document_id": job.id, "status": _STATES[job.state]}
    if job.state == "done":
        rows = caller.service.jobs.segments(job.id)
        status["billed_characters"] = sum(len(segment_rows.query_of(r).segment.text) for r in rows)
    return status | ({"error_message": job.error} if job.state == "failed" else {})


@router.post("/v2/document/{job_id}/result")
def document_result(caller: Client, job_id: str, fields: Fields) -> Response:
    return download(*_document(caller, job_id, fields).output())
