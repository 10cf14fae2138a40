"""A source's earlier texts, which the record knows only by their digests.

They come from a private note of the last runs on this machine, or else from git.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

from dejadit import paths
from dejadit.errors import DejaditError
from dejadit.formats import documents
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.record.facts import digest, text_digest

_COMMITS = 20


def _note(source: Path) -> Path:
    return paths.home() / "sources" / f"{digest(bytes(source.resolve()), 16)}.json"


def _texts(document: Document) -> dict[str, str]:
    return {text_digest(s.source, bool(document.merge)): s.source.text for s in document.slots}


def _noted(source: Path) -> list[dict[str, str]]:
    with suppress(OSError, ValueError):
        return list(json.loads(_note(source).read_bytes()))
    return []


def remember(source: Path, document: Document) -> None:
    """What this run has dropped is kept too, since other languages may still be behind."""
    texts, (last, *_) = _texts(document), _noted(source) or [{}]
    if texts != last:
        _note(source).parent.mkdir(exist_ok=True)
        with paths.staged(_note(source)) as scratch:
            scratch.write_text(
                json.dumps([texts, {k: v for k, v in last.items() if k not in texts}])
            )


def earlier_texts(reading: ReadOptions, wanted: Set[str]) -> dict[str, str]:
    """For as many of the digests as can be found."""
    found = {key: texts[key] for texts in _noted(reading.path) for key in wanted & texts.keys()}
    for content in _committed(reading.path) if wanted - found.keys() else ():
        with suppress(DejaditError):
            texts = _texts(documents.read_content(reading, content))
            found |= {key: texts[key] for key in wanted & texts.keys()}
        if wanted <= found.keys():
            break
    return found


def _committed(path: Path) -> Iterator[bytes]:
    def git(*arguments: str) -> bytes:
        command = ["git", "--literal-pathspecs", "-C", str(path.parent), *arguments]
        return subprocess.run(command, capture_output=True, check=False).stdout

    if shutil.which("git"):
        for commit in git("rev-list", f"--max-count={_COMMITS}", "HEAD", "--", path.name).split():
            yield git("cat-file", "blob", f"{commit.decode()}:./{path.name}")
