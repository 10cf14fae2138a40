"""Random histories of a repository, in every format."""

import json
import plistlib
import random
import re
import shutil
import subprocess
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from capitals import run, sync_in_capitals
from samples import docx, xliff

import dejadit
from dejadit import FileOptions, Memory, paths
from dejadit.files.review import merge_review
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions

WORDS = ["open", "close", "valve", "pump", "lid", "seal", "tank", "slowly", "never", "check"]


def each(template, between=""):
    return lambda items: between.join(template.format(key=k, text=t) for k, t in items)


def workbook(items, path):
    book = openpyxl.Workbook()
    for row in [("en", "de"), *((text, None) for _, text in items)]:
        book.active.append(row)
    book.save(path)


CUE = "1\n00:00:01,000 --> 00:00:02,000\n{text}\n\n"
DATA = '\n  <data name="{key}"><value>{text}</value></data>'
UNIT = "<trans-unit id='{key}'><source>{text}</source></trans-unit>\n"
UNIT_2 = "<unit id='{key}'><segment><source>{text}</source></segment></unit>\n"
KEYED = ("json", "xml", "yml", "properties", "strings", "stringsdict", "resx")
WRITERS = {
    "json": lambda items: json.dumps(dict(items), indent=2),
    "list.json": lambda items: json.dumps({"a": [text for _, text in items]}, indent=2),
    "xml": lambda i: (
        f"<resources>{each('<string name=~{key}~>{text}</string>')(i)}</resources>".replace(
            "~", '"'
        )
    ),
    "yml": lambda items: "en:\n  group:\n" + each("    {key}: {text}\n")(items),
    "list.yml": lambda items: "list:\n" + each("- {text}\n")(items),
    "properties": each("# Note\n{key} = {text}\n"),
    "strings": each('/* Note */\n"{key}" = "{text}";\n', "\n"),
    "stringsdict": lambda items: plistlib.dumps(
        {k: {"NSStringLocalizedFormatKey": t} for k, t in items}
    ),
    "resx": lambda items: f"<root>{each(DATA)(items)}</root>",
    "vtt": lambda items: "WEBVTT\n\n" + each(CUE)(items),
    "mdx": each("<Note>\n  {text}\n</Note>\n", "\n"),
    "pot": each('msgid "{text}"\nmsgstr ""\n', "\n"),
    "xlf": lambda items: xliff(each(UNIT)(items)),
    "2.xlf": lambda i: (
        f"<xliff version='2.0' srcLang='en'><file id='f'>{each(UNIT_2)(i)}</file></xliff>"
    ),
    "csv": lambda items: "en,de\n" + each("{text},\n")(items),
    "xlsx": workbook,
    "md": each("{text}\n", "\n```\ncode\n```\n\n"),
    "html": lambda items: f"<html lang=en><ul>\n{each('<li>{text}</li>')(items)}</ul></html>",
    "docx": lambda items: docx(each("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")(items)),
    "srt": each(CUE),
    "txt": each("{text}\n"),
}


class Killed(BaseException):
    pass


