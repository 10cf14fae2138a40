"""A Marian or T5 from transformers, alone or with matches laid out as `models.passages` says."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from dejadit.models.prepare.trained import SECOND_ENCODER
from dejadit.models.runtime.passages import Passage, lay_out
from dejadit.training.examples import Example
from dejadit.training.network import TrainedNetwork

_LENGTH_RATIO = 1.4  # Passages that differ more in length are encoded apart, to save padding.


class TransformerNetwork(TrainedNetwork):
    def __init__(self, architecture: str, folder: Path, pretrained: bool) -> None:
        super().__init__()
        self._architecture = architecture
        self.model = model = _load(folder, pretrained)
        self._is_marian = model.config.model_type == "marian"
        self.start = model.config.decoder_start_token_id
        self.second_encoder = None
        if architecture == "rat-sep":
            self.second_encoder = copy.deepcopy(model.get_encoder())
            self.second_encoder.embed_tokens = model.get_encoder().embed_tokens

    def logits(self, examples: Sequence[Example], fed: Tensor) -> Tensor:
        states, real = self.encode(examples)
        logits: Tensor = self.model(
            encoder_outputs=(states,), attention_mask=real, decoder_input_ids=fed, use_cache=False
        ).logits
        # Marian's last token pads and starts. The engine never lets it be chosen.
        return (
            logits[..., :-1] if self._is_marian and self.start == logits.shape[-1] - 1 else logits
        )

    def encode(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """All that the decoder sees of each example, padded, and which places are real."""
        rows = [lay_out(self._architecture, e.source, e.matches) for e in examples]  # type: ignore[arg-type]
        outputs, starts, filled = [], dict[int, int](), 0
        for group in _alike([passage for row in rows for passage in row]):
            encoder = self.second_encoder if group[0].second_encoder else None
            tokens, real = self.padded(passage.tokens for passage in group)
            states = (encoder or self.model.get_encoder())(input_ids=tokens, attention_mask=real)
            outputs.append(states.last_hidden_state.flatten(0, 1))
            starts |= {id(p): filled + n * tokens.shape[1] for n, p in enumerate(group)}
            filled += tokens.numel()
        places, real = self.padded(
            [starts[id(p)] + n for p in row for n in range(p.hidden, len(p.tokens))] for row in rows
        )
        return torch.cat(outputs)[places], real

    def weights(self) -> dict[str, Tensor]:
        named = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        if self._is_marian:
            named["final_logits_bias"] = self.model.final_logits_bias
        prefix = SECOND_ENCODER + "model." * self._is_marian + "encoder"
        second = self.second_encoder.named_parameters(prefix) if self.second_encoder else ()
        return named | {name: p for name, p in second if ".embed_" not in name}


def _load(folder: Path, pretrained: bool) -> Any:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    kind: Any = transformers.AutoModelForSeq2SeqLM
    if pretrained:
        model = kind.from_pretrained(folder, dtype=torch.float32)
    else:
        model = kind.from_config(transformers.AutoConfig.from_pretrained(folder))
    if model.config.model_type == "marian":
        _as_the_engine_reads_marian(model)
    return model


def _as_the_engine_reads_marian(model: Any) -> None:
    encoder, decoder, config = model.get_encoder(), model.get_decoder(), model.config
    if config.share_encoder_decoder_embeddings:
        encoder.embed_tokens.weight = decoder.embed_tokens.weight = model.model.shared.weight
    if config.tie_word_embeddings:
        model.lm_head.weight = decoder.embed_tokens.weight
    for stack in (encoder, decoder):
        stack.embed_positions.requires_grad_(False)


def _alike(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    for passage in sorted(passages, key=lambda p: (p.second_encoder, len(p.tokens))):
        if group and (
            passage.second_encoder != group[0].second_encoder
            or len(passage.tokens) > _LENGTH_RATIO * len(group[0].tokens) + 4
        ):
            yield group
            group = []
        group.append(passage)
    yield group
