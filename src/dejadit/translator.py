"""The pipeline: exact match? → split sentences → exact match? → the model → join."""

import functools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from dejadit import progress
from dejadit.errors import DejaditError
from dejadit.formats import plain_text
from dejadit.formats.entry import Languages, check_input
from dejadit.memory.memory import Memory, StrPath
from dejadit.methods.base import Method
from dejadit.methods.choice import choose_method
from dejadit.methods.codec import Codec
from dejadit.methods.engine import translate_sentences
from dejadit.methods.recall.warming import WarmReport, warm
from dejadit.methods.reuse import Query, reuse
from dejadit.models.library import load_default_model, load_model
from dejadit.options import Options
from dejadit.paths import staged
from dejadit.result import Result, copied, join
from dejadit.text.languages import base, normalise
from dejadit.text.sentences import split_sentences, split_to_fit
from dejadit.text.words import has_letters, split_margins


class Translator:
    """Translates in one direction. Threads may share one."""

    def __init__(
        self,
        source: str,
        target: str,
        *,
        memory: Memory | Sequence[Memory] | None = None,
        model: StrPath | None = None,
        options: Options | None = None,
    ) -> None:
        self.languages = Languages(normalise(source), normalise(target))
        self.options = options or Options()
        self.memories = [memory] if isinstance(memory, Memory) else list(memory or ())
        for each in self.memories:
            each.check_languages(*self.languages)
        if model is not None:
            self.codec = Codec(load_model(os.fspath(model)), self.languages)

    @functools.cached_property
    def codec(self) -> Codec:
        """The default model is fetched only when a sentence needs it."""
        return Codec(load_default_model(self.languages), self.languages)

    @functools.cached_property
    def method(self) -> Method:
        return choose_method(self.codec, self.memories, self.options)

    def translate(self, text: str, context: str = "") -> Result:
        """`context` chooses between a memory's translations of one source."""
        return self._translate([Query(text, context)])[0]

    def translate_batch(self, texts: Iterable[str]) -> list[Result]:
        if isinstance(texts, str):
            raise DejaditError("translate_batch takes a list of texts. For one, call translate.")
        return self._translate([Query(text, "") for text in texts])

    def translate_file(self, source: StrPath, target: StrPath) -> list[Result]:
        """Translate a text file line by line, and return each line's result."""
        plain_text.check_distinct(Path(source), Path(target))
        lines = plain_text.read_lines(Path(source))
        with staged(Path(target)) as scratch:
            results = self.translate_batch([line.rstrip("\r\n") for line in lines])
            text = "".join(map(plain_text.as_line, (result.target for result in results), lines))
            scratch.write_text(text, encoding="utf-8", newline="")
        return results

    def warm(self) -> list[WarmReport]:
        """Compute now what recall would otherwise compute when it first uses each unit."""
        return [warm(memory, self.codec) for memory in self.memories]

    def _translate(self, queries: Sequence[Query]) -> list[Result]:
        for query in queries:
            check_input(query.text)
        memories = self.memories if self.options.reuse and self.options.method != "plain" else []
        known = reuse(memories, list(dict.fromkeys(queries)))
        pieces = {query: self._split(query) for query in queries if query not in known}
        sentences = {piece for parts in pieces.values() for piece in parts}
        known |= reuse(memories, [piece for piece in sentences if piece not in pieces])
        fresh = self._run_model([piece.text for piece in sentences if piece not in known])
        for query, parts in pieces.items():
            known[query] = join(query.text, [known.get(part) or fresh[part.text] for part in parts])
        return [known[query] for query in queries]

    def _split(self, query: Query) -> list[Query]:
        sentences = split_sentences(query.text, base(self.languages.source))
        return [Query(sentence, query.context) for sentence in sentences]

    def _run_model(self, texts: Sequence[str]) -> dict[str, Result]:
        parts = {text: self._fit(text) for text in texts}
        cores = sorted({part for each in parts.values() for part in each if has_letters(part)})
        done: dict[str, Result] = {}
        if cores:
            method = self.method
            with progress.task("Translating", sum(map(len, cores))) as advance:
                done = translate_sentences(cores, self.codec, method, self.options.beam, advance)
        return {
            text: join(text, [done.get(part) or copied(part) for part in each])
            for text, each in parts.items()
        }

    def _fit(self, text: str) -> list[str]:
        """Parts that are short enough for the model, with the white space around them apart."""
        parts = split_to_fit(text, self.codec.fits) if has_letters(text) else [text]
        return [piece for part in parts for piece in split_margins(part) if piece]
