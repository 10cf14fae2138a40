"""Whatever the model writes, the program that reads the translation does not fail."""

import random
import re
import shutil
import string
import subprocess
from collections import Counter

import numpy as np
import polib
import pytest
from conftest import T5
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from pyicumessageformat import Parser

from dejadit import Options, Result, Translator
from dejadit.guards.checker import Checker
from dejadit.text.languages import Languages
from dejadit.text.restoring import restore
from dejadit.text.segment import Segment
from dejadit.text.stand_ins import protect
from dejadit.text.terms import TermFinder
from dejadit.text.words import WORD
from dejadit.translation.pipeline import Pipeline
from dejadit.translation.reuse import Query

EN_FR = Languages("en", "fr")
JUNK = ["l'", "%", "{", "}", "X1", "X2s", "%s", "%d", "mot", "-", "'", "1", "#"]


class Unruly:
    """It drops, doubles, shuffles and fuses words, invents syntax, and attends at random."""

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def fits(self, sentence):
        return True

    def translate(self, sentences, advance):
        return {sentence: self.one(sentence.text) for sentence in sentences}

    def one(self, text):
        protected = protect(text, lambda c: c.isascii() and c not in "{}<\\")
        words = [
            w for w in protected.text.split() for _ in range(self.chance.choice([0, 1, 1, 1, 2]))
        ]
        words += self.chance.sample(JUNK, self.chance.randrange(3))
        self.chance.shuffle(words)
        output = "mot " + "".join(word + self.chance.choice(["", " ", " "]) for word in words)
        return Result(text, restore(protected, output).text, "plain", 0.5)

    def align(self, pairs):
        shapes = ([len(WORD.findall(text)) for text in pair[::-1]] for pair in pairs)
        generator = np.random.default_rng(self.chance.randrange(100))
        return [generator.random(shape, np.float32) for shape in shapes]


def translate(text, seed):
    pipeline = Pipeline([], lambda: Unruly(seed), Checker(EN_FR, TermFinder([], EN_FR)))
    (result,) = pipeline.run([Query(Segment(text))]).values()
    assert Counter(re.findall("</?[bi]>", result.target)).keys() == set(
        re.findall("</?[bi]>", text)
    )
    return result.target


def messages(*placeholders):
    atoms = st.sampled_from([*placeholders, "word", "the file", "Stop.", ",", "(a)"])
    tagged = st.builds("<{0}>{1}</{0}>".format, st.sampled_from("bi"), atoms)
    return st.lists(atoms | tagged, min_size=1, max_size=6).map(
        lambda parts: "Use " + " ".join(parts)
    )


seeds = st.integers(0, 10**6)
many = settings(max_examples=200)


@many
@given(messages("%(name)s", "%(size).2f", "%(n)d%%"), seeds)
def test_pythons_percent(text, seed):
    target = translate(text, seed)
    if "%" in text:
        values = {"name": "Ann", "size": 1.5, "n": 7}
        assert (target % values).count("Ann") == (text % values).count("Ann")
    etree.fromstring(f"<p>{target}</p>")


@many
@given(messages("{name}", "{0}", "{size:.2f}"), seeds)
def test_pythons_format(text, seed):
    def fields(message):
        return Counter(field[1:3] for field in string.Formatter().parse(message) if field[1])

    assert fields(translate(text, seed)) == fields(text)


@many
@given(messages("{name}"), messages("#", "{name}"), messages("#"), seeds)
def test_icu(frame, one, other, seed):
    def names(nodes):
        branches = (
            b
            for n in nodes
            if isinstance(n, dict)
            for b in [n.get("contents", []), *n.get("options", {}).values()]
        )
        return {n["name"] for n in nodes if isinstance(n, dict) and not n.get("hash")}.union(
            *map(names, branches)
        )

    text = f"{frame} {{n, plural, one {{{one}}} other {{{other} # {{name}} <b>a</b> <i>b</i>}}}}"
    parse = Parser({"allow_tags": True, "strict_tags": True}).parse
    assert names(parse(translate(text, seed))) == names(parse(text))


