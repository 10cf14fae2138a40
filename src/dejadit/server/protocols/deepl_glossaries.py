"""DeepL's glossaries. One is a group of ours, named "ID SOURCE-TARGET", one for each dictionary."""

import csv
import io
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from dejadit.errors import DejaditError, NotFound
from dejadit.formats.glossaries import checked_term
from dejadit.memory.glossary import Glossary
from dejadit.memory.opening import serves
from dejadit.server.api.shapes import Text
from dejadit.server.caller import Caller, Reader, Writer
from dejadit.server.protocols.fields import Fields
from dejadit.storage.rows import GroupRow
from dejadit.storage.schema import glossary_groups as groups
from dejadit.storage.times import now, to_datetime
from dejadit.text.languages import Languages, base, normalise
from dejadit.text.terms import Term

router = APIRouter()


class _Dictionary(BaseModel):
    source_lang: str
    target_lang: str
    entries: Text
    entries_format: Literal["tsv", "csv"] = "tsv"

    def read(self) -> tuple[Languages, list[Term]]:
        try:
            rows = (
                list(csv.reader(io.StringIO(self.entries, newline="")))
                if self.entries_format == "csv"
                else [line.split("\t") for line in self.entries.splitlines()]
            )
        except csv.Error as error:
            raise DejaditError(f"The entries are not valid CSV: {error}.") from error
        rows = [row for row in rows if "".join(row).strip()]
        if not rows or min(map(len, rows)) < 2:
            raise DejaditError("Each entry needs a source and a target.")
        pair = Languages(normalise(self.source_lang), normalise(self.target_lang))
        terms = []
        for source, target, *_ in rows:
            with suppress(DejaditError):  # Weblate gives no suggestion at all if its upload fails.
                terms.append(checked_term(source, target, "required"))
        return pair, terms


class _Group(BaseModel):
    name: Text = Field("", max_length=1024)
    dictionaries: list[_Dictionary] = Field([], max_length=200)


def timestamp(microseconds: int) -> str:
    return to_datetime(microseconds).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _groups(caller: Caller) -> list[GroupRow]:
    query = groups.select().where(groups.c.owner == caller.tenant).order_by(groups.c.created)
    return caller.service.database.typed(GroupRow, query)


def _group(caller: Caller, group_id: str) -> GroupRow:
    for group in _groups(caller):
        if group.id == group_id:
            return group
    raise NotFound("There is no such glossary.")


def _members(caller: Caller, group_id: str) -> list[Glossary]:
    rows = (row for row in caller.glossary_rows if row.name.rpartition(" ")[0] == group_id)
    return [caller.glossary(row.id, "id") for row in rows]


def dictionary_for(caller: Caller, group_id: str, pair: Sequence[str]) -> Glossary:
    """The name of any glossary of the caller's serves as an id, too."""
    for glossary in _members(caller, group_id) or [caller.glossary(group_id)]:
        if serves(glossary.languages, *pair):
            return glossary
    raise NotFound(f"The glossary has no dictionary for {' to '.join(pair)}.")


def _write(
    caller: Caller, group_id: str, pair: Languages, terms: list[Term], whole: bool
) -> Glossary:
    glossary = Glossary.open(f"{group_id} {'-'.join(pair)}", *pair, tenant=caller.tenant)
    glossary.add_terms(terms, replace=[term.source for term in (glossary if whole else terms)])
    return glossary


def _about(glossary: Glossary) -> dict[str, Any]:
    languages = {"source_lang": base(glossary.source), "target_lang": base(glossary.target)}
    return languages | {"entry_count": len(list(glossary))}


def _described(caller: Caller, group: GroupRow, version: int) -> dict[str, Any]:
    about = {"glossary_id": group.id, "name": group.name, "creation_time": timestamp(group.created)}
    dictionaries = list(map(_about, _members(caller, group.id)))
    return about | (
        {"dictionaries": dictionaries} if version == 3 else {"ready": True, **_only(dictionaries)}
    )


