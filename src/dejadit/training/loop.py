"""The training loop of every neural architecture, on one device or under torchrun."""

import dataclasses
import logging
import math
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import safetensors.torch
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from dejadit import progress
from dejadit.errors import DejaditError
from dejadit.paths import staged
from dejadit.training import batches
from dejadit.training.examples import Example
from dejadit.training.history import Epoch, History
from dejadit.training.network import TrainedNetwork
from dejadit.training.optimiser import learning_rate, new_optimiser
from dejadit.training.session import Session

SAVE_SECONDS = 300  # The most that a kill loses.
_PASS_TOKENS = {"cpu": 4000, "cuda": 16_000}
_log = logging.getLogger(__name__)


@dataclass
class _Position:
    step: int = 0
    in_epoch: int = 0
    loss: float = 0  # Summed over this epoch so far, as are the tokens.
    tokens: int = 0
    seconds: float = 0


class Loop:
    def __init__(
        self,
        session: Session,
        accelerator: Accelerator,
        network: TrainedNetwork,
        examples: Sequence[Example],
        held: Sequence[Example],
    ) -> None:
        self._session, self._recipe, self._accelerator = session, session.recipe, accelerator
        self._examples, self._held, self._network = examples, held, network.to(accelerator.device)
        self._model, self._optimiser = accelerator.prepare(
            network, new_optimiser(network, session.recipe)
        )
        self._pass_tokens = _PASS_TOKENS[accelerator.device.type]
        self._total = session.recipe.steps or session.recipe.epochs * len(self._steps(0))
        self._at = _Position()
        if session.folder.state.exists():
            self._restore()
        self._clock = self._saved = time.monotonic()

    def run(self) -> None:
        with progress.task("Training", self._total - self._at.step) as advance:
            while not self._is_over():
                steps = self._steps(len(self._session.history.epochs))
                self._network.train()
                for examples in steps[self._at.in_epoch :][: self._total - self._at.step]:
                    self._step(examples)
                    advance(1)
                    if time.monotonic() - self._saved > SAVE_SECONDS:
                        self._save()
                        self._say_time_left()
                self._end_epoch()

    def _is_over(self) -> bool:
        history, recipe = self._session.history, self._recipe
        if history.epochs_without_gain() >= recipe.patience:
            _log.info("Stopping early: %d epochs have brought no gain.", recipe.patience)
            return True
        out_of_epochs = not recipe.steps and len(history.epochs) >= recipe.epochs
        return out_of_epochs or (self._at.step >= self._total and not self._at.in_epoch)

    def _steps(self, epoch: int) -> list[list[Example]]:
        return batches.epoch_steps(self._examples, self._recipe, self._session.options.seed, epoch)

    def _step(self, examples: Sequence[Example]) -> None:
        accelerator, recipe, at = self._accelerator, self._recipe, self._at
        rank, processes = accelerator.process_index, accelerator.num_processes
        torch.manual_seed(hash((self._session.options.seed, at.step, rank)) % 2**32)
        tokens = sum(len(example.target) for example in examples)
        by_sgd = recipe.schedule == "halving"  # Its rate of 1 is meant for a loss per sentence.
        own = examples[rank::processes]
        # A process with nothing to do must still join in the exchange of gradients.
        scale = bool(own) * processes / (len(examples) if by_sgd else tokens)
        parts, total = batches.passes(own or examples[:1], self._pass_tokens), 0.0
        for part in parts:
            with nullcontext() if part is parts[-1] else accelerator.no_sync(self._model):
                loss = self._model(part, recipe.smoothing)
                accelerator.backward(loss * scale)
            total += loss.item()
        if not math.isfinite(total):
            raise DejaditError("Training has diverged. Start again with a lower --learning-rate.")
        accelerator.clip_grad_norm_(self._network.parameters(), 5 if by_sgd else 1)
        for group in self._optimiser.param_groups:
            group["lr"] = learning_rate(
                recipe, at.step, self._total, self._session.history.stalls()
            )
        self._optimiser.step()
        self._optimiser.zero_grad()
        at.step, at.in_epoch = at.step + 1, at.in_epoch + 1
        at.loss, at.tokens = at.loss + total, at.tokens + sum(len(e.target) for e in own)

    def _end_epoch(self) -> None:
        session, is_main = self._session, self._accelerator.is_main_process
        (epoch,) = broadcast_object_list([self._measure() if is_main else None])
        session.history.epochs.append(epoch)
        if is_main:
            session.publish(epoch)
        self._at = _Position(self._at.step, seconds=self._at.seconds)
        self._save()

    def _measure(self) -> Epoch:
        session, at = self._session, self._at
        weights = {n: t.detach().cpu().contiguous() for n, t in self._network.weights().items()}
        with staged(session.folder.work / "model.safetensors") as scratch:
            safetensors.torch.save_file(weights, scratch, {"format": "pt"})
        (session.folder.work / "model.safetensors").replace(
            session.folder.candidate / "model.safetensors"
        )
        rate, perplexity = self._optimiser.param_groups[0]["lr"], self._perplexity()
        scores = session.score()
        number, loss = len(session.history.epochs) + 1, at.loss / max(at.tokens, 1)
        return Epoch(number, at.step, loss, rate, perplexity, *scores, self._seconds())

    @torch.no_grad()
    def _perplexity(self) -> float:
        self._network.eval()
        held = sorted(self._held, key=lambda example: len(example.target))
        loss = sum(
            self._network(part).item() for part in batches.passes(held, self._pass_tokens // 4)
        )
        return math.exp(min(loss / sum(len(example.target) for example in held), 50))

    def _seconds(self) -> float:
        before, self._clock = self._clock, time.monotonic()
        self._at.seconds += self._clock - before
        return self._at.seconds

    def _say_time_left(self) -> None:
        step, total = self._at.step, self._total
        minutes = self._seconds() / step * (total - step) / 60
        _log.info(f"Step {step:,} of {total:,}; at most about {minutes:,.0f} minutes left.")

    def _save(self) -> None:
        self._seconds()
        if self._accelerator.is_main_process:
            state = {
                "network": self._network.state_dict(),
                "optimiser": self._optimiser.state_dict(),
                "position": dataclasses.asdict(self._at),
                "history": dataclasses.asdict(self._session.history),
            }
            with (
                staged(self._session.folder.state, exclusive=True) as scratch,
                scratch.open("wb") as file,
            ):
                torch.save(state, file)
        self._saved = time.monotonic()

    def _restore(self) -> None:
        state = torch.load(self._session.folder.state, map_location="cpu", weights_only=True)
        self._network.load_state_dict(state["network"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._at = _Position(**state["position"])
        self._session.history = History.from_fields(state["history"])
        _log.info(f"Resuming at step {self._at.step:,} of {self._total:,}.")
