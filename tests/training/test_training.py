import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
import time

import checkpoints
import numpy as np
import pytest
import safetensors.torch
import torch
from conftest import T5, dense_logits
from toy import UNSEEN, write_toy

from dejadit import DejaditError, Glossary, Options, TrainingOptions, Translator, train
from dejadit.arrays import Ragged
from dejadit.decoding.codec import Codec
from dejadit.models.library import load_model
from dejadit.text.languages import Languages
from dejadit.training import batches, loop, recipes
from dejadit.training.corpus import gather
from dejadit.training.examples import Example, tokenise
from dejadit.training.history import Epoch, History
from dejadit.training.lstm import LstmNetwork
from dejadit.training.optimiser import learning_rate
from dejadit.training.transformer import TransformerNetwork

TRANSFORMERS = ["transformer", "rat-cat", "rat-sep", "rat-si"]
NEURAL = [*TRANSFORMERS, "lstm"]
EVERY = [*NEURAL, "smt"]


def toy_options(architecture):
    length = {"smt": {"epochs": 2}, "lstm": {"epochs": 8}}
    budget = length.get(architecture, {"steps": 400, "batch_tokens": 100})
    matches = 1 if architecture.startswith("rat") else None
    return TrainingOptions(architecture, size="tiny", held_out=20, matches=matches, **budget)


class Killed(Exception):
    pass


def kill_at(monkeypatch, step):
    """Stop a run at a step, with its state saved a few steps before."""
    take_step = loop.Loop._step

    def counted(self, examples):
        if self._at.step == step - 3:
            self._save()
        if self._at.step == step:
            raise Killed
        take_step(self, examples)

    monkeypatch.setattr(loop.Loop, "_step", counted)


@pytest.fixture(scope="module")
def toy_file(tmp_path_factory):
    return write_toy(tmp_path_factory.mktemp("toy") / "toy.tsv")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return tmp_path_factory.mktemp("trained")


@pytest.fixture
def trained(toy_file, folders, monkeypatch):
    """Each architecture is trained once, and is killed and resumed on the way."""

    def get(architecture):
        folder, options = folders / architecture, toy_options(architecture)
        if not folder.exists():
            with monkeypatch.context() as patch, pytest.raises(Killed):
                kill_at(patch, 120)
                patch.setattr("dejadit.training.smt.Tuner.improve", lambda *_: _raise(Killed))
                train(toy_file, folder, "en", "de", options)
            train(toy_file, folder, "en", "de", options, resume=True)
        return folder

    return get


def _raise(error):
    raise error


def torch_network(folder, architecture):
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    if architecture == "lstm":
        sizes = (len(weights[f"{side}_embeddings.weight"]) for side in ("source", "target"))
        network = LstmNetwork(recipes.recipe_for(toy_options("lstm")), *sizes)
    else:
        network = TransformerNetwork(architecture, folder, pretrained=False)
    assert set(network.weights()) == set(weights)
    for name, tensor in network.weights().items():
        tensor.data.copy_(weights[name])
    return network.eval().requires_grad_(False)


def both_logits(network, model, example):
    fed = [model.start, *example.target[:-1]]
    runner = model.runner()
    advance = runner.advance(runner.encode([example.source], [example.matches]), Ragged.of([fed]))
    expected = network.logits([example], torch.tensor([fed]))[0].detach().numpy()
    return dense_logits(runner, advance)[:, : expected.shape[1]], expected


@pytest.mark.parametrize("architecture", EVERY)
def test_a_killed_and_resumed_run_learns_the_toy_task(trained, architecture):
    folder = trained(architecture)
    results = Translator("en", "de", model=folder).translate_batch([s for s, _ in UNSEEN])
    right = sum(
        result.target == target for result, (_, target) in zip(results, UNSEEN, strict=True)
    )
    assert right >= 0.75 * len(UNSEEN)
    assert json.loads((folder / "training.json").read_text())["format"] == 1
    assert (folder / "report.html").read_text().count("data:image/svg") == 2
    assert not (folder / ".training").exists()


