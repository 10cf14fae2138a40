"""One training run: what every architecture needs of it, and the end of each epoch."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dejadit.decoding.codec import TextCodec
from dejadit.evaluation.metrics import Scorer
from dejadit.formats.sensitive import Rule
from dejadit.models.library import load_once
from dejadit.models.preparation import read_vocabulary
from dejadit.models.prepare.trained import FILE, Record
from dejadit.models.tokenizers.word_level import tokenizer_for
from dejadit.options import Options
from dejadit.paths import staged
from dejadit.training import vocabularies
from dejadit.training.corpus import Corpus
from dejadit.training.folder import Folder
from dejadit.training.history import Epoch, History
from dejadit.training.options import TrainingOptions
from dejadit.training.recipes import Recipe
from dejadit.translator import Translator

_log = logging.getLogger(__name__)


@dataclass
class Session:
    options: TrainingOptions
    recipe: Recipe
    corpus: Corpus
    rules: Sequence[Rule]
    folder: Folder
    record: Record
    base: Path | None
    history: History

    def describe_model(self) -> None:
        if self.folder.candidate.exists():
            return
        with staged(self.folder.candidate) as scratch:
            scratch.mkdir()
            if self.base:
                vocabularies.copy_base(self.base, str(self.options.base), scratch)
            else:
                vocabularies.describe_new(
                    self.options.architecture, self.recipe, self.corpus, scratch
                )
            (scratch / FILE).write_text(self.record.to_json(), encoding="utf-8")

    def codec(self, max_tokens: int) -> TextCodec:
        name = self.options.base or self.options.architecture
        tokenizer = tokenizer_for(read_vocabulary(self.folder.candidate, name))
        return TextCodec(tokenizer, max_tokens, self.corpus.languages, name)

    def score(self) -> tuple[float, list[list[str]]]:
        """The candidate's BLEU and failures, in the very engine that users will run it in."""
        held, languages = self.corpus.held_out, self.corpus.languages
        with tempfile.TemporaryDirectory(prefix=".staged-", dir=self.folder.work) as scratch:
            translator = Translator(
                *languages,
                memory=held.memories,
                model=load_once(self.folder.candidate, Path(scratch, "prepared")),
                options=Options(method="rat" if self.record.matches else "plain", reuse=False),
            )
            outputs = [result.target for result in translator.translate_batch(held.sources)]
            guarded = translator.translate_batch([rule.source for rule in self.rules])
        return Scorer(held.references, languages.target).bleu(outputs), [
            [rule.source, result.target, "; ".join(faults)]
            for rule, result in zip(self.rules, guarded, strict=True)
            if (faults := rule.faults(result.target))
        ]

    def publish(self, epoch: Epoch) -> None:
        """Keep the candidate if this epoch, the history's last, is the best."""
        is_best = self.history.best is epoch
        if is_best:
            self.folder.publish_model()
        self.folder.publish_history(self.record, self.history)
        failed = f", {len(epoch.failures)} of {len(self.rules)} sensitive sentences fail"
        _log.info(
            f"Epoch {epoch.number}: perplexity {epoch.perplexity:.2f}, BLEU {epoch.bleu:.1f}"
            f"{failed * bool(self.rules)}{' (the best so far)' * is_best}."
        )
