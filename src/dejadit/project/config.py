"""Reading `dejadit.toml`, and listing the files that it names."""

import difflib
import glob
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from dejadit.errors import DejaditError
from dejadit.files.planning import InputFile, output_path
from dejadit.formats import documents
from dejadit.formats.pairing import documents_in
from dejadit.formats.reading import reading
from dejadit.options import Options
from dejadit.record.lock import PROJECT
from dejadit.text.languages import Languages, normalise

_NUMBER, _NAMES = (int, float), (str, list)
_OPTIONS = {
    **dict.fromkeys(("method", "template", "device", "formality", "llm", "llm_url"), str),
    **{"beam": int, "matches": int, "threshold": _NUMBER, "reuse": bool, "llm_below": _NUMBER},
}
_KEYS = {
    **{"source": str, "targets": list, "files": list, "model": _NAMES, "sensitive": str},
    **{"keep": _NAMES, "memory": _NAMES, "glossary": _NAMES, **_OPTIONS},
}
_FILE_KEYS = {
    "source": str,
    "target": str,
    "exclude": _NAMES,
    "keys": _NAMES,
    "source_column": str,
    "target_column": str,
}


@dataclass(frozen=True)
class Files:
    source: str
    target: str
    exclude: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    source_column: str | None = None
    target_column: str | None = None


class Job(NamedTuple):
    source: Path
    output: Path
    languages: Languages
    files: Files


@dataclass(frozen=True)
class Config:
    folder: Path
    source: str
    targets: tuple[str, ...]
    files: tuple[Files, ...]
    options: Options
    models: tuple[str, ...]
    memories: tuple[str, ...]
    glossaries: tuple[str, ...]
    sensitive: Path | None

    @classmethod
    def find(cls, start: Path) -> "Config":
        """The file itself, or the one in this folder or the nearest above it."""
        start = start.resolve()
        places = [start] if start.is_file() else [f / PROJECT for f in (start, *start.parents)]
        if not (path := next((place for place in places if place.is_file()), None)):
            raise DejaditError(f"There is no {PROJECT} in {start} or above it. Run `dejadit init`.")
        with reading(path):
            text = path.read_text(encoding="utf-8-sig")
        try:
            return cls._of(path.parent, tomllib.loads(text))
        except (tomllib.TOMLDecodeError, DejaditError) as error:
            raise DejaditError(f"{path}{_line_of(error, text)}: {error}") from error

    @classmethod
    def _of(cls, folder: Path, values: dict[str, Any]) -> "Config":
        _check(values, _KEYS, required=("source", "targets", "files"))
        source, targets = normalise(values["source"]), map(normalise, _names(values, "targets"))
        files = []
        for entry in values["files"]:
            _check(entry if isinstance(entry, dict) else {}, _FILE_KEYS, ("source", "target"))
            files.append(Files(**entry | {key: _names(entry, key) for key in ("exclude", "keys")}))

        def located(name: str) -> str:
            return str(folder / name) if (folder / name).exists() else name

        return cls(
            folder,
            source,
            tuple(tag for tag in dict.fromkeys(targets) if tag != source),
            tuple(files),
            Options(
                **{key: values[key] for key in _OPTIONS if key in values},
                keep=_names(values, "keep"),
            ),
            tuple(map(located, _names(values, "model"))),
            tuple(map(located, _names(values, "memory"))),
            tuple(map(located, _names(values, "glossary"))),
            folder / values["sensitive"] if "sensitive" in values else None,
        )

    def jobs(self) -> list[Job]:
        """A file that is some job's output, in whichever language, is no source."""
        if not self.targets:
            raise DejaditError(f'{self.folder / PROJECT} has no targets. List them: ["de", "fr"].')
        found = [job for files in self.files for job in self._jobs(files)]
        outputs = {job.output for job in found if job.output != job.source}
        jobs = list(dict.fromkeys(job for job in found if job.source not in outputs))
        claimed: dict[Path, Job] = {}
        for job in jobs:
            if claimed.setdefault(job.output, job) is not job and job.output != job.source:
                raise DejaditError(
                    f"Two translations would be written to {job.output}. "
                    f"Put {{lang}} and {{path}} in the target {job.files.target!r}."
                )
        return jobs

    def _jobs(self, files: Files) -> Iterator[Job]:
        is_single = not glob.has_magic(files.source) and not (self.folder / files.source).is_dir()
        for item in self._inputs(files):
            documents.reader_name(item.path)
            for tag in self.targets:
                output = self.folder / output_path(files.target, item, tag, not is_single)
                yield Job(
                    self.folder / item.path,
                    Path(output).resolve(),
                    Languages(self.source, tag),
                    files,
                )

    def _inputs(self, files: Files) -> list[InputFile]:
        """Relative to the project. {path} starts below the part of the pattern that is fixed."""
        parts = Path(files.source).parts
        fixed = next((n for n, part in enumerate(parts) if glob.has_magic(part)), len(parts))
        base, found = Path(*parts[:fixed]), self._matches(files.source)
        base = base if (self.folder / base).is_dir() else base.parent
        if not found:
            raise DejaditError(f"{self.folder / PROJECT}: no file matches {files.source!r}.")
        left_out = {path for pattern in files.exclude for path in self._matches(pattern)}
        return [InputFile(path, path.relative_to(base)) for path in found if path not in left_out]

    def _matches(self, pattern: str) -> list[Path]:
        if (folder := self.folder / pattern).is_dir():
            return [Path(pattern) / path.relative_to(folder) for path in documents_in(folder)]
        # Unlike Path.glob, this leaves out hidden files.
        found = sorted(glob.glob(pattern, root_dir=self.folder, recursive=True))  # noqa: PTH207
        return [Path(name) for name in found if (self.folder / name).is_file()]


def _check(values: Mapping[str, Any], kinds: Mapping[str, Any], required: tuple[str, ...]) -> None:
    for key, value in values.items():
        if key not in kinds:
            close = difflib.get_close_matches(key, kinds, 1) or list(kinds)
            raise DejaditError(f"the key {key!r} is not known. Use {', '.join(close)}.")
        if not isinstance(value, kinds[key]):
            raise DejaditError(f"the key {key!r} cannot be {value!r}.")
    if missing := [key for key in required if key not in values]:
        raise DejaditError(f"{missing[0]} is missing.")


def _names(values: Mapping[str, Any], key: str) -> tuple[str, ...]:
    given = values.get(key, [])
    return tuple(map(str, given if isinstance(given, list) else [given]))


def _line_of(error: Exception, text: str) -> str:
    """That of the first name that the message quotes."""
    quoted = re.search(r"'([^']+)'", str(error)) if isinstance(error, DejaditError) else None
    found = quoted and re.search(rf"(?<![\w-]){re.escape(quoted[1])}(?![\w-])", text)
    return f", line {text.count(chr(10), 0, found.start()) + 1}" if found else ""
