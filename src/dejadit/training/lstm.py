"""A word-level LSTM with Luong's global attention (the "concat" score) and input feeding."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from dejadit.models.tokenizers.word_level import START
from dejadit.training.examples import Example
from dejadit.training.network import TrainedNetwork
from dejadit.training.recipes import Recipe

LayerStates = list[tuple[Tensor, Tensor]]  # Each layer's hidden vector and cell.


class LstmNetwork(TrainedNetwork):
    start = START

    def __init__(self, recipe: Recipe, source_words: int, target_words: int) -> None:
        super().__init__()
        width, layers = recipe.width, recipe.layers
        self.source_embeddings = nn.Embedding(source_words, width)
        self.target_embeddings = nn.Embedding(target_words, width)
        self.encoder = nn.LSTM(
            width,
            width // (1 + recipe.bidirectional),
            layers,
            batch_first=True,
            dropout=recipe.dropout * (layers > 1),
            bidirectional=recipe.bidirectional,
        )
        cells = (nn.LSTMCell(width if layer else 2 * width, width) for layer in range(layers))
        self.decoder = nn.ModuleList(cells)
        self.key, self.query = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.score = nn.Linear(width, 1, bias=False)
        self.combine = nn.Linear(2 * width, width, bias=False)
        self.output = nn.Linear(width, target_words)
        self.dropout = nn.Dropout(recipe.dropout)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1)

    def logits(self, examples: Sequence[Example], fed: Tensor) -> Tensor:
        source, real, state = self._encode(examples)
        keys, attentional, outputs = self.key(source), torch.zeros_like(source[:, 0]), []
        for word in self.target_embeddings(fed).unbind(1):
            x = torch.cat([word, attentional], 1)
            for layer, cell in enumerate(self.decoder):
                state[layer] = cell(self.dropout(x) if layer else x, state[layer])
                x = state[layer][0]
            scores = self.score(torch.tanh(keys + self.query(x)[:, None]))[..., 0]
            shares = scores.masked_fill(~real, -torch.inf).softmax(1)
            context = (shares[..., None] * source).sum(1)
            attentional = self.dropout(torch.tanh(self.combine(torch.cat([context, x], 1))))
            outputs.append(attentional)
        logits: Tensor = self.output(torch.stack(outputs, 1))
        return logits

    def _encode(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor, LayerStates]:
        tokens, real = self.padded(example.source for example in examples)
        lengths = torch.tensor([len(example.source) for example in examples])
        words = rnn.pack_padded_sequence(self.source_embeddings(tokens), lengths, True, False)
        packed, last = self.encoder(words)
        # A layer's two directions, side by side, start the decoder's layer.
        hidden, cell = (
            part.unflatten(0, (len(self.decoder), -1)).transpose(1, 2).flatten(2) for part in last
        )
        source = rnn.pad_packed_sequence(packed, batch_first=True)[0]
        return source, real, list(zip(hidden, cell, strict=True))
