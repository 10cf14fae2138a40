"""The finished chunks of a run, kept until its output is written, so that a killed run resumes."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from dejadit import paths
from dejadit.memory.unit import Match, codes_from
from dejadit.result import Result
from dejadit.translation.reuse import Query


class Checkpoint:
    def __init__(self, settings: str, queries: Sequence[Query]) -> None:
        digest = hashlib.blake2b(ascii((settings, queries)).encode(), digest_size=16).hexdigest()
        self.path: Path = paths.home() / "runs" / "chunks" / f"{digest}.json"

    def load(self) -> list[Result] | None:
        with suppress(OSError, ValueError, TypeError):
            return [_result(fields) for fields in json.loads(self.path.read_bytes())]
        return None

    def save(self, results: Sequence[Result]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with paths.staged(self.path) as scratch:
            scratch.write_text(json.dumps(list(map(asdict, results))))


def _result(fields: dict[str, Any]) -> Result:
    matches = [Match(**match) for match in fields["matches"]]
    codes = codes_from([list(code.values()) for code in fields["codes"]])
    return replace(Result(**fields), matches=matches, codes=codes)
