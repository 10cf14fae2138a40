"""`init` and `sync`, as a user runs them."""

import json
import subprocess
import tomllib

import polib
import pytest
from capitals import sync_in_capitals
from conftest import T5

import dejadit
from dejadit import DejaditError

ANDROID = '<resources><string name="a">Save</string></resources>'
POT = 'msgid "Save"\nmsgstr ""\n'


@pytest.fixture
def project(write, tmp_path):
    def project(source="en.json", target="{lang}.json", more=""):
        files = f'[[files]]\nsource = "{source}"\ntarget = "{target}"\n'
        write("dejadit.toml", f'source = "en"\ntargets = ["de"]\nmodel = "{T5}"\n{more}\n{files}')
        return tmp_path

    return project


@pytest.mark.parametrize(
    ("present", "written"),
    [
        (["po/app.pot", "po/de.po"], "po/pt_BR.po"),
        (["locale/app.pot", "locale/de/LC_MESSAGES/app.po"], "locale/pt_BR/LC_MESSAGES/app.po"),
        (
            ["locale/en/LC_MESSAGES/a.po", "locale/de/LC_MESSAGES/a.po"],
            "locale/pt_BR/LC_MESSAGES/a.po",
        ),
        (["public/locales/en/a.json", "public/locales/de/a.json"], "public/locales/pt-BR/a.json"),
        (["i18n/en.json", "i18n/de.json", "node_modules/x/en.json"], "i18n/pt-BR.json"),
        (["res/values/strings.xml", "res/values-de/strings.xml"], "res/values-pt-rBR/strings.xml"),
        (["lib/l10n/app_en.arb", "lib/l10n/app_de.arb"], "lib/l10n/app_pt_BR.arb"),
        (["docs/api/a.md", "docs/de/api/a.md"], "docs/pt-BR/api/a.md"),
        (["docs/en/a.md", "docs/de/a.md"], "docs/pt-BR/a.md"),
        (["docs/a.md", "docs/a.de.md"], "docs/a.pt-BR.md"),
    ],
)
def test_init_finds_a_layout_and_its_languages(write, tmp_path, monkeypatch, present, written):
    for name in present:
        texts = {"pot": POT, "po": POT, "xml": ANDROID, "md": "Save"}
        write(name, texts.get(name.rpartition(".")[2], '{"a": "Save"}'))
    config = dejadit.init(tmp_path)
    assert tomllib.loads(config.read_text())["targets"] == ["de"]
    config.write_text(config.read_text().replace('["de"]', '["pt-BR"]'))
    sync_in_capitals(monkeypatch)
    assert [change.file for change in dejadit.sync(tmp_path).changes] == [written]
    assert "SAVE" in (tmp_path / written).read_text()


def test_sync_learns_from_people_and_check_tells_the_truth(cli, project, write, tmp_path):
    source = {"a": "Shut the main valve.", "b": "You may open the gate.", "c": "%d files"}
    write("en.json", json.dumps(source))
    mine = {"a": "Hauptabsperrhahn schließen.", "b": "Sie dürfen das Hoftor öffnen.", "x": "Alt"}
    write("de.json", json.dumps(mine))
    project()
    assert "missing: '%d files'" in cli("sync", "--check", code=1).stdout
    assert not (tmp_path / "dejadit.lock").exists()
    assert "de.json: 1 new, 1 removed ('x')" in cli("sync").stdout

    write(
        "en.json",
        json.dumps(source | {"b": "You must open the gate.", "d": "Open the main valve."}),
    )
    assert "stale" in cli("sync", "--check", code=1).stdout
    review = {
        each["key"]: each["target"] for each in json.loads(cli("sync", "--json").stdout)["review"]
    }
    assert ("müssen das Hoftor" in review["b"], "Hauptabsperrhahn" in review["d"]) == (True, True)
    cli("sync", "--check")
    write("de.json", (tmp_path / "de.json").read_text().replace("%d", "%s"))
    assert "broken: %d is missing" in cli("sync", "--check", code=1).stdout


