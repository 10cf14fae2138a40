"""The JSON that the API takes and gives."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from dejadit.memory.unit import Match, Unit
from dejadit.options import Formality, MethodName
from dejadit.result import Origin
from dejadit.text.terms import TermKind

# PostgreSQL cannot hold a NUL, and no memory takes one.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Name = Annotated[
    str, Field(min_length=1, max_length=200, pattern=r"^[^\x00/]*$", examples=["acme"])
]
NameInPath = Annotated[str, Path(examples=["acme"])]
Number = Annotated[int, Path(ge=1, lt=2**31)]
Language = Annotated[str, Field(min_length=1, max_length=60, examples=["en", "de"])]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Selection(Strict):
    """What is left out comes from the key, and the languages from its memory."""

    source: Annotated[Language, Field(examples=["en"])] | None = None
    target: Annotated[Language, Field(examples=["de"])] | None = None
    memories: Annotated[list[Name], Field(max_length=20)] | None = None
    glossaries: Annotated[list[Name], Field(max_length=20)] | None = None
    method: MethodName = "auto"
    formality: Formality = "auto"
    threshold: Annotated[float, Field(ge=0, le=1)] | None = None


class TextRequest(Selection):
    text: str | list[str]
    context: str = ""


class Translation(BaseModel):
    source: str
    target: str
    origin: Origin
    confidence: float
    matches: list[Match]
    warnings: list[str]


class Translations(BaseModel):
    source: str
    target: str
    translations: list[Translation]


class NewCollection(Strict):
    name: Name
    source: Language
    target: Annotated[Language, Field(examples=["de"])]


class NewUnit(Strict):
    source: Text
    target: Text
    context: Annotated[Text, Field(max_length=10_000)] = ""


class UnitChange(Strict):
    source: Text | None = None
    target: Text | None = None
    context: Annotated[Text, Field(max_length=10_000)] | None = None


class StoredUnit(BaseModel):
    id: int
    source: str
    target: str
    context: str
    changed: datetime

    @classmethod
    def of(cls, unit: Unit) -> "StoredUnit":
        texts = {"source": unit.source.text, "target": unit.target.text, "context": unit.context}
        return cls(id=unit.id, changed=unit.changed, **texts)


class UnitId(BaseModel):
    id: int


class NewTerm(Strict):
    source: Annotated[Text, Field(max_length=500)]
    target: Annotated[Text, Field(max_length=500)] = ""
    kind: TermKind = "required"


class JobStatus(BaseModel):
    id: str
    kind: str
    name: str
    state: Literal["waiting", "queued", "running", "done", "failed"]
    created: datetime
    source: str | None
    target: str | None
    segments: int
    translated: int
    confirmed: int
    revision: int
    outcome: dict[str, Any] | None = Field(description="An import's counts, or the error.")


Part = Annotated[str | int, Field(description="Text, or a tag by its place in `tags`.")]


class Tag(BaseModel):
    label: str
    markup: str


class JobSegment(BaseModel):
    number: int
    state: Literal["machine", "kept", "locked", "edited", "confirmed"]
    due: bool
    context: str
    note: str = Field(description="The file's note for translators.")
    limit: int | None = Field(description="The most characters that the file allows.")
    source: list[Part]
    target: list[Part]
    tags: list[Tag]
    first: list[Part] | None = Field(description="The target before a person's first edit.")
    plural: int | None = Field(description="A number that this plural form serves.")
    version: int = Field(0, description="How often a person has saved it.")
    is_draft: bool = Field(False, description="Whether the file marks it as unfinished.")
    origin: Origin | None = None
    confidence: float | None = None
    warnings: list[str] = []
    taken: list[str] = Field([], description="Words that the target shares with its matches.")


class Changes(BaseModel):
    job: JobStatus
    segments: list[JobSegment]
    memories: list[str]
    glossaries: list[str]


class SegmentChange(Strict):
    target: list[Part]
    confirm: bool = False
    version: int | None = Field(None, description="The one that was edited. 409 if it is stale.")


class ShownMatch(BaseModel):
    id: int
    memory: str
    source: str
    score: float
    target: str
    used: bool = Field(description="Whether it shaped the translation.")
    difference: list[tuple[Literal["same", "match", "input"], str]]
