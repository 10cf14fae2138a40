"""What the last run to an output read and wrote.

With it a second run translates only what is new, even where the output cannot say so itself, as a
web page cannot, and does not overwrite a person's corrections.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dejadit import paths
from dejadit.result import Result
from dejadit.text.segment import Code, CodeKind, Segment


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def _key(source: Segment) -> str:
    return _digest(ascii((source.text, source.codes)).encode())


class Ledger:
    def __init__(self, source: Path, output: Path, settings: str) -> None:
        self._input = _digest(source.read_bytes())
        self._output, self._settings = output, settings
        self._path = paths.home() / "runs" / f"{_digest(bytes(output.resolve()))}.json"
        self._record: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self._record = json.loads(self._path.read_bytes()) if output.is_file() else {}

    def input_has_changed(self) -> bool:
        return bool(self._record.get("input", self._input) != self._input)

    def output_was_edited(self) -> bool:
        return bool(self._record) and self._record["output"] != _digest(self._output.read_bytes())

    def earlier(self, source: Segment) -> Result | None:
        """Only if the model, the options, the memories and the glossaries are as they were."""
        found = self._record.get("settings") == self._settings and self._record["targets"].get(
            _key(source)
        )
        if not found:
            return None
        codes = tuple(Code(**code | {"kind": CodeKind(code["kind"])}) for code in found["codes"])
        return Result(source.text, **found | {"codes": codes})

    def save(self, content: bytes, results: dict[Segment, Result]) -> None:
        kept = ("target", "origin", "confidence", "warnings", "codes", "is_copy")
        targets = {
            _key(s): {k: v for k, v in asdict(r).items() if k in kept} for s, r in results.items()
        }
        self._path.parent.mkdir(exist_ok=True)
        with paths.staged(self._path) as scratch:
            digests = {"input": self._input, "output": _digest(content)}
            record = {"settings": self._settings, "targets": targets, **digests}
            scratch.write_text(json.dumps(record))
