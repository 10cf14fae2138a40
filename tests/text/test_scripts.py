"""Languages with no spaces, no capitals, or prefixes."""

import pytest

from dejadit import Memory, Translator
from dejadit.guards.checker import Checker
from dejadit.text import markup, placeholders
from dejadit.text.languages import Languages
from dejadit.text.layout import plain_pair
from dejadit.text.scripts import script_share, with_own_marks
from dejadit.text.segment import Segment
from dejadit.text.terms import Term, TermFinder


@pytest.mark.parametrize(
    "item",
    ["%1", "%s", "$name", "%count%", "{n}", ":name", "https://example.org/a", "me@example.org"],
)
@pytest.mark.parametrize("frame", ["これは{}を開く。", "打开{}文件。", "파일 {}개"])
def test_a_placeholder_may_touch_the_words(item, frame):
    assert placeholders.find(frame.format(item)) == [item]


@pytest.mark.parametrize(
    ("language", "term", "right", "wrong"),
    [
        ("ja", "バー", "ツールバーを表示", "ハードを表示"),
        ("ja", "PDF", "文書をPDFに変換", "文書をPDFXに変換"),
        ("ko", "문서", "문서를 저장합니다", "모서리를 저장합니다"),
        ("ru", "окно", "Размер окна", "Размер волокна"),
        ("ru", "ряд", "Конец ряда", "Конец заряда"),
        ("ar", "الجدول", "أضف صفًا للجدول", "أضف صفًا للمستند"),
        ("ar", "صفحة", "رقم الصفحات", "رقم الصف"),
    ],
)
def test_a_term_is_found_as_the_language_writes_it(language, term, right, wrong):
    (use,) = TermFinder([[Term("thing", term)]], ("en", language)).uses("The thing")
    assert (use.met_in(right), use.met_in(wrong)) == (True, False)


def test_a_memory_without_spaces_has_terms():
    memory = Memory.open("office", "en", "ja")
    for verb, own in {"Open": "開く", "Close": "閉じる", "Pick": "選ぶ"}.items():
        memory.add(f"{verb} the template", f"テンプレートを{own}")
        memory.add(f"{verb} the paragraph", f"その段落を{own}")
    assert {(t.source, t.target) for t in memory.terms()} == {
        ("template", "テンプレート"),
        ("paragraph", "段落"),
    }


def test_an_east_asian_accelerator_stands_apart():
    assert markup.put_accelerator("PDFを保存(L)...", "_S") == "PDFを保存(_S)..."
    assert markup.take_accelerator("保存(&S)…") == ("保存…", "&S")
    assert plain_pair(Segment("_Save"), Segment("保存(_S)")) == ("Save", "保存")


def test_marks_are_the_languages_own_unless_the_memory_differs():
    assert (
        with_own_marks("好,打开 a.txt, 共 1,000 个:对吗?", "zh")
        == "好，打开 a.txt，共 1,000 个：对吗？"
    )
    assert with_own_marks("名前: 続けますか?", "ja", ["種類:"]) == "名前: 続けますか？"
    assert [script_share("Открыть", tag) for tag in ("ru", "ja")] == [1, 0]


@pytest.mark.parametrize(
    ("text", "repeats"), [("新しい新しい版", 1), ("条件1、条件2、いろいろ", 0)]
)
def test_a_repeat_without_spaces(text, repeats):
    languages = Languages("en", "ja")
    faults = Checker(languages, TermFinder([], languages))(Segment("New 1 and 2"), Segment(text))
    assert sum(fault.kind == "repeated" for fault in faults) == repeats


@pytest.mark.parametrize("backwards", [False, True])
def test_sentences_are_spaced_as_the_target_needs(backwards):
    step = -1 if backwards else 1
    languages = Languages(*("en", "ja")[::step])
    memory = Memory.open("office", *languages)
    for pair in (("Open it.", "開きます。"), ("Close it.", "閉じます。")):
        memory.add(*pair[::step])
    source, target = ("Open it. Close it.", "開きます。閉じます。")[::step]
    assert (
        Translator(*languages, memory=memory, model=pytest.fail).translate(source).target == target
    )
