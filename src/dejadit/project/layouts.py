"""`dejadit init`: finding the usual layouts of translated files."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from dejadit import paths
from dejadit.errors import DejaditError
from dejadit.formats.pairing import is_found_in_folders
from dejadit.formats.registry import format_of
from dejadit.record.lock import LOCK, PROJECT
from dejadit.text.languages import normalise, parse_tag, spellings

_NOT_OURS = {"node_modules", "vendor", "build", "dist", "target", "venv", "site", "_build", "Pods"}
_TAG = r"[a-z]{2,3}(?:[-_](?:r?[A-Z]{2}|[A-Z][a-z]{3}|\d{3}))*"
_FIELD = re.compile(r"\{(\w+)\}")
_USUAL = ("messages", "Messages", "Bundle", "Resources", "Strings")
_PAGES = ("markdown", "mdx", "html")


@dataclass
class FileLayout:
    source: str
    target: str
    exclude: list[str] = field(default_factory=list)


def init(folder: paths.StrPath = ".", source: str = "en", targets: Sequence[str] = ()) -> Path:
    """The targets are those given, and else those that have files already."""
    root, source = Path(folder), normalise(source)
    if (root / PROJECT).exists():
        raise DejaditError(f"{root / PROJECT} exists. Edit it, or delete it first.")
    files = list(_files(root))
    layouts = {
        (each.source, each.target): each for path in files for each in _layouts(path, source, files)
    }
    layouts |= {
        (each.source, each.target): each for each in (*_bundles(files), *_docs(files, source))
    }
    if not layouts:
        raise DejaditError(
            f"{root.resolve()} has no {source} files in a known layout. Give --from if they are "
            f"in another language, or write {PROJECT} by hand."
        )
    present = {tag for layout in layouts.values() for tag in _languages(layout.target, files)}
    wanted = [*map(normalise, targets)] or sorted(present - {source})
    lines = [f"source = {json.dumps(source)}", f"targets = {json.dumps(wanted)}"]
    for layout in layouts.values():
        values = {key: value for key, value in vars(layout).items() if value}
        lines += [
            "",
            "[[files]]",
            *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in values.items()),
        ]
    with paths.staged(root / PROJECT) as scratch:
        scratch.write_text("\n".join([*lines, ""]), encoding="utf-8")
    _let_git_merge(root)
    return root / PROJECT


def _let_git_merge(root: Path) -> None:
    attributes = root / ".gitattributes"
    known = attributes.read_bytes() if attributes.exists() else b""
    is_in_git = any((folder / ".git").exists() for folder in (root, *root.resolve().parents))
    if is_in_git and LOCK.encode() not in known:
        with attributes.open("ab") as file:
            file.write(b"\n" * (known[-1:] not in b"\n") + f"{LOCK} merge=union\n".encode())


def _files(root: Path) -> Iterator[PurePosixPath]:
    for folder, names, files in os.walk(root):
        names[:] = sorted(name for name in names if name[0] != "." and name not in _NOT_OURS)
        found = (Path(folder, name).relative_to(root) for name in sorted(files))
        yield from (PurePosixPath(p.as_posix()) for p in found if is_found_in_folders(p))


def _layouts(
    path: PurePosixPath, language: str, files: Sequence[PurePosixPath]
) -> Iterator[FileLayout]:
    kind, text = format_of(Path(path)), str(path)
    own = "|".join(map(re.escape, spellings(language).values()))
    region = r"(?:[-_][A-Z]{2})?"
    if kind.document == "android":
        if path.parent.name == "values" and path.name == "strings.xml":
            yield FileLayout(text, f"{path.parent}-{{lang_android}}/{path.name}")
    elif kind.document == "xcstrings":
        yield FileLayout(text, text)
    elif kind.output_ending:
        yield FileLayout(text, _catalogues(path, files))
    elif kind.keyed or (
        kind.document == "po" and not any(format_of(Path(f)).output_ending for f in files)
    ):
        folder = re.search(rf"(?<![^/])(?:{own}){region}(?=/|\.lproj/)", text)
        name = re.search(rf"(?<![^/._-])(?:{own}){region}(?=\.\w+\Z)", text)
        if found := name or folder:
            before, after = text[: found.start()], text[found.end() :]
            is_posix = (
                kind.document == "po"
                or before.endswith("_")
                or "_" in found[0]
                or "_locales" in before
            )
            lang = "{lang_posix}" if is_posix else "{lang}"
            if name or not after.startswith("/"):
                yield FileLayout(text, before + lang + after)
            else:
                yield FileLayout(
                    f"{before}{found[0]}/**/*{path.suffix}", f"{before}{lang}/{{path}}"
                )


def _bundles(files: Sequence[PurePosixPath]) -> Iterator[FileLayout]:
    """Java's and .NET's source files have no language in their names."""
    for path in files:
        lang = {"properties": "_{lang_posix}", "resx": ".{lang}"}.get(
            format_of(Path(path)).document
        )
        target = f"{path.with_suffix('')}{lang}{path.suffix}"
        is_translation = re.search(rf"[._]{_TAG}\Z", path.stem)
        if lang and not is_translation and (path.stem in _USUAL or any(_languages(target, files))):
            yield FileLayout(str(path), target)


def _catalogues(template: PurePosixPath, files: Sequence[PurePosixPath]) -> str:
    """Where a template's translations are, or else would usually be."""
    lang, name = "{lang_posix}", f"{template.stem}.po"
    flat = f"{template.parent / lang}.po"
    folders = (
        template.parent,
        template.parent.parent,
        *(template.parent / n for n in ("locale", "locales", "translations", "po")),
    )
    nested = [
        str(folder / lang / inner / name) for folder in folders for inner in ("LC_MESSAGES", "")
    ]
    is_alone = sum(f.parent == template.parent and f.suffix == template.suffix for f in files) == 1
    choices = [*nested, f"{template.parent / template.stem}-{lang}.po", *[flat] * is_alone]
    usual = flat if is_alone and not template.parent.name.startswith("locale") else nested[0]
    return next((choice for choice in choices if any(_languages(choice, files))), usual)