@pytest.mark.parametrize(
    ("edit", "stays"),
    [("Öffnen Sie niemals die Tür.", True), ("Sie dürfen die Tür öffnen.", False)],
)
def test_when_both_sides_have_changed_the_model_tells_which_source_an_edit_is_for(
    project, write, tmp_path, monkeypatch, edit, stays
):
    write("en.json", '{"a": "You may open the door."}')
    dejadit.sync(project())
    for command in (
        "init",
        "add en.json",
        "-c user.name=t -c user.email=t@example.com commit -m x",
    ):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    for note in (tmp_path / "home/sources").iterdir():  # As on another machine.
        note.unlink()
    write("en.json", '{"a": "Never open the door."}')
    write("de.json", json.dumps({"a": edit}))
    report = dejadit.sync(tmp_path)
    assert (json.loads((tmp_path / "de.json").read_text())["a"] == edit) == stays
    assert [edit in each.warnings[0] for each in report.review] == [True] * (not stays)


def test_a_draft_that_msgmerge_guessed_is_made_again(project, write, tmp_path, monkeypatch):
    sync_in_capitals(monkeypatch)
    write("a.pot", 'msgid "off"\nmsgstr ""\n\nmsgid "up"\nmsgstr ""\n')
    guessed = '#, fuzzy\n#| msgid "on"\nmsgid "off"\nmsgstr "an"\n'
    write("de.po", f'{guessed}\n#, fuzzy\nmsgid "up"\nmsgstr "hoch?"\n')
    dejadit.sync(project("a.pot", "{lang}.po"))
    assert [message.msgstr for message in polib.pofile(str(tmp_path / "de.po"))] == ["OFF", "hoch?"]


def test_a_languages_own_plural_forms_stay(project, write, tmp_path, monkeypatch):
    sync_in_capitals(monkeypatch)
    write("en.json", '{"n_one": "a", "n_other": "b"}')
    mine = write("de.json", '{"n_zero": "0", "n_one": "x", "n_other": "y", "m_one": "z"}')
    dejadit.sync(project())
    assert mine.read_text() == '{"n_zero": "0", "n_one": "x", "n_other": "y"}'


def test_a_deleted_source_takes_only_machine_output_with_it(project, write, tmp_path, monkeypatch):
    sync_in_capitals(monkeypatch)
    sources = [write(f"en/{name}.md", name * 3) for name in "abc"]
    dejadit.sync(project("en", "{lang}"))
    write("de/b.md", "Mein")
    for source in sources[:2]:
        source.unlink()
    assert "de/b.md has lost its source" in dejadit.sync(tmp_path).notes[0]
    assert sorted(path.name for path in (tmp_path / "de").iterdir()) == ["b.md", "c.md"]


def test_a_large_project_is_not_read_again_until_it_changes(project, write, tmp_path, monkeypatch):
    asked = sync_in_capitals(monkeypatch)
    source = write("en.json", json.dumps({f"k{n}": f"text {n}" for n in range(2000)}))
    dejadit.sync(project())
    with monkeypatch.context() as patch:
        patch.delattr("dejadit.formats.documents.read")
        assert dejadit.sync(tmp_path).changes == []
    source.write_text(source.read_text().replace("text 7", "word 7", 1))
    dejadit.sync(tmp_path)
    assert asked[2000:] == ["word 7"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"more": "glosary = 'x'"}, "line 4: the key 'glosary' is not known. Use glossary"),
        ({"more": "beam = 'x'"}, "line 4: the key 'beam' cannot be 'x'"),
        ({"more": "beam ="}, "at line 4"),
        ({"source": "nothing/*.json"}, "no file matches"),
        ({"source": "*.json", "target": "x/{stem}/../all.json"}, "Two translations would be"),
        ({"target": "en.json"}, "is the input"),
    ],
)
def test_a_bad_project_file_is_refused(project, write, arguments, message):
    write("en.json", "{}")
    write("more.json", "{}")
    with pytest.raises(DejaditError, match=message):
        dejadit.sync(project(**arguments))
