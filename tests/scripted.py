"""A model that says what it is told to, with a real tokenizer and the real decoding loop."""

from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Ragged
from dejadit.models.runtime.interface import DecoderOutput
from dejadit.models.runtime.model import NeuralModel
from dejadit.models.runtime.numbered import Numbered
from dejadit.models.runtime.output_layer import Logits, OutputWeights

WIDTH = 256  # The most tokens that one script uses.


class Reply(NamedTuple):
    """What it says for one request. It says `second` only where a pin rules `first` out."""

    first: str
    second: str = ""
    reads: float = 1  # The share of the source that it attends to.
    ends: bool = True  # Otherwise it starts again, for ever.


class ScriptedModel(NeuralModel):
    takes_pins, name, start, max_tokens, matches = True, "scripted", 0, 512, 0

    def __init__(self, tokenizer, *replies):
        self.tokenizer, self.asked, self._derived = tokenizer, [], {}
        self.replies = [Reply(r) if isinstance(r, str) else r for r in replies]
        self._states = Numbered()
        self._lead = tokenizer.vocabulary.fragment_lead + " "
        texts = (self._lead + text for reply in self.replies for text in reply[:2])
        said = (token for text in texts for token in tokenizer.target.encode(text))
        self._tokens = list(dict.fromkeys([tokenizer.end, *said]))
        weights = np.zeros((len(tokenizer.pieces), WIDTH), np.float32)
        weights[self._tokens, range(len(self._tokens))] = 1
        self._table = OutputWeights.of(weights, None, int8=False)

    def runner(self):
        return self

    def encode(self, sources, matches=()):
        texts = [self.tokenizer.decode(source).partition(": ")[2] for source in sources]
        self.asked += [text.removeprefix(self._lead) for text in texts]
        self._last = [self.replies.pop(0) for _ in sources]
        return self._states.roots(map(self._state, self._last, sources))

    def _state(self, reply, source):
        """A fragment comes after a lead, which is also forced on the output."""
        if self.tokenizer.decode(source).partition(": ")[2].startswith(self._lead):
            first, second = (text and self._lead + text for text in reply[:2])
            reply = reply._replace(first=first, second=second)
        return reply, len(source), ()

    @contextmanager
    def forcing(self, pairs):
        """It scores by the script of its last reply."""
        states = self._states.roots(self._state(self._last[0], source) for source, _ in pairs)
        yield self, self.advance(states, Ragged.of([[self.start, *t[:-1]] for _, t in pairs]))

    def advance(self, states, tokens):
        after = []
        for state, new in zip(states, np.split(tokens.values, tokens.starts[1:-1]), strict=True):
            for token in new.tolist():
                reply, size, fed = self._states[state]
                after.append(state := self._states.add((reply, size, (*fed, token)), state))
        lines = [(reply, size, fed[1:]) for reply, size, fed in (self._states[n] for n in after)]
        hidden = np.zeros((len(lines), WIDTH), np.float32)
        hidden[:, 0] = -60  # A row that has left the script never ends, and so never wins.
        attention = np.zeros((1, len(lines), max(size for _, size, _ in lines)), np.float32)
        skip = len(self.tokenizer.source.encode("translate English to German:"))
        for line, (reply, size, said) in enumerate(lines):
            for text, logit in ((reply.second, 40), (reply.first, 60)):
                own = self.tokenizer.target.encode(text)
                whole = (*own, self.tokenizer.end) if reply.ends else (*own,) * 200
                if whole[: len(said)] == said and len(said) < len(whole):
                    hidden[line, self._tokens.index(whole[len(said)])] = logit
            done = min(len(said) / max(len(own), 1), 1) * reply.reads
            attention[0, line, skip + int(done * (size - skip - 1))] = 1
        return DecoderOutput(np.array(after), hidden, hidden, attention)

    def logits(self, advance, lines):
        return Logits(self._table, advance.hidden[lines])

    def shortlist(self, logits):
        return np.tile(self._tokens, (len(logits.inputs), 1))

    def release(self, states):
        pass
