"""Glossaries and their terms."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile

from dejadit.memory.glossary import Glossary, GlossaryInfo
from dejadit.server.api.shapes import NameInPath, NewCollection, NewTerm, Text
from dejadit.server.caller import Reader, Writer
from dejadit.server.failures import Conflict
from dejadit.server.uploads import download, file_name, on_disk
from dejadit.text.terms import Term

router = APIRouter(prefix="/glossaries", tags=["Glossaries"])


def _info(glossary: Glossary) -> GlossaryInfo:
    return GlossaryInfo(glossary.name, *glossary.languages, len(list(glossary)))


@router.get("")
def list_glossaries(caller: Reader) -> list[GlossaryInfo]:
    """The tenant's glossaries, and those that the key names."""
    return [_info(caller.glossary(row.id, "id")) for row in caller.glossary_rows]


@router.post("", status_code=201)
def create_glossary(caller: Writer, body: NewCollection) -> GlossaryInfo:
    """Create an empty glossary."""
    if any(row.name == body.name for row in caller.glossary_rows):
        raise Conflict(f"There is already a glossary {body.name!r}.")
    return _info(Glossary.open(body.name, body.source, body.target, tenant=caller.tenant))


@router.delete("/{name}", status_code=204)
def delete_glossary(caller: Writer, name: NameInPath) -> None:
    """Delete a glossary."""
    caller.glossary(name).delete()


@router.post("/{name}/import")
def import_terms(caller: Writer, name: NameInPath, file: UploadFile) -> dict[str, int]:
    """Add a file's terms, all or none."""
    with on_disk(file_name(file.filename), file.file.read()) as path:
        report = caller.glossary(name).import_file(path)
    return {"added": report.added, "duplicates": report.duplicates}


@router.get("/{name}/export", response_class=Response)
def export_terms(caller: Reader, name: NameInPath) -> Response:
    """The glossary as a CSV file."""
    with on_disk("glossary.csv") as path:
        caller.glossary(name).export(path)
        return download(f"{name}.csv", path.read_bytes())


@router.get("/{name}/terms")
def list_terms(caller: Reader, name: NameInPath) -> list[Term]:
    """All its terms."""
    return list(caller.glossary(name))


@router.post("/{name}/terms", status_code=204)
def add_term(caller: Writer, name: NameInPath, body: NewTerm) -> None:
    """Add a term. It counts from the next request."""
    caller.glossary(name).add(body.source, body.target, body.kind)


@router.delete("/{name}/terms", status_code=204)
def remove_term(
    caller: Writer,
    name: NameInPath,
    source: Annotated[Text, Query()],
    target: Annotated[Text | None, Query()] = None,
) -> None:
    """Remove one pair, or with no target every term with that source."""
    caller.glossary(name).remove(source, target)
