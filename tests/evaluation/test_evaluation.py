import json
import random

import pytest
import sacrebleu
from conftest import ROOT, T5
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from sacrebleu.significance import PairedTest

from dejadit import DejaditError, evaluate
from dejadit.evaluation.metrics import Scorer
from dejadit.evaluation.report import write_report
from dejadit.evaluation.test_set import hold_out
from dejadit.formats.sensitive import contains

EN_DE = {"source": "en", "target": "de"}
WORDS = "der die Hahn Pumpe Sieb öffnen <script>alert(1)</script> $x$ jeden Tag 1,5 . ,"


@pytest.fixture
def finished(write):
    """A test file, and two outputs that are its references with some words changed."""
    rng, words = random.Random(0), WORDS.split()
    references = [" ".join(rng.choices(words, k=rng.randint(4, 30))) for _ in range(60)]
    test = write("test.tsv", "".join(f"{'word ' * n}x\t{r}\n" for n, r in enumerate(references)))
    outputs = {
        label: [
            " ".join(word if rng.random() > noise else rng.choice(words) for word in line.split())
            for line in references
        ]
        for label, noise in (("poor", 0.3), ("<b>$fair", 0.27))
    }
    files = {k: write(f"{n}.txt", "\r\n".join(v)) for n, (k, v) in enumerate(outputs.items())}
    return test, references, outputs, files


def test_scores_intervals_and_p_values_equal_sacrebleus(finished):
    test, references, outputs, files = finished
    found = evaluate(test, compare=files, **EN_DE)
    metrics = {"BLEU": sacrebleu.BLEU(), "chrF": sacrebleu.CHRF(), "TER": sacrebleu.TER()}
    for name, metric in metrics.items():
        for system in found.systems:
            expected = metric.corpus_score(outputs[system.label], [references]).score
            assert system.scores[name].value == pytest.approx(expected)
        assert found.signatures[name] == str(metric.get_signature())
    _, theirs = PairedTest(list(outputs.items()), metrics, [references], "bs", 1000)()
    ours = found.systems[1].scores["BLEU"]
    assert ours.p_value == pytest.approx(theirs["BLEU"][1].p_value, abs=0.002)
    assert (ours.interval[1] - ours.interval[0]) / 2 == pytest.approx(theirs["BLEU"][1].ci, abs=0.1)
    assert [(part.lines, part.label) for part in found.lengths][::9] == [(6, "1–6"), (6, "55–60")]


def test_identical_systems_do_not_differ(finished):
    test, _, _, files = finished
    found = evaluate(test, compare={"a": files["poor"], "b": files["poor"]}, **EN_DE)
    assert found.systems[1].scores["BLEU"].p_value == 1


def lines(most):
    return st.integers(0, most).flatmap(
        lambda size: st.lists(st.sampled_from("abcdefgh"), min_size=size, max_size=size)
    )


@settings(max_examples=150)
@given(lines(12) | lines(70), lines(12) | lines(70))
def test_the_compiled_ter_equals_sacrebleus(output, reference):
    output, reference = " ".join(output), " ".join(reference)
    expected = sacrebleu.TER().corpus_score([output], [[reference]])
    statistics = Scorer([reference], "de").statistics([output], "TER")
    assert statistics.tolist() == [[expected.num_edits, expected.ref_length]]


def test_wer_counts_word_edits():
    scorer = Scorer(["a b c d."], "de")
    assert scorer.score(scorer.statistics(["a x d."], "WER")[0], "WER") == 40


def test_no_twin_of_a_held_out_line_stays_in_the_memory(memory, write):
    forms = ("Part {} is ready", "part {} is ready.", "Part {}  is ready")
    rows = (f"{form.format(n)}\tTeil {n} {i}\n" for n in range(40) for i, form in enumerate(forms))
    memory.import_file(write("a.tsv", "".join(rows)))
    test = hold_out([memory], 500)
    held = {source.split()[1] for source in test.sources}
    assert (len(held), len(test.memories[0]), len(memory)) == (4, 108, 120)
    assert not held & {unit.source.text.split()[1] for unit in test.memories[0]}


def test_one_command_says_what_a_memory_is_worth(cli, memory, write):
    rows = (f"Clean the filter every {n} days.\tSieb alle {n} Tage säubern.\n" for n in range(60))
    memory.import_file(write("a.tsv", "".join(rows)))
    found = json.loads(
        cli("evaluate", "--memory", "test", "--model", T5, "--sweep", "--json").stdout
    )
    bleu = {system["label"]: system["scores"]["BLEU"]["value"] for system in found["systems"]}
    assert bleu["plain"] < bleu["paste"] < bleu["auto"]
    assert [band["label"] for band in found["bands"] if band["share"] == 1] == ["80–99%"]
    sweep = {point["value"]: point["bleu"] for point in found["sweeps"][:6]}
    assert (sweep[0.8], sweep[0.9]) == (bleu["auto"], bleu["plain"])
    assert found["systems"][2]["p90_ms"] is not None


def test_a_sensitive_sentence_guards_the_exit_code(cli, write):
    options = ("--memory", ROOT / "examples/memory.tsv", "--from", "en", "--to", "de")
    rules = "Sentence\tMust not\tMust\nClean the filter every 9 days.\tFilter\tSieb*; 9|neun\n"
    cli("evaluate", *options, "--model", T5, "--sensitive", write("rules.tsv", rules))
    write("rules.tsv", rules + "The house is small.\tHaus\t\n")
    done = cli("evaluate", *options, "--model", T5, "--sensitive", "rules.tsv", code=1)
    assert "Das Haus ist klein.  'Haus' appears" in done.stdout


@pytest.mark.parametrize(
    ("text", "pattern", "found"),
    [
        ("Ein Safe.", "safe", True),
        ("Freitag", "frei", False),
        ("Parkplätze sind kostenfrei", "gratis|*frei", True),
        ("停车是免费的", "免费", True),
    ],
)
def test_sensitive_words_are_whole_words(text, pattern, found):
    assert contains(text, pattern) == found


def test_the_report_stands_alone_and_keeps_text_as_text(finished, tmp_path):
    test, _, _, files = finished
    write_report(evaluate(test, compare=files, **EN_DE), tmp_path / "report.html")
    page = html.parse(tmp_path / "report.html")
    assert page.xpath("//script | //b | //link") == []
    assert {source[:18] for source in page.xpath("//@src")} == {"data:image/svg+xml"}
    assert page.xpath("//ins")
    assert "<script>alert(1)</script>" in page.getroot().text_content()


def test_bad_input(finished, write, memory):
    test, *_ = finished
    with pytest.raises(DejaditError, match=r"has 1 lines, but test\.tsv has 60"):
        evaluate(test, compare={"short": write("short.txt", "one\n")}, **EN_DE)
    with pytest.raises(DejaditError, match="too few to hold some out"):
        evaluate(memory=memory)
    with pytest.raises(DejaditError, match="line 2: the target is empty"):
        evaluate(write("bad.tsv", "a\tb\nc\n"), **EN_DE)
