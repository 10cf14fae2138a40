"""How to ask a model for one pair of languages."""

from typing import NamedTuple

import langcodes

from dejadit.errors import DejaditError
from dejadit.models.tokenizers.tokenizer import Tokenizer
from dejadit.text.languages import Languages, acceptable_tags, base, identity

_MOST_LISTED = 60


class Instruction(NamedTuple):
    source: list[int]  # Before each source, such as T5's task or Marian's `>>xx<<`.
    target: list[int]  # Forced at the start of each output.


def instruction(
    tokenizer: Tokenizer, pair: Languages, model: str, option: str = "--model"
) -> Instruction:
    vocabulary, ids = tokenizer.vocabulary, tokenizer.source.ids
    offered = _by_tag(vocabulary.target_labels)
    own = _source_label(tokenizer, pair.source)
    for direction in vocabulary.directions:
        if not _allows(direction.sources, pair.source):
            continue
        for piece in _label(offered, pair.target):
            if vocabulary.forces_label:
                return Instruction(own, [ids[piece]])
            spelt = tokenizer.source.encode(piece)  # MADLAD's is a piece, with a space before it.
            return Instruction(own + (spelt if ids[piece] in spelt else [ids[piece]]), [])
        # Without its label, a model of several languages would answer in any of them.
        if _allows(direction.targets, pair.target) and (len(direction.targets) == 1 or not offered):
            return Instruction(tokenizer.source.encode(direction.instruction), [])
    known = "; ".join(
        f"{_listed(d.sources, 'source')} to {_listed(sorted(offered) or d.targets, 'target')}"
        for d in vocabulary.directions
    )
    raise DejaditError(
        f"The model {model} does not translate {pair}, only {known}. Choose another with {option}."
    )


def _listed(tags: list[str], side: str) -> str:
    return ", ".join(tags) if 0 < len(tags) <= _MOST_LISTED else f"its {side} languages"


def _source_label(tokenizer: Tokenizer, language: str) -> list[int]:
    """A model can read a language in another script than its label names."""
    offered = _by_tag(tokenizer.vocabulary.source_labels)
    related = [piece for tag, piece in offered.items() if base(tag) == base(language)]
    return [tokenizer.source.ids[piece] for piece in (_label(offered, language) or related)[:1]]


def _allows(tags: list[str], language: str) -> bool:
    return not tags or base(language) in map(base, tags)


def _by_tag(labels: dict[str, str]) -> dict[str, str]:
    return {tag: piece for piece, tag in labels.items() if tag}


def _label(offered: dict[str, str], language: str) -> list[str]:
    """The piece for the language, if there is one."""
    tags = acceptable_tags(language, offered)
    # Prefer ">>cmn_Hans<<" to a bare ">>cmn<<", which leaves the script to chance.
    scripted = [tag for tag in tags if langcodes.Language.get(tag).script == identity(language)[1]]
    return [offered[tag] for tag in (scripted or tags)[:1]]


def stated_pairs(tokenizer: Tokenizer) -> list[Languages]:
    """Those that the model names. One with very many targets reads them all, too."""
    vocabulary = tokenizer.vocabulary
    offered = _by_tag(vocabulary.target_labels)
    return [
        Languages(source, target)
        for direction in vocabulary.directions
        for source in direction.sources or (offered if len(offered) > _MOST_LISTED else ())
        for target in offered or direction.targets
        if source != target
    ]