def _only(dictionaries: Sequence[Any]) -> Any:
    if len(dictionaries) != 1:
        raise DejaditError("Version 2 can show only a glossary with one dictionary.")
    return dictionaries[0]


def _tsv(glossary: Glossary) -> str:
    return "\n".join(
        f"{t.source}\t{t.target or t.source}" for t in glossary if t.kind != "forbidden"
    )


def _create(
    caller: Caller, name: str, dictionaries: Sequence[_Dictionary], version: int
) -> dict[str, Any]:
    if not (name and dictionaries):
        raise DejaditError("A glossary needs a name and entries.")
    group_id = str(uuid.uuid4())
    for pair, terms in [dictionary.read() for dictionary in dictionaries]:
        _write(caller, group_id, pair, terms, whole=False)
    with caller.service.database.write() as connection:
        connection.execute(
            groups.insert().values(id=group_id, owner=caller.tenant, name=name, created=now())
        )
    return _described(caller, _group(caller, group_id), version)


@router.post("/v2/glossaries", status_code=201)
def create_v2(caller: Writer, fields: Fields) -> dict[str, Any]:
    return _create(
        caller, _Group.model_validate(fields).name, [_Dictionary.model_validate(fields)], 2
    )


@router.post("/v3/glossaries", status_code=201)
def create_v3(caller: Writer, fields: Fields) -> dict[str, Any]:
    given = _Group.model_validate(fields)
    return _create(caller, given.name, given.dictionaries, 3)


@router.get("/v{version:int}/glossaries")
def list_glossaries(caller: Reader, version: int) -> dict[str, Any]:
    shown = [g for g in _groups(caller) if version == 3 or len(_members(caller, g.id)) == 1]
    return {"glossaries": [_described(caller, group, version) for group in shown]}


@router.get("/v{version:int}/glossaries/{group_id}")
def get_glossary(caller: Reader, version: int, group_id: str) -> dict[str, Any]:
    return _described(caller, _group(caller, group_id), version)


@router.delete("/v{version:int}/glossaries/{group_id}", status_code=204)
def delete_glossary(caller: Writer, group_id: str) -> None:
    for glossary in _members(caller, _group(caller, group_id).id):
        glossary.delete()
    with caller.service.database.write() as connection:
        connection.execute(groups.delete().where(groups.c.id == group_id))


@router.get("/v2/glossaries/{group_id}/entries")
def entries_v2(caller: Reader, group_id: str) -> Response:
    glossary = _only(_members(caller, _group(caller, group_id).id))
    return Response(_tsv(glossary), media_type="text/tab-separated-values")


@router.get("/v3/glossaries/{group_id}/entries")
def entries_v3(caller: Reader, group_id: str, source_lang: str, target_lang: str) -> dict[str, Any]:
    glossary = dictionary_for(caller, group_id, (source_lang, target_lang))
    return {
        "dictionaries": [_about(glossary) | {"entries": _tsv(glossary), "entries_format": "tsv"}]
    }


@router.patch("/v3/glossaries/{group_id}")
def update_glossary(caller: Writer, group_id: str, fields: Fields) -> dict[str, Any]:
    given, group = _Group.model_validate(fields), _group(caller, group_id)
    for pair, terms in [dictionary.read() for dictionary in given.dictionaries]:
        _write(caller, group.id, pair, terms, whole=False)
    with caller.service.database.write() as connection:
        connection.execute(
            groups.update().where(groups.c.id == group.id).values(name=given.name or group.name)
        )
    return _described(caller, _group(caller, group_id), 3)


@router.put("/v3/glossaries/{group_id}/dictionaries")
def replace_dictionary(caller: Writer, group_id: str, fields: Fields) -> dict[str, Any]:
    group = _group(caller, group_id)
    return _about(_write(caller, group.id, *_Dictionary.model_validate(fields).read(), whole=True))


@router.delete("/v3/glossaries/{group_id}/dictionaries", status_code=204)
def delete_dictionary(caller: Writer, group_id: str, source_lang: str, target_lang: str) -> None:
    dictionary_for(caller, _group(caller, group_id).id, (source_lang, target_lang)).delete()