def _docs(files: Sequence[PurePosixPath], language: str) -> Iterator[FileLayout]:
    pages = [
        f
        for f in files
        if f.parts[0] in ("docs", "doc", "content") and format_of(Path(f)).document in _PAGES
    ]
    for top, suffix in sorted({(page.parts[0], page.suffix) for page in pages}):
        folders = {page.parts[1] for page in pages if page.parts[0] == top and len(page.parts) > 2}
        others = [f"{top}/{name}" for name in sorted(folders) if _is_language(name)]
        beside = f"{{dir}}/{{stem}}.{{lang}}{suffix}"
        if language in folders:
            yield FileLayout(f"{top}/{language}/**/*{suffix}", f"{top}/{{lang}}/{{path}}")
        elif tags := sorted(set(_languages(beside, pages))):
            yield FileLayout(
                f"{top}/**/*{suffix}", beside, [f"{top}/**/*.{tag}{suffix}" for tag in tags]
            )
        else:
            yield FileLayout(f"{top}/**/*{suffix}", f"{top}/{{lang}}/{{path}}", others)


def _languages(target: str, files: Sequence[PurePosixPath]) -> Iterator[str]:
    """Those for which a file fits the pattern."""
    if len(parts := _FIELD.split(target)) == 1:
        return
    pattern = "".join(
        re.escape(part) if n % 2 == 0 else f"({_TAG})" if part.startswith("lang") else ".+"
        for n, part in enumerate(parts)
    )
    for found in filter(None, (re.fullmatch(pattern, str(file)) for file in files)):
        if _is_language(name := re.sub(r"-r(?=[A-Z]{2})", "-", found[1])):
            yield normalise(name)


def _is_language(name: str) -> bool:
    """Nearly any three letters are some language's code: "api", "dev", "img"."""
    return bool(re.fullmatch(_TAG, name) and parse_tag(name)) and (
        name[2:3] in ("", "-", "_") or name == "fil"
    )