@pytest.mark.parametrize("architecture", NEURAL)
def test_the_engine_translates_as_torch_does(trained, architecture):
    folder = trained(architecture)
    network, model = torch_network(folder, architecture), load_model(folder, "float32")
    codec = Codec(model, Languages("en", "de"))
    translator = Translator("en", "de", model=model)
    for n, (source, target) in enumerate(UNSEEN[:8]):
        others = UNSEEN[8 : 8 + n % 4] if model.matches else []
        matches = [codec.match_tokens(text) for _, text in others]
        example = Example(codec.source_tokens(source), codec.target_tokens(target), matches)
        np.testing.assert_allclose(*both_logits(network, model, example), atol=2e-3)
        fed, alone = [model.start], dataclasses.replace(example, matches=())
        while fed[-1] != model.tokenizer.end:
            fed.append(int(network.logits([alone], torch.tensor([fed]))[0, -1].argmax()))
        assert translator.translate(source).target == model.tokenizer.decode(fed[1:])


@pytest.mark.parametrize("architecture", EVERY)
def test_a_trained_folder_keeps_tags_placeholders_and_terms(trained, architecture, write, cli):
    glossary = write("terms.csv", "en,de\npump,Förderwerk\n")
    page = write(
        "page.html", "<p>open <b>valve</b> slowly</p><p>clean pump</p><p>check {name} now</p>"
    )
    arguments = ("--from", "en", "--to", "de", "--model", trained(architecture))
    cli("translate", page, *arguments, "--glossary", glossary, "-o", "out.html")
    text = page.with_name("out.html").read_text(encoding="utf-8")
    assert re.search("<b>[^<]*Ventil[^<]*</b>", text)
    assert "Förderwerk" in text
    assert text.count("{name}") == 1


@pytest.mark.parametrize("architecture", ["lstm", "smt"])
def test_an_unknown_word_is_copied_from_the_source(trained, architecture):
    translator = Translator("en", "de", model=trained(architecture))
    words = translator.translate("open Winterfell valve").target.split()
    assert sorted(words) == ["Ventil", "Winterfell", "öffne"]
    glossary = Glossary.open("terms", "en", "de")
    glossary.add("pump", "Förderwerk")
    with_terms = Translator("en", "de", model=trained(architecture), glossary=glossary)
    assert with_terms.translate("pump").target == "Förderwerk"


def test_each_model_takes_the_methods_that_it_can(trained, memory):
    memory.add("open red valve", "öffne rot Ventil")

    def run(architecture, method):
        options = Options(method=method)
        chosen = Translator("en", "de", memory=memory, model=trained(architecture), options=options)
        return chosen.translate("open red valve now")

    assert [match.target for match in run("rat-si", "auto").matches] == ["öffne rot Ventil"]
    assert run("transformer", "recall").origin == "adapted"
    assert run("lstm", "auto").origin == "plain"
    with pytest.raises(DejaditError, match="trained to read matches"):
        run("transformer", "rat")
    with pytest.raises(DejaditError, match="whole words"):
        run("smt", "recall")
    with pytest.raises(DejaditError, match="does not translate en to fr"):
        Translator("en", "fr", model=trained("lstm"))


@pytest.mark.parametrize(
    ("architecture", "source_sees_matches", "match_sees_source", "matches_see_each_other"),
    [
        ("rat-cat", True, True, True),
        ("rat-sep", False, False, False),
        ("rat-si", False, True, False),
    ],
)
def test_which_positions_influence_which(
    tmp_path, architecture, source_sees_matches, match_sees_source, matches_see_each_other
):
    checkpoints.marian(tmp_path / "base")
    network = TransformerNetwork(architecture, tmp_path / "base", pretrained=True).eval()
    parts = [[5, 6, 7, 0], [8, 9, 0], [10, 11, 12, 13, 0]]

    def seen(parts):
        states, real = network.encode([Example(parts[0], [0], parts[1:])])
        assert real.sum() == 12  # The source once, and each match's own positions.
        return states[0].split([4, 3, 5])

    def changed_by(n):
        other = [[20, *part[1:]] if i == n else part for i, part in enumerate(parts)]
        return [
            not torch.allclose(a, b, atol=1e-6)
            for a, b in zip(seen(parts), seen(other), strict=True)
        ]

    assert changed_by(0) == [True, match_sees_source, match_sees_source]
    assert changed_by(1) == [source_sees_matches, True, matches_see_each_other]
    assert changed_by(2) == [source_sees_matches, matches_see_each_other, True]


