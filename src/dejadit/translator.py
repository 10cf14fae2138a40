"""The library's translator: texts and files, through the pipeline."""

import copy
import functools
import importlib.metadata
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from dejadit.decoding.codec import Codec
from dejadit.decoding.scoring import pair_scores
from dejadit.errors import DejaditError
from dejadit.formats.entry import check_input
from dejadit.formats.sensitive import Rule, read_rules
from dejadit.guards.checker import Checker
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory, form_in_use, nearest_first
from dejadit.memory.unit import Unit
from dejadit.methods.base import Method
from dejadit.methods.choice import choose_method, method_name
from dejadit.methods.recall.warming import WarmReport, warm
from dejadit.models.library import load_model
from dejadit.models.runtime.model import Model, NeuralModel
from dejadit.models.runtime.sessions import check_gpu
from dejadit.options import MethodName, Options
from dejadit.paths import StrPath
from dejadit.result import Result
from dejadit.text.languages import Languages, normalise
from dejadit.text.segment import Segment, as_segment
from dejadit.text.terms import TermFinder
from dejadit.translation import compiling, proof
from dejadit.translation.engine import Engine
from dejadit.translation.interface import SentenceTranslator
from dejadit.translation.ladder import Ladder
from dejadit.translation.pipeline import Pipeline
from dejadit.translation.pivot import FirstLeg, Pivot
from dejadit.translation.reuse import Query, look_up
from dejadit.translation.route import Route, default_route, route_through

if TYPE_CHECKING:
    from dejadit.files.aligning import Alignment
    from dejadit.files.translating import FileOptions, FileReport, FileRun, FileTranslation
    from dejadit.formats.documents.base import Slot
    from dejadit.record.lock import Locks
    from dejadit.text.aligning.aligner import Scorer

Models = StrPath | Model | Sequence[StrPath | Model]
_log = logging.getLogger(__name__)


