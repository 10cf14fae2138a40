"""Finding out whether a file can be translated, before anything is stored."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, File, UploadFile
from pydantic import BaseModel

from dejadit import formats
from dejadit.errors import DejaditError
from dejadit.files import planning
from dejadit.files.translating import FileOptions, FileTranslation, query_for
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions
from dejadit.memory import importing
from dejadit.memory.memory import Memory
from dejadit.server import probe
from dejadit.server.api.jobs import FileRequest
from dejadit.server.caller import Caller, Reader
from dejadit.server.uploads import file_name, on_disk
from dejadit.text.languages import Languages, normalise
from dejadit.translator import Translator

router = APIRouter(tags=["Jobs"])


class FileCheck(FileRequest):
    memory_file: UploadFile | None = None  # One that is to be imported for it.


class CheckedFile(BaseModel):
    source: str
    target: str
    segments: int


@router.post("/jobs/check")
def check_file(caller: Reader, form: Annotated[FileCheck, File()]) -> CheckedFile:
    """Refuse whatever a job with this file would fail on, and say which languages it would have."""
    with ExitStack() as stack, caller.service.admitted(caller.tenant, 0, is_heavy=True):
        path, *imported = (
            stack.enter_context(on_disk(file_name(upload.filename), upload.file.read()))
            for upload in (form.file, form.memory_file)
            if upload
        )
        how = FileOptions(form.retranslate, False, form.source_column, form.target_column)
        columns = (how.source_column, how.target_column)
        documents.reader_name(path)
        probe.check_document(ReadOptions(path, form.source, form.target, columns))
        for each in imported:
            formats.memory_reader(each)
            probe.check_memory_file(each)
        memories = list(map(caller.memory, form.memories or ()))
        pair = _languages(form, path, imported, memories)
        for name in form.glossaries or ():
            caller.glossary(name).check_languages(*pair)
        file = FileTranslation(path, None, pair, how)
        if not any(slot.source.text.strip() for slot in file.document.slots):
            raise DejaditError(f"{path} has no text to translate.")
        _check_model(caller, file, [memory.facing(*pair) for memory in memories], imported)
    return CheckedFile(source=pair.source, target=pair.target, segments=len(file.document.slots))


def _languages(
    form: FileCheck, path: Path, imported: Sequence[Path], memories: Sequence[Memory]
) -> Languages:
    own = planning.declared_languages(path, form.source_column, form.target_column)
    source, target = importing.declared_languages(
        imported, form.source or own[0], form.target or own[1]
    )
    if memories:
        stored = memories[0].facing(source, target)
        source, target = source or stored.source, target or stored.target
    if not (source and target):
        raise DejaditError("The files do not say their languages. Choose them under From and To.")
    return Languages(normalise(source), normalise(target))


def _check_model(
    caller: Caller, file: FileTranslation, memories: list[Memory], imported: Sequence[Path]
) -> None:
    """With no model for the pair, the memories must have every sentence."""
    engines, pair = caller.service.engines, file.languages
    if not engines.serves(pair):
        memories += [Memory.from_files(imported, *pair)[0]] if imported else []
        translator = Translator(*pair, memory=memories, model=lambda: engines.route(pair))
        translator.translate_queries([query_for([slot]) for slot in file.pending])