@many
@given(messages(":name", "%user%", "__who__", "@me", "$t(a:b c)", "{{x}}", "%{n}", "$VAR"), seeds)
def test_named_placeholders(text, seed):
    pattern = r":name\b|%user%|__who__|@me\b|\$t\(a:b c\)|\{\{x\}\}|%\{n\}|\$VAR\b"
    assert Counter(re.findall(pattern, translate(text, seed))) == Counter(re.findall(pattern, text))


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
@settings(max_examples=10)
@given(
    st.lists(messages("%s", "%d", "%.2f", "%lu%%"), min_size=30, max_size=30, unique=True), seeds
)
def test_msgfmt(tmp_path, texts, seed):
    catalogue = polib.POFile()
    catalogue.metadata["Content-Type"] = "text/plain; charset=UTF-8"
    for text in (text for text in texts if "%" in text):
        catalogue.append(
            polib.POEntry(msgid=text, msgstr=translate(text, seed), flags=["c-format"])
        )
    catalogue.save(tmp_path / "a.po")
    done = subprocess.run(
        ["msgfmt", "--check-format", "-o", "-", tmp_path / "a.po"], capture_output=True
    )
    assert not done.stderr, done.stderr


@pytest.mark.parametrize(
    ("language", "text", "pattern"),
    [
        ("de", "Welcome, <strong>%(name)s</strong>.", r"<strong>%\(name\)s</strong>"),
        ("de", "It costs <b>%.2f</b> now.", r"<b>%\.2f</b>"),
        ("de", "Use %<fast mode%> only once.", r"^[^X]* %<[\w -]*[Mm]odus%> [^X]*$"),
        ("de", "Your :product expires in :days days.", ":product .* :days Tagen"),
        ("fr", "&Print...\tCtrl+P", r"&\w.*\tCtrl\+P$"),
        ("de", "De&lete\tDel", r"&\w.*\tDel$"),
        (
            "de",
            "{{#note}} The shop is closed. We have moved {{/note}}",
            r"^\{\{#note\}\} .* \{\{/note\}\}$",
        ),
        ("de", "Use the following command::", "Befehl[^:]*::$"),
        (
            "fr",
            "{n, plural, one {One file} other {# files}}",
            r"one \{# fichier\}.*other \{# fichiers\}",
        ),
        ("fr", "Ask the <b>user</b>.", "l’<b>utilisateur</b>"),
        ("de", "Ask [[first name]] about the house.", r"\[\[first name\]\] .*Haus"),
    ],
)
def test_with_the_real_model(language, text, pattern):
    options = Options(keep=(r"\[\[.*?\]\]",))
    result = Translator("en", language, model=T5, options=options).translate(text)
    assert re.search(pattern, result.target) and not result.warnings, result


def test_an_exact_match_with_a_wrong_placeholder_is_not_reused(translator, memory):
    memory.add("Hello {name}", "Hallo {Name}")
    assert translator.translate("Hello {name}").target == "Hallo {name}"


def test_a_limit_on_length_is_met_or_reported(translator, write, tmp_path):
    text = "Select the language"
    free = translator.translate(text).target
    entries = (
        f'#, max-length:{n}\nmsgctxt "{n}"\nmsgid "{text}"\nmsgstr ""\n' for n in (len(free) - 1, 3)
    )
    report = translator.translate_file(write("a.pot", "\n".join(entries)), tmp_path / "a.po")
    (_, fitting), (_, too_long) = report.results
    assert (len(fitting.target) < len(free), fitting.warnings) == (True, [])
    assert "the limit is 3" in too_long.warnings[0]


def test_a_sentence_over_two_cues_is_translated_as_one(translator, write, tmp_path):
    cue = "{}\n00:00:01,000 --> 00:00:02,000\n{}\n\n"
    source = write("a.srt", cue.format(1, "I would like to") + cue.format(2, "book a room."))
    report = translator.translate_file(source, tmp_path / "b.srt")
    whole = translator.translate("I would like to book a room.").target
    assert " ".join(result.target for _, result in report.results) == whole


def test_positions_count_from_the_start_of_a_message_of_several_sentences():
    class Swapping(Unruly):
        def one(self, text):
            target = {"Use %s.": "Prends %s.", "Put %d in %s.": "Dans %2$s mets %1$d."}[text]
            return Result(text, target, "plain", 0.5)

    pipeline = Pipeline([], lambda: Swapping(0), Checker(EN_FR, TermFinder([], EN_FR)))
    (result,) = pipeline.run([Query(Segment("Use %s. Put %d in %s."))]).values()
    assert result.target == "Prends %1$s. Dans %3$s mets %2$d."