@pytest.mark.parametrize("base", ["t5", "marian", "marian-separate"])
def test_a_base_is_fine_tuned_and_runs_the_same_in_the_engine(base, toy_file, tmp_path):
    if base != "t5":
        checkpoints.marian(tmp_path / "base", separate=base.endswith("separate"))
    name = T5 if base == "t5" else str(tmp_path / "base")
    options = TrainingOptions("rat-sep", name, steps=2, batch_tokens=30, held_out=2, matches=2)
    train(toy_file, tmp_path / "out", "en", "de", options)
    network, model = (
        torch_network(tmp_path / "out", "rat-sep"),
        load_model(tmp_path / "out", "float32"),
    )
    codec = Codec(model, Languages("en", "de"))
    tokens = (codec.source_tokens("open the valve"), codec.target_tokens("der Hahn"))
    example = Example(*tokens, [codec.match_tokens("die Pumpe")])
    np.testing.assert_allclose(*both_logits(network, model, example), atol=5e-3)
    first, second = network.model.get_encoder().state_dict(), network.second_encoder.state_dict()
    assert any(not torch.equal(first[key], second[key]) for key in first)


def test_resuming_gives_the_very_weights_of_an_unbroken_run(toy_file, tmp_path, monkeypatch):
    options = dataclasses.replace(toy_options("rat-si"), steps=12)
    train(toy_file, tmp_path / "whole", "en", "de", options)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        kill_at(patch, 8)
        train(toy_file, tmp_path / "broken", "en", "de", options)
    with pytest.raises(DejaditError, match="--resume"):
        train(toy_file, tmp_path / "broken", "en", "de", options)
    with pytest.raises(DejaditError, match=r"other settings \(seed\)"):
        other = dataclasses.replace(options, seed=1)
        train(toy_file, tmp_path / "broken", "en", "de", other, resume=True)
    train(toy_file, tmp_path / "broken", "en", "de", options, resume=True)
    whole, broken = ((tmp_path / n / "model.safetensors").read_bytes() for n in ("whole", "broken"))
    assert whole == broken


def test_the_command_survives_sigkill_and_reports_sensitive_sentences(
    toy_file, write, cli, tmp_path
):
    rules = write("rules.tsv", "open <i>valve\tNeverWritten\t\n")
    arguments = [
        "train",
        toy_file,
        "--from",
        "en",
        "--to",
        "de",
        "--arch",
        "lstm",
        "--size",
        "tiny",
    ]
    arguments += ["--epochs", "2", "--held-out", "9", "--sensitive", rules, "-o", tmp_path / "m"]
    with subprocess.Popen([sys.executable, "-m", "dejadit", *map(str, arguments)]) as process:
        while process.poll() is None and not (tmp_path / "m/.training/state.pt").exists():
            time.sleep(0.02)
        process.kill()
    messages = cli(*arguments, "--resume").stderr
    assert "Resuming at step" in messages
    assert "1 of 1 sensitive sentences fail" in messages
    page = (tmp_path / "m/report.html").read_text()
    assert page.count("data:image/svg") == 3
    assert "open &lt;i&gt;valve" in page
    assert "already finished" in cli(*arguments, "--resume").stderr


def test_two_processes_train_under_torchrun(toy_file, tmp_path):
    arguments = [toy_file, "--from", "en", "--to", "de", "--arch", "rat-sep", "--size", "tiny"]
    arguments += ["--steps", "60", "--batch-tokens", "100", "--matches", "1", "--held-out", "20"]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launch += ["--standalone", "--local-addr", "127.0.0.1", "-m", "dejadit", "train"]
    done = subprocess.run(
        [*launch, *map(str, arguments), "-o", str(tmp_path / "two")],
        capture_output=True,
        text=True,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else None,
    )
    assert done.returncode == 0, done.stderr
    assert "in 2 processes" in done.stderr
    assert done.stderr.count("Epoch 1:") == 1
    options = dataclasses.replace(toy_options("rat-sep"), steps=60)
    alone = train(toy_file, tmp_path / "one", "en", "de", options).best.perplexity
    (epoch,) = json.loads((tmp_path / "two/history.json").read_text())["epochs"]
    assert epoch["perplexity"] == pytest.approx(alone, rel=0.2)


