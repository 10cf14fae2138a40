"""Fit recall's gate on the suite's dev sets and memories. No test set is read.

usage: python scripts/fit_gate.py DATA_FOLDER [-o gate.npz]

Each reference is forced through the model, and the gate learns to raise the next reference token
among the candidates. With an unrelated memory it learns the model's own distribution, so that such
a memory changes nothing.
"""

import argparse
import random
import threading
from pathlib import Path

import numpy as np
import torch
from suite import DOMAINS, UNRELATED, Dataset

from dejadit import Options, Translator
from dejadit.arrays import ints
from dejadit.decoding.batch import focus
from dejadit.decoding.candidates import IMPOSSIBLE, best_tokens
from dejadit.decoding.request import Output, Step
from dejadit.decoding.workers import core_count, on_cores
from dejadit.iterables import chunks
from dejadit.methods.recall.features import FEATURES
from dejadit.methods.recall.gate import SHIPPED, GateWeights
from dejadit.methods.recall.method import Recall

HIDDEN = (64, 32)
EPOCHS, BATCH = 8, 512
NO_GATE = GateWeights(*np.zeros((3, 1, 1), np.float32))


def examples(model, memory, pairs, related):
    """For each reference token: candidates' features, their log-probabilities, and the goal."""
    codec = Translator(memory.source, memory.target, model=model).codec
    recall, groups, lock, found = (
        Recall(codec, [memory], Options(), NO_GATE),
        chunks(pairs, 8),
        threading.Lock(),
        {},
    )

    def work(stop):
        runner = codec.model.runner()
        while not stop.is_set():
            with lock:
                group = next(groups, None)
                number = len(found)
                found[number] = []
            if not group:
                return
            sentences = [codec.protect(source) for source, _ in group]
            for sentence, plan, pair in zip(sentences, recall.plan(sentences), group, strict=True):
                if plan.request.evidence:
                    target = codec.tokenizer.target.encode(sentence.disguise(pair[1]))
                    target = [*target[: codec.model.max_tokens - 1], codec.tokenizer.end]
                    described = describe(codec, runner, recall, plan.request, target)
                    goal = described.tokens == ints(target)[:, None]
                    goal = (
                        goal * (described.scores > IMPOSSIBLE / 2)
                        if related
                        else np.exp(described.scores)
                    )
                    found[number].append((described.features, described.scores, goal))

    on_cores(work, core_count())
    return [example for number in sorted(found) for example in found[number]]


def describe(codec, runner, recall, request, target):
    states = runner.encode([request.source])
    advance = runner.advance(states, [[codec.model.start, *target[:-1]]])
    runner.release(states)
    logits = runner.logits(advance, np.arange(len(target)))
    tokens, scores, totals = best_tokens(logits, codec.tokenizer.never_chosen, 3)
    attention = advance.attention[0]
    alignment = focus(attention, [request] * len(target))
    outputs = [Output(target[:n], alignment=alignment[:n]) for n in range(len(target))]
    seen = ([request.evidence] * len(target), outputs, attention, advance.keys)
    return recall.describer(Step(*seen, logits, totals, tokens, scores))


def collect(arguments):
    found = []
    rng = random.Random(0)
    sets = [Dataset.find(arguments.data, name) for name in DOMAINS if name != arguments.leave_out]
    news = Dataset.find(arguments.data, UNRELATED).pairs("dev")
    for number, dataset in enumerate(sets):
        memory = dataset.memory()
        units = list(memory)
        held = rng.sample(units, arguments.units)
        sources = {unit.source.text for unit in held}
        rest = memory.without({unit.id for unit in units if unit.source.text in sources})
        pairs = [[unit.source.text, unit.target.text] for unit in held]
        found += examples(arguments.model, rest, pairs + dataset.pairs("dev") * arguments.dev, True)
        # A new user's memory: one near match, and little else to go by.
        best = rest.search_batch([source for source, _ in pairs], 1, 0.5)
        near = [pair for pair, matches in zip(pairs, best, strict=True) if matches]
        kept = {matches[0].id for matches in best if matches}
        thin = rest.without({unit.id for unit in rest} - kept)
        found += examples(arguments.model, thin, near, True)
        if memory.target == "de":
            found += examples(
                arguments.model, memory, news[number::2][: 125 if arguments.dev else 60], False
            )
        print(f"{dataset.name}: {len(found)} sentences so far", flush=True)
    return [
        torch.tensor(np.concatenate(part), dtype=torch.float32) for part in zip(*found, strict=True)
    ]


def fit(features, scores, goal):
    torch.manual_seed(0)
    sizes = (FEATURES, *HIDDEN, 1)
    layers = [torch.nn.Linear(*sizes[i : i + 2]) for i in range(3)]
    gate = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    # The last column is the rest of the vocabulary, which the gate cannot move.
    rest = (1 - scores.exp().sum(1, keepdim=True)).clamp(min=1e-6).log()
    goal = torch.cat([goal, (1 - goal.sum(1, keepdim=True)).clamp(min=0)], 1)
    optimizer = torch.optim.AdamW(gate.parameters(), weight_decay=0.02)
    steps = EPOCHS * -(-len(scores) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for epoch in range(EPOCHS):
        total = 0.0
        for rows in torch.randperm(len(scores)).split(BATCH):
            logits = torch.cat([scores[rows] + gate(features[rows]).squeeze(2), rest[rows]], 1)
            loss = torch.nn.functional.cross_entropy(logits, goal[rows])
            loss.backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item() * len(rows)
        print(f"epoch {epoch + 1}: loss {total / len(scores):.4f}", flush=True)
    return GateWeights(*(torch.vstack([x.weight.T, x.bias]).detach().numpy() for x in layers))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--units", type=int, default=500, help="held out from each memory")
    parser.add_argument("--no-dev", dest="dev", action="store_false", help="keep them for scoring")
    parser.add_argument("--leave-out", choices=DOMAINS, help="a set to fit without")
    arguments = parser.parse_args()
    np.savez(arguments.output, **fit(*collect(arguments))._asdict())


if __name__ == "__main__":
    main()
