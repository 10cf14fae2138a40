"""Markdown and MDX as documentation sites write them. Text in ⟨⟩ is what must be translated."""

import re

import pytest
from capitals import run

from dejadit.formats import documents
from dejadit.formats.documents.base import Mark, ReadOptions, Unwritable
from dejadit.text.segment import build


@pytest.fixture
def check(write, tmp_path):
    def check(name, page, newline="\n"):
        page = page.replace("\n", newline)
        run(write(name, re.sub("[⟨⟩]|«.*?»", "", page)), tmp_path / f"out-{name}")
        expected = re.sub("[«»]", "", re.sub("⟨(.*?)⟩", lambda found: found[1].upper(), page))
        assert (tmp_path / f"out-{name}").read_bytes().decode() == expected

    return check


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "page",
    [
        ":::warning\n⟨Back up first.⟩\n:::\n\n:::tip[⟨A title⟩]\n⟨a⟩\n:::\n",
        "::: info ⟨Mine⟩\n⟨b⟩\n:::\n",
        '!!! note\n    ⟨Text⟩\n\n??? note "⟨note⟩"\n\n    ⟨More⟩\n\n        code\n\n⟨After⟩\n',
        '=== "⟨Tab⟩"\n\n    ``` sh\n    pip\n    ```\n\n    1.  ⟨Item⟩\n\n⟨Setext⟩\n===\n',
        "> [!NOTE]\n> ⟨Text⟩\n\n[TOC]\n\n::: module.path\n\n--8<-- file.md\n",
        "⟨One⟩[^a]\n\n[^a]: ⟨a⟩\n[^b]: ⟨Second note⟩\n\n  [^c]:\n    ⟨Indented⟩\n",
        "⟨Term⟩\n: ⟨Its meaning⟩\n\n*[HTML]: ⟨A language⟩\n",
        "⟨At⟩ $80\\%$, $\\alpha_a$, v_{max} ⟨or⟩ \\(x^2\\) ⟨for⟩ $5 ⟨and⟩ $6\n\n$$\na *b* c\n$$\n",
        "⟨See⟩ <math><mi>x</mi></math> ⟨and⟩ <svg><text>y</text></svg> <help@example.com>\n",
        "⟨At⟩ https://example.com/_static ⟨is⟩ {{ items[0] | upper }} :smile: ++ctrl+c++\n",
        "> <div>\n> ⟨one⟩\n> </div>\n\n<del>\n⟨two⟩</del>\n",
        "{{< note >}}\n⟨Text⟩ [⟨a link⟩]({{< ref x >}})\n{{< /note >}}\n",
        "{{< highlight go >}}\nfunc main\n\nx\n{{< /highlight >}}\n",
        "---\ntitle: '⟨It⟩'\nslug: it\ndescription: >\n  ⟨Long⟩\n---\n⟨a⟩\n",
        '+++\ntitle = "⟨It⟩"\ndraft = "no"\n+++\n',
        "[⟨the first steps⟩](#first-steps) [⟨b⟩](#a-1)\n\n## ⟨Other⟩ {#id}\n",
        "[⟨Guide⟩]«[Guide]» ⟨and⟩ [⟨b⟩](<a b> 'Title') &copy; \\* [⟨sic⟩]\n\n[guide]: x\n",
        "| ⟨a⟩ \\| ⟨b⟩ | `x \\| y` |\n|---|---|\n",
    ],
)
def test_markdown(check, page, newline):
    check("a.md", page, newline)


def test_mdx(check):
    check(
        "a.mdx",
        "import { A } from 'a';\nexport const b = {\n\n  c: 'word',\n}\n\n{/* a\nnote */}\n\n"
        '<Tabs items={[{a: "b"}]}\n  title="⟨Pick⟩">\n    <Item label="⟨One⟩">⟨first⟩</Item>\n'
        "    ⟨Indented⟩ <B x={1 > 0}>⟨text⟩</B> {props.a} \\{ ⟨end⟩\n</Tabs>\n",
    )


def fill(path, change):
    document = documents.read(ReadOptions(path, linked=frozenset({"top"})))
    for slot in document.slots:
        slot.fill(build(change(slot.source.parts())), Mark("plain", 0, True))
    return document.save().decode()


def test_a_linked_heading_keeps_its_fragment(write):
    page = write("a.md", "# Top\n## A b\n## A b\n## Free\n[x]: #a-b-1\n")
    assert fill(page, lambda parts: ["Neu"]) == (
        '# <a id="top"></a>Neu\n## Neu\n## <a id="a-b-1"></a>Neu\n## Neu\n[x]: #a-b-1\n'
    )
    assert (
        documents.read(ReadOptions(write("b.md", fill(page, list)))).slots[0].source.text == "Top"
    )


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda p: ["1. *a* [b](c)", *p[1:]], "1\\. \\*a\\* \\[b\\](c)**b**"),
        (lambda p: ["x", p[1], " y ", p[3], "z"], "x **y** z"),
        (lambda p: ["x", p[1], "(y)", p[3], "z"], "x<strong>(y)</strong>z"),
    ],
)
def test_a_translation_is_mended_until_it_reads_back(write, change, expected):
    assert fill(write("a.md", "a **b**"), change) == expected


def test_one_that_cannot_be_mended_is_not_written(write):
    with pytest.raises(Unwritable):
        fill(write("a.md", "a [b](c) [d](e)"), lambda p: [p[1], p[5], "d", p[7], p[3]])