def test_cleaning_says_what_it_dropped(write, memory):
    bad = ["open valve\töffne Ventil"] * 2 + [
        "%s\t%s",
        "a\t" + "b " * 9,
        "word " * 51 + "\t" + "Wort " * 51,
    ]
    bad += ["not translated at all\tnot translated at all", "open %s\töffne", "lonely\t"]
    lines = [*bad, *(f"line {n} of many\tZeile {n} von vielen" for n in range(40))]
    memory.import_file(write("old.tsv", "Shut it\tMach zu\n"))
    memory.add("Shut it", "Schließen")
    corpus = gather([write("data.tsv", "\n".join(lines)), memory], "en", "de", 50, 3)
    assert corpus.dropped == {
        "it is a duplicate": 1,
        "the target is empty": 1,
        "a correction replaced it": 1,
        "a side has no words": 1,
        "a side has over 50 words": 1,
        "one side is far longer than the other": 1,
        "the target is a copy of the source": 1,
        "the sides have different placeholders": 1,
    }
    assert (len(corpus.memory), len(corpus.held_out.sources)) == (39, 3)
    assert not set(corpus.held_out.sources) & {unit.source.text for unit in corpus.memory}


def test_a_pair_is_never_its_own_match_and_some_have_none(write, t5):
    lines = (f"the valve number {n}\tdas Ventil Nummer {n}" for n in range(300))
    corpus = gather([write("data.tsv", "\n".join(lines))], "en", "de", 50, 5)
    examples, _ = tokenise(corpus, Codec(t5, corpus.languages), 3)
    assert all(len(example.matches) == 3 for example in examples)
    assert not any(np.array_equal(e.target, match) for e in examples for match in e.matches)
    seen = [e for step in batches.epoch_steps(examples, recipes.Recipe(), 0, 0) for e in step]
    assert 0.07 < np.mean([not example.matches for example in seen]) < 0.13


def test_the_papers_lstm_has_just_over_220_million_parameters():
    recipe = recipes.recipe_for(TrainingOptions("lstm", size="paper"))
    with torch.device("meta"):
        network = LstmNetwork(recipe, recipe.vocabulary, recipe.vocabulary)
    assert 220e6 < sum(parameter.numel() for parameter in network.parameters()) < 225e6


def test_sgd_is_halved_at_each_stall_and_the_best_epoch_is_kept():
    scores = [(9, 10), (7, 30), (8, 20), (6, 25), (6.5, 28), (6.6, 29)]
    epochs = [Epoch(n, n, 0, 0, *pair, [], 0) for n, pair in enumerate(scores, 1)]
    history = History(0, 0, {}, 0, epochs=epochs)
    recipe = recipes.recipe_for(TrainingOptions("lstm"))
    assert learning_rate(recipe, 5, 10, history.stalls()) == 1 / 8
    assert (history.best.number, history.epochs_without_gain()) == (2, 2)


def test_bad_requests_are_refused_before_anything_is_written(toy_file, write, cli, tmp_path):
    def refusal(*arguments, data=toy_file):
        return cli("train", data, "--from", "en", "-o", "out", *arguments, code=2).stderr

    assert "from scratch" in refusal("--to", "de", "--arch", "lstm", "--base", T5)
    assert "above 0" in refusal("--to", "de", "--steps", "0")
    assert "Only 1 pairs" in refusal("--to", "de", "--arch", "smt", data=write("a.tsv", "a\tb\n"))
    assert "does not translate" in refusal("--to", "fi", "--base", T5)
    assert not (tmp_path / "out").exists()
    write("out/notes.txt", "mine")
    assert "is not empty" in refusal("--to", "de", "--arch", "smt", "--resume")


def test_without_the_extra_the_command_says_what_to_install(toy_file, write, cli, trained):
    for name in ("torch", "thot"):
        blocker = write(f"blocked/{name}.py", f"raise ModuleNotFoundError(name={name!r})")
    env, languages = {"PYTHONPATH": str(blocker.parent)}, ("--from", "en", "--to", "de")
    for architecture, extra in (("lstm", "train"), ("smt", "smt")):
        arguments = ("train", toy_file, *languages, "--arch", architecture, "-o", "out")
        assert f"pip install 'dejadit[{extra}]'" in cli(*arguments, env=env, code=2).stderr
    done = cli("translate", *languages, "--model", trained("lstm"), stdin="open valve\n", env=env)
    assert done.stdout == "öffne Ventil\n"


def test_a_newer_format_or_a_cut_table_is_a_clear_error(trained, tmp_path):
    folder = shutil.copytree(trained("smt"), tmp_path / "copy")
    os.truncate(folder / "phrases.ttable", 100)
    with pytest.raises(DejaditError, match="missing or damaged"):
        load_model(folder)
    (folder / "training.json").write_text('{"format": 2}')
    with pytest.raises(DejaditError, match="newer dejadit"):
        load_model(folder)
