"""How to ask a model for one pair of languages."""

import langcodes

from dejadit.errors import DejaditError
from dejadit.formats.entry import Languages
from dejadit.models.tokenizer import Tokenizer, is_language_token
from dejadit.text.languages import acceptable_tags, base, identity, parse_tag

# Opus-MT's own codes, which no standard explains.
_OWN_CODES = {"pob": "pt-BR", "por": "pt-PT"}


def instruction(
    tokenizer: Tokenizer, pair: Languages, model: str, option: str = "--model"
) -> list[int]:
    """The tokens that go before each source: T5's task, or Marian's `>>xx<<`."""
    directions = tokenizer.vocabulary.directions
    offered = _language_tokens(tokenizer)
    for direction in directions:
        if not _allows(direction.sources, pair.source):
            continue
        if token := _language_token(offered, pair.target):
            return [tokenizer.source.ids[token]]
        # Without its token, a model of several languages would answer in any of them.
        if _allows(direction.targets, pair.target) and (len(direction.targets) == 1 or not offered):
            return tokenizer.source.encode(direction.instruction)
    known = "; ".join(
        f"{', '.join(d.sources) or 'its source languages'} to "
        f"{', '.join(sorted(offered) or d.targets) or 'its target languages'}"
        for d in directions
    )
    raise DejaditError(
        f"The model {model} does not translate {pair}, only {known}. Choose another with {option}."
    )


def _allows(tags: list[str], language: str) -> bool:
    return not tags or base(language) in map(base, tags)


def _language_token(offered: dict[str, str], target: str) -> str | None:
    tags = acceptable_tags(target, offered)
    # Prefer ">>cmn_Hans<<" to a bare ">>cmn<<", which leaves the script to chance.
    scripted = [tag for tag in tags if langcodes.Language.get(tag).script == identity(target)[1]]
    return offered[(scripted or tags)[0]] if tags else None


def stated_pairs(tokenizer: Tokenizer) -> list[Languages]:
    """Those that the model names. It may allow others."""
    offered = list(_language_tokens(tokenizer))
    directions = tokenizer.vocabulary.directions
    return [Languages(s, t) for d in directions for s in d.sources for t in offered or d.targets]


def _language_tokens(tokenizer: Tokenizer) -> dict[str, str]:
    return {
        tag: piece
        for piece in tokenizer.source.ids
        if piece[:1] == ">" and is_language_token(piece)
        if (tag := _OWN_CODES.get(piece[2:-2]) or parse_tag(piece[2:-2]))
    }