class Translator:
    """Translates in one direction. Threads may share one."""

    def __init__(
        self,
        source: str,
        target: str,
        *,
        memory: Memory | Sequence[Memory] | None = None,
        glossary: Glossary | StrPath | Sequence[Glossary | StrPath] | None = None,
        model: Models | Callable[[], Models | Route] | None = None,
        options: Options | None = None,
        sensitive: StrPath | Sequence[Rule] | None = None,
    ) -> None:
        self.languages = Languages(normalise(source), normalise(target))
        self.options = options or Options()
        memories = [memory] if isinstance(memory, Memory) else memory or ()
        self.memories = nearest_first(memories, self.languages)
        self.hints: list[Memory] = []  # They give matches, but are never reused as they stand.
        given = [glossary] if isinstance(glossary, Glossary | str | os.PathLike) else glossary or ()
        self.glossaries = [Glossary.of(each, self.languages) for each in given]
        is_file = isinstance(sensitive, str | os.PathLike) and sensitive
        self.sensitive = read_rules(Path(is_file)) if is_file else cast(list[Rule], sensitive or [])
        self._finder: tuple[object, TermFinder] | None = None
        if self.options.precision == "half":
            check_gpu()
        self._model = model or None
        if model and not callable(model):
            self._method_name()  # Loads it, and refuses a method that it cannot use.

    @functools.cached_property
    def route(self) -> Route:
        """The default model is fetched only when a sentence needs it."""
        compiling.start(bool(self.memories or self.hints) and self.options.method != "plain")
        given = self._model() if callable(self._model) else self._model
        precision = self.options.precision
        if given is None:
            return default_route(self.languages, precision)
        if isinstance(given, Route):
            return given
        named = [given] if isinstance(given, str | os.PathLike | Model) else given
        models = [m if isinstance(m, Model) else load_model(os.fspath(m), precision) for m in named]
        return route_through(models, self.languages)

    @property
    def codec(self) -> Codec:
        return self.route.last

    @property
    def loaded_models(self) -> list[Model]:
        return self.route.models if "route" in vars(self) else []

    def _method_name(self) -> MethodName:
        return method_name(self.codec.model, self.options.method, self.route.first is not None)

    @functools.cached_property
    def method(self) -> Method:
        name, memories = self._method_name(), [*self.memories, *self.hints]
        compiling.wait()
        is_chosen = memories and name == "recall" and self.options.method == "auto"
        if is_chosen and (failure := proof.failure(self.codec, [proof.FOLLOWS])):
            _log.warning("%s, so only exact matches are used.", failure)
            name = "plain"
        return choose_method(self.codec, memories, replace(self.options, method=name))

    def local(self, checker: Checker | None = None) -> SentenceTranslator:
        checker = checker or Checker(self.languages, self._terms())
        ladder = Ladder(self.codec, self.method, self.options.beam, checker)
        return Pivot(self.route.first, ladder) if self.route.first else Engine(ladder)

    def _sentence_translator(self, checker: Checker) -> SentenceTranslator:
        if not self.options.llm:
            return self.local(checker)
        from dejadit.translation.llm.translator import LanguageModel

        memories = [*self.memories, *self.hints] if self.options.method != "plain" else []
        return LanguageModel(self.options, memories, checker, lambda: self.local(checker))

    def translate(self, text: str | Segment, context: str = "") -> Result:
        """`context` chooses between a memory's translations of one source."""
        return self.translate_queries([Query(as_segment(text), context)])[0]

    def translate_batch(self, texts: Iterable[str | Segment]) -> list[Result]:
        if isinstance(texts, str):
            raise DejaditError("translate_batch takes a list of texts. For one, call translate.")
        return self.translate_queries([Query(as_segment(text)) for text in texts])

    def translate_queries(self, queries: Sequence[Query]) -> list[Result]:
        for query in queries:
            check_input(query.segment.text)
        return self._results(queries)

    def _results(self, queries: Sequence[Query]) -> list[Result]:
        options = self.options
        memories = self.memories if options.method != "plain" else []
        form = functools.cache(lambda: form_in_use(options.formality, memories))
        checker = Checker(self.languages, self._terms(), self.sensitive, form, keep=options.keep)
        results = Pipeline(
            memories if options.reuse else [],
            functools.cache(lambda: self._sentence_translator(checker)),
            checker,
        ).run(queries)
        return [results[query] for query in queries]

    def translate_file(
        self, source: StrPath, target: StrPath, options: "FileOptions | None" = None
    ) -> "FileReport":
        from dejadit.files.saving import save
        from dejadit.files.translating import FileOptions, FileTranslation

        paths = Path(source), Path(target)
        file = FileTranslation(*paths, self.languages, options or FileOptions(), self.file_run())
        self.translate_files([file])
        save([file])
        return file.report

    def file_run(self, locks: "Locks | None" = None, sources: Iterable[Path] = ()) -> "FileRun":
        from dejadit.files.translating import FileRun
        from dejadit.formats.documents.markdown_anchors import linked_fragments
        from dejadit.record.lock import Locks

        def is_known(slot: "Slot") -> bool:
            return bool(look_up(self.memories, [Query(slot.source)], self.languages.target))

        return FileRun(
            locks or Locks(), self.settings(), linked=linked_fragments(sources), is_known=is_known
        )

    def align(self, source: StrPath, translation: StrPath) -> "Alignment":
        """Two documents, or two folders of them, as pairs of sentences."""
        from dejadit.files.aligning import align

        return align(Path(source), Path(translation), self.languages, self.scorer())

    def scorer(self) -> "Scorer | None":
        """For the aligner. The phrase-based system has none."""
        if not isinstance(self.codec.model, NeuralModel):
            return None
        if not (first := self.route.first):
            return functools.partial(pair_scores, self.codec)

        def scores(pairs: Sequence[tuple[str, str]]) -> list[float]:
            middle = FirstLeg(first).texts([source for source, _ in pairs])
            return pair_scores(
                self.codec, [(m, t) for m, (_, t) in zip(middle, pairs, strict=True)]
            )

        return scores

    def settings(self) -> str:
        """Equal for as long as the translations would be."""
        settings = (
            *(importlib.metadata.version("dejadit"), self.languages, self.options, self.sensitive),
            self._model and [model.fingerprint for model in self.route.models],
            [memory.version() for memory in self.memories],
            [list(glossary) for glossary in self.glossaries],
        )
        return ascii(settings)

    def translate_files(self, files: Sequence["FileTranslation"]) -> None:
        """Several files at once, so that a segment that they share is translated once."""
        from dejadit.files.outdated import old_pairs
        from dejadit.files.translating import query_for

        translator, earlier = self, old_pairs(files, self.scorer)
        if earlier:
            translator = copy.copy(self)
            vars(translator).pop("method", None)
            translator.hints = [Memory.from_entries("earlier", self.languages, earlier, "earlier")]
        groups = [(file, group) for file in files for group in file.groups()]
        results = translator.translate_queries([query_for(group) for _, group in groups])
        for (file, group), result in zip(groups, results, strict=True):
            file.fill_group(group, result)

    def warm(self) -> list[WarmReport]:
        """Compute now what recall would otherwise compute when it first uses each unit."""
        method_name(self.codec.model, "recall")
        return [warm(memory, self.codec, self.as_read) for memory in self.memories]

    def as_read(self, memory: Memory, units: list[Unit]) -> list[Unit]:
        """The units as the model that writes the target reads them."""
        return FirstLeg(self.route.first).units(memory, units) if self.route.first else units

    def term_count(self) -> int:
        return len(self._finder[1]) if self._finder else 0

    def _terms(self) -> TermFinder:
        revisions = [(glossary, glossary.revision()) for glossary in self.glossaries]
        if self._finder is None or self._finder[0] != revisions:
            self._finder = (revisions, TermFinder(self.glossaries, self.languages))
        return self._finder[1]