class History:
    """Every text ends in a number of its own, which shows what a translation was made from."""

    def __init__(self, root, kind, seed, monkeypatch):
        self.root, self.kind, self.chance, self.patch = root, kind, random.Random(seed), monkeypatch
        self.count, self.name, self.human = 0, "a", {}
        self.asked = sync_in_capitals(monkeypatch)
        self.items = [(f"k{n}", self.text()) for n in range(4)]
        (root / "en").mkdir(parents=True)
        files = '[[files]]\nsource = "en/*"\ntarget = "{lang}/{path}"\n'
        (root / "dejadit.toml").write_text(f'source = "en"\ntargets = ["de"]\n{files}')
        self.write()
        self.sync()

    source = property(lambda self: self.root / "en" / f"{self.name}.{self.kind}")

    @property
    def output(self):
        return next(path for path in (self.root / "de").iterdir() if path.is_file())

    def text(self):
        self.count += 1
        return " ".join(self.chance.sample(WORDS, self.chance.randint(2, 8))) + f" n{self.count}x"

    def write(self):
        if self.kind == "xlsx":
            workbook(self.items, self.source)
            return
        content = WRITERS[self.kind](self.items)
        self.source.write_bytes(content if isinstance(content, bytes) else content.encode())

    def targets(self):
        document = documents.read(ReadOptions(self.output, "en", "de"))
        texts = (s.target if document.bilingual else s.source for s in document.slots)
        return [text.text for text in texts if text and text.text.strip()]

    def change(self):
        n = self.chance.randrange(len(self.items))
        self.items[n] = self.items[n][0], self.text()
        self.write()

    def insert(self):
        self.items.insert(self.chance.randint(0, len(self.items)), (f"k{self.count}n", self.text()))
        self.write()

    def remove(self):
        if len(self.items) > 3:
            self.human.pop(self.items.pop(self.chance.randrange(len(self.items)))[1], None)
            self.write()

    def reorder(self):
        self.sync()
        self.chance.shuffle(self.items)
        self.write()
        assert self.sync() == []

    def move(self):
        self.sync()
        old, self.name = self.source, self.name + "b"
        old.rename(self.source)
        assert self.sync() == []

    def replace_in(self, path, old, new):
        if not zipfile.is_zipfile(path):
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
            return
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content.replace(old.encode(), new.encode()))

    def edit(self):
        present = self.targets()
        for _, text in self.chance.sample(self.items, 1):
            if (old := self.human.get(text, text.upper())) in present:
                self.human[text] = f"Mein {old}"
                self.replace_in(self.output, old, self.human[text])

    def review(self):
        self.sync()
        text, path = self.chance.choice(self.items)[1], self.root / "review.xlf"
        path.unlink(missing_ok=True)
        run(self.source, path)
        if self.kind.endswith("xlf") or text in self.human:
            return
        self.human[text] = f"Geprüft {text.upper()}"
        self.replace_in(path, text.upper(), self.human[text])
        merge_review(self.source, path, self.output, FileOptions())

    def clone(self):
        self.root = shutil.copytree(self.root, self.root.with_name(self.root.name + "c"))
        self.patch.setenv("DEJADIT_HOME", f"{self.root}-home")

    def kill(self):
        left, staged = self.chance.randrange(4), paths.staged

        def dying(path, *more):
            nonlocal left
            if (left := left - 1) < 0:
                raise Killed
            return staged(path, *more)

        with self.patch.context() as patch, suppress(Killed):
            patch.setattr(paths, "staged", dying)
            dejadit.sync(self.root)

    def git(self, *arguments):
        identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.root, capture_output=True).returncode

    def merge(self):
        """One branch has a correction, and the other a change to the source."""
        self.sync()
        shutil.rmtree(self.root / ".git", ignore_errors=True)
        (self.root / ".gitattributes").write_text("dejadit.lock merge=union\n")
        self.git("init", "-b", "main")
        for step in (lambda: None, self.edit, self.change):
            human = dict(self.human)
            if step == self.change:
                self.git("checkout", "main")
            step()
            dejadit.sync(self.root)
            self.git("add", "-A")
            self.git("commit", "--allow-empty", "-m", "x")
            if step not in (self.edit, self.change):
                self.git("checkout", "-b", "other")
                before = human
        if self.git("merge", "other"):  # The translations themselves collide.
            self.git("merge", "--abort")
            self.human = before

    def snapshot(self):
        return {p: p.read_bytes() for p in (self.output, self.root / "dejadit.lock")}

    def sync(self):
        self.asked.clear()
        dejadit.sync(self.root)
        asked, wanted = list(self.asked), [self.human.get(t, t.upper()) for _, t in self.items]
        order = sorted if self.kind in KEYED else list
        assert order(self.targets()) == order(wanted)
        assert len(list((self.root / "de").glob("[!.]*"))) == 1
        before = self.snapshot()
        assert dejadit.sync(self.root, check=True).problems == []
        assert (dejadit.sync(self.root).changes, self.snapshot()) == ([], before)
        assert not re.search("|".join(WORDS), before[self.root / "dejadit.lock"].decode())
        return asked

    def learnt(self):
        has_one_language = not documents.read(ReadOptions(self.source, "en", "de")).bilingual
        with suppress(dejadit.DejaditError):
            files = [self.source] * has_one_language + [self.output]
            return {unit.target.text for unit in Memory.from_files(files, "en", "de")[0]}
        return set()


STEPS = ["change", "insert", "remove", "reorder", "move", "edit", "edit", "review"]
STEPS += ["clone", "kill", "merge", "sync"]


def play(kind, seed, folder, monkeypatch):
    history = History(folder / "repo", kind, seed, monkeypatch)
    for _ in range(12):
        step = history.chance.choice(STEPS)
        print(step)
        getattr(history, step)()
    history.sync()
    human = {history.human[text] for _, text in history.items if text in history.human}
    # A draft that was edited and not approved is no finished work, where a file has marks.
    assert history.learnt() == (set() if kind.endswith(("pot", "xlf")) else human)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", WRITERS)
def test_no_work_is_lost_and_nothing_is_stale(kind, seed, tmp_path, monkeypatch):
    play(kind, seed, tmp_path, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 40))
@pytest.mark.parametrize("kind", WRITERS)
def test_many_more_histories(kind, seed, tmp_path, monkeypatch):
    play(kind, seed, tmp_path, monkeypatch)
