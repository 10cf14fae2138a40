"""What the training loop needs from a neural model."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dejadit.training.examples import Example


class TrainedNetwork(nn.Module):
    start: int

    def logits(self, examples: Sequence[Example], fed: Tensor) -> Tensor:
        """[example, position, token], given the decoder's padded input."""
        raise NotImplementedError

    def weights(self) -> dict[str, Tensor]:
        """By the names that the engine reads."""
        return dict(self.named_parameters())

    def forward(self, examples: Sequence[Example], smoothing: float = 0) -> Tensor:
        """The loss, summed over the target tokens."""
        targets, real = self.padded(example.target for example in examples)
        fed = nn.functional.pad(targets[:, :-1], (1, 0), value=self.start)
        logits = self.logits(examples, fed).flatten(0, 1)
        labels = targets.masked_fill(~real, -100).flatten()
        return nn.functional.cross_entropy(
            logits, labels, reduction="sum", label_smoothing=smoothing
        )

    def padded(self, rows: Iterable[Any]) -> tuple[Tensor, Tensor]:
        """The rows as one tensor on the network's device, and which of its places are real."""
        listed = list(rows)
        lengths = np.array([len(row) for row in listed])
        real = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.zeros(real.shape, np.int64)
        tokens[real] = np.concatenate(listed)
        device = next(self.parameters()).device
        return torch.from_numpy(tokens).to(device), torch.from_numpy(real).to(device)
