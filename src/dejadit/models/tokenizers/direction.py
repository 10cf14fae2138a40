"""How to ask a model for one pair of languages."""

from typing import NamedTuple

import langcodes

from dejadit.errors import DejaditError
from dejadit.models.tokenizers.tokenizer import Tokenizer
from dejadit.text.languages import Languages, acceptable_tags, base, identity


class Instruction(NamedTuple):
    source: list[int]  # Before each source, such as T5's task or Marian's `>>xx<<`.
    target: list[int]  # Forced at the start of each output.


def instruction(
    tokenizer: Tokenizer, pair: Languages, model: str, option: str = "--model"
) -> Instruction:
    vocabulary, ids = tokenizer.vocabulary, tokenizer.source.ids
    offered = _by_tag(vocabulary.target_labels)
    own = [ids[piece] for piece in _label(_by_tag(vocabulary.source_labels), pair.source)]
    for direction in vocabulary.directions:
        if not _allows(direction.sources, pair.source):
            continue
        if label := [ids[piece] for piece in _label(offered, pair.target)]:
            return (
                Instruction(own, label) if vocabulary.forces_label else Instruction(own + label, [])
            )
        # Without its label, a model of several languages would answer in any of them.
        if _allows(direction.targets, pair.target) and (len(direction.targets) == 1 or not offered):
            return Instruction(tokenizer.source.encode(direction.instruction), [])
    known = "; ".join(
        f"{', '.join(d.sources) or 'its source languages'} to "
        f"{', '.join(sorted(offered) or d.targets) or 'its target languages'}"
        for d in vocabulary.directions
    )
    raise DejaditError(
        f"The model {model} does not translate {pair}, only {known}. Choose another with {option}."
    )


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
    """Those that the model names. It may allow others."""
    offered, directions = (
        _by_tag(tokenizer.vocabulary.target_labels),
        tokenizer.vocabulary.directions,
    )
    return [Languages(s, t) for d in directions for s in d.sources for t in offered or d.targets]
