"""How published Opus-MT checkpoints differ from a model saved fresh."""

import itertools
import os
import pickle

import checkpoints
import pytest
import torch
from transformers import MarianTokenizer

from dejadit import DejaditError, Options, Translator
from dejadit.models.hub.catalogue import M2M, default_pairs, default_ways
from dejadit.models.library import load_model
from dejadit.text.languages import Languages


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


@pytest.mark.parametrize("separate", [False, True])
def test_ids_come_from_the_vocabulary_files(folder, separate):
    checkpoints.marian(folder, separate=separate)
    ours, theirs = load_model(folder).tokenizer, MarianTokenizer.from_pretrained(folder)
    source, target = "open the q valve", "Hahn q öffnen"
    expected = theirs(source, text_target=target)
    assert ours.source.encode(source) == expected.input_ids[:-1]
    assert ours.target.encode(target) == expected.labels[:-1]
    assert ours.source.unknown in ours.source.encode(source)


def test_a_source_only_piece_decodes_without_its_marker(folder):
    checkpoints.marian(folder)
    tokenizer = load_model(folder).tokenizer
    assert tokenizer.decode(tokenizer.source.encode("open the valve")) == "open the valve"


def test_what_cannot_be_spelt_is_worked_out_from_the_files(folder):
    checkpoints.marian(folder)
    speller = load_model(folder).tokenizer.source
    assert [c for c in "av1 q{|–…™²\xa0🙂" if speller.spells(c)] == list("av1 ")
    result = Translator("en", "de", model=folder).translate("open the {a|b} valve™ 🙂")
    assert all(part in result.target for part in ("{a|b}", "valve™", "🙂"))


def test_punctuation_is_normalised_as_in_training(folder):
    checkpoints.marian(folder)
    codec = Translator("en", "de", model=folder).codec
    curly = codec.protect("“open”，it’s 1？").text
    assert codec.source_tokens(curly) == codec.source_tokens('"open",it\'s 1?')


@pytest.mark.parametrize("beam", [1, 4])
def test_a_model_that_never_ends_stays_within_its_positions(folder, beam):
    checkpoints.marian(folder)
    weights = torch.load(folder / "pytorch_model.bin")
    weights["final_logits_bias"][0, 0] = -100
    torch.save(weights, folder / "pytorch_model.bin")
    translator = Translator("en", "de", model=folder, options=Options(beam=beam))
    for result in translator.translate_batch(["j", "open the valve " * 60]):
        assert result.warnings
        assert result.target.strip()


@pytest.mark.parametrize(
    ("languages", "tokens", "target", "expected"),
    [
        (("eng", "zho"), ["cmn", "cmn_Hans", "cmn_Hant", "yue"], "zh", "cmn_Hans"),
        (("eng", "zho"), ["cmn", "cmn_Hans", "cmn_Hant", "yue"], "zh-TW", "cmn_Hant"),
        (("en", "ROMANCE"), ["fr", "fr_CA", "es", "pt_BR"], "fr", "fr"),
        (("en", "ROMANCE"), ["fr", "fr_CA", "es", "pt_BR"], "fr-CA", "fr_CA"),
        (("eng", "roa"), ["fra", "spa"], "fr", "fra"),
        (("en", "pt"), ["por", "pob"], "pt-BR", "pob"),
        (("en", "pt"), ["por", "pob"], "pt-PT", "por"),
        (("eng", "gmq"), ["dan", "nno", "nob"], "no", "nob"),
        (("en", "ms"), ["ind", "zsm_Latn"], "ms", "zsm_Latn"),
    ],
)
def test_the_language_token_leads_the_source(folder, languages, tokens, target, expected):
    checkpoints.marian(folder, languages=languages, tokens=[f">>{token}<<" for token in tokens])
    codec = Translator("en", target, model=folder).codec
    assert codec.source_tokens("open")[0] == codec.tokenizer.source.ids[f">>{expected}<<"]


@pytest.mark.parametrize(
    ("settings", "pair"),
    [
        ({}, ("en", "fr")),
        ({}, ("de", "en")),
        ({"languages": ("en", "ROMANCE"), "tokens": [">>fr<<", ">>es<<"]}, ("en", "de")),
    ],
)
def test_languages_that_the_model_lacks_are_refused(folder, settings, pair):
    checkpoints.marian(folder, **settings)
    with pytest.raises(DejaditError, match=f"does not translate {pair[0]} to {pair[1]}, only en"):
        Translator(*pair, model=folder)


def test_pickled_code_is_never_run(folder, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    checkpoints.marian(folder)
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(DejaditError, match="holds code"):
        load_model(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("layout", ["zip", "legacy", "safetensors"])
@pytest.mark.parametrize("name", ["*model.*", "source.spm", "vocab.json", "config.json"])
def test_a_cut_off_file_is_named(folder, layout, name):
    checkpoints.marian(folder, weights=layout)
    (path,) = folder.glob(name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(DejaditError, match="missing or damaged"):
        load_model(folder)


@pytest.mark.parametrize(
    ("pair", "names"),
    [
        ("en de-CH", ["en-de google-t5/t5-base", M2M]),
        ("zh-Hant en", ["zh-en", M2M]),
        ("en pt", ["tc-big-en-pt en-ROMANCE", M2M]),
        ("ro en", ["ROMANCE-en", M2M]),
        ("en pl", ["en-zlw", M2M]),
        ("en ja", [f"{M2M} Helsinki-NLP/opus-tatoeba-en-ja"]),
        ("en ko", [M2M]),
        ("zh ja", [M2M]),
        ("ko zh-TW", ["ko-en → en-zh"]),
        ("de fr", ["de-fr", "de-en → en-fr google-t5/t5-base", M2M]),
        ("en tlh", []),
    ],
)
def test_default_models(pair, names):
    ways = default_ways(Languages(*pair.split()))
    found = [" → ".join(" ".join(step.models) for step in way) for way in ways]
    assert [way.replace("Helsinki-NLP/opus-mt-", "") for way in found] == names


def test_every_listed_pair_has_a_default_and_all_major_ones_are_listed():
    major = itertools.permutations(["ar", "de", "en", "es", "fr", "ja", "ko", "pt", "ru", "zh"], 2)
    assert set(major) <= set(default_pairs())
    assert [pair for pair in default_pairs() if not default_ways(pair)] == []
