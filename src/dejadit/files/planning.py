"""Which files a run reads, and where each translation goes."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dejadit.errors import DejaditError
from dejadit.formats import bilingual, documents, tsv
from dejadit.formats.pairing import documents_in, others_in
from dejadit.formats.registry import format_of
from dejadit.text.languages import spellings

_log = logging.getLogger(__name__)


class InputFile(NamedTuple):
    path: Path
    relative: Path  # Below the folder that was named, or just the name.


def find_inputs(paths: Sequence[Path]) -> list[InputFile]:
    """A folder stands for the files of known formats below it, apart from hidden ones."""
    inputs = []
    for path in paths:
        if not path.is_dir():
            inputs.append(InputFile(path, Path(path.name)))
            continue
        found = [
            InputFile(f, f.relative_to(path)) for f in documents_in(path) if not _is_translated(f)
        ]
        if not found:
            raise DejaditError(f"{path} holds no file of a format that is translated.")
        inputs += found
        if skipped := Counter(file.suffix or file.name for file in others_in(path)):
            kinds = ", ".join(f"{count:,} {name}" for name, count in skipped.most_common(8))
            _log.info("%s: skipped %s of its files (%s).", path, f"{skipped.total():,}", kinds)
    return list({item.path.resolve(): item for item in inputs}.values())


def _is_translated(path: Path) -> bool:
    return format_of(path).document == "android" and path.parent.name.startswith("values-")


def output_path(pattern: str, item: InputFile, language: str, many: bool) -> Path:
    """A pattern may hold {lang}, {name}, {stem}, {ext}, {path} and {dir}; or it names a folder."""
    suffix = format_of(item.path).output_ending or item.path.suffix
    relative = item.relative.with_suffix(suffix)
    fields = {
        "name": relative.name,
        "stem": relative.stem,
        "ext": suffix[1:],
        "path": relative,
        "dir": item.path.parent,
    }
    named = any(f"{{{field}}}" in pattern for field in fields if field != "dir")
    is_folder = pattern.endswith(("/", "\\"))
    for field, value in (fields | spellings(language)).items():
        pattern = pattern.replace(f"{{{field}}}", str(value))
    path = Path(pattern)
    return path / relative if not named and (many or is_folder or path.is_dir()) else path


def plan_outputs(
    paths: Sequence[Path],
    inputs: Sequence[InputFile],
    pattern: str | None,
    languages: Sequence[str],
    in_place: bool,
    as_json: bool,
) -> list[list[tuple[Path, Path | None]]]:
    """For each language, each input with its output. None is standard output."""
    many = len(paths) > 1 or paths[0].is_dir()
    if pattern is None:
        kinds = {documents.reader_name(item.path) for item in inputs}
        binary = any(format_of(item.path).binary for item in inputs)
        if not (in_place or as_json) and (binary or (many and kinds != {"text"})):
            raise DejaditError("Say where to write, with -o.")
        return [[(item.path, item.path if in_place else None) for item in inputs]] * len(languages)
    outputs = {
        item: [output_path(pattern, item, tag, many) for tag in languages] for item in inputs
    }
    # What an earlier run wrote into the folder is no input of this one.
    written = {
        path.resolve()
        for item, each in outputs.items()
        for path in each
        if path.resolve() != item.path.resolve()
    }
    for item in [item for item in inputs if item.path.resolve() in written]:
        if item.path in paths:
            raise DejaditError(f"{item.path} is an input, and another input's output. Change -o.")
        del outputs[item]
    every = [path.resolve() for each in outputs.values() for path in each]
    if len(set(every)) < len(every):
        raise DejaditError("Two files would be written to one name. Put {path} in the pattern.")
    return [[(item.path, each[n]) for item, each in outputs.items()] for n in range(len(languages))]


def declared_languages(path: Path, *columns: str | None) -> tuple[str | None, str | None]:
    if documents.reader_name(path) in ("delimited", "xlsx"):
        return (None, None) if any(columns) else tsv.languages(path)
    return bilingual.languages(path)
