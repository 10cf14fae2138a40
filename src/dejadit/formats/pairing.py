"""Which of the files that a user names are a source and its translation."""

import itertools
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats import table
from dejadit.formats.registry import TEXT, format_of
from dejadit.text.languages import parse_tag

_PLACE = re.compile(
    r"(?i)(?:^|/)(?:[a-z]{2}|locales?|i18n|l10n|lang|translations)/|messages|bundle"
)
_LANGUAGE = re.compile(r"(?:^|[._-])([a-z]{2}(?:[_-][A-Za-z]{2,4})?)$")


def pair_up(paths: Sequence[Path]) -> list[tuple[Path, Path | None]]:
    """Each file, with its translation if it is of a format that holds one language."""
    pairs: list[tuple[Path, Path | None]] = []
    remaining = iter(paths)
    for path in remaining:
        if not (path.is_dir() or has_one_language(path)):
            pairs.append((path, None))
            continue
        partner = next(remaining, None)
        if not partner or _kind(partner) != _kind(path):
            raise DejaditError(f"{path} holds one language. Name the translated file after it.")
        pairs += pair_folders(path, partner)[0] if path.is_dir() else [(path, partner)]
    return pairs


def has_one_language(path: Path) -> bool:
    kind = format_of(path)
    if kind is TEXT:
        return not table.has_columns(path)
    return kind.keyed or bool(
        kind.document and kind.endings and not (kind.memory or kind.output_ending)
    )


def _kind(path: Path) -> object:
    return path.is_dir() or (has_one_language(path), format_of(path).keyed)


def documents_in(folder: Path) -> Iterator[Path]:
    """The files of known formats below it, apart from hidden ones."""
    return filter(is_found_in_folders, _visible(folder))


def others_in(folder: Path) -> Iterator[Path]:
    return itertools.filterfalse(is_found_in_folders, _visible(folder))


def is_found_in_folders(path: Path) -> bool:
    kind = format_of(path)
    if kind.is_often_settings and not (
        _without_language(path) != path or _PLACE.search(path.as_posix())
    ):
        return False
    return bool(kind.document) and fnmatchcase(path.name, kind.found_as)


def _visible(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(
            p.startswith((".", "~$")) for p in path.relative_to(folder).parts
        ):
            yield path


def pair_folders(sources: Path, translations: Path) -> tuple[list[tuple[Path, Path]], list[Path]]:
    """By their paths, with or without a language in the name. Also returns those left alone."""
    inner = max(sources, translations, key=lambda folder: len(folder.resolve().parts))

    def files(folder: Path) -> dict[Path, Path]:
        found = documents_in(folder)
        own = (p for p in found if folder is inner or inner.resolve() not in p.resolve().parents)
        return {path.relative_to(folder): path for path in own}

    ours, theirs = files(sources), files(translations)
    pairs = [(ours.pop(name), theirs.pop(name)) for name in list(ours) if name in theirs]
    neutral = {_without_language(name): name for name in theirs}
    for name in list(ours):
        if partner := neutral.pop(_without_language(name), None):
            pairs.append((ours.pop(name), theirs.pop(partner)))
    if not pairs:
        raise DejaditError(f"{sources} and {translations} have no files of the same name.")
    return pairs, [*ours.values(), *theirs.values()]


def _without_language(path: Path) -> Path:
    found = _LANGUAGE.search(path.stem)
    stem = path.stem[: found.start()] if found and parse_tag(found[1]) else path.stem
    return path.with_name(stem + path.suffix)
