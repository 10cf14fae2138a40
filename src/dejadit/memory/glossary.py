"""Named glossaries in the store."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from dejadit import paths
from dejadit.errors import DejaditError, NotFound
from dejadit.formats import glossaries as files
from dejadit.iterables import chunks
from dejadit.memory.importing import ImportReport
from dejadit.paths import StrPath
from dejadit.storage.database import (
    Database,
    check_name,
    home_database,
    owner_for,
    scratch_database,
)
from dejadit.storage.schema import glossaries, terms
from dejadit.text.languages import Languages, compatible, normalise
from dejadit.text.terms import Term, TermKind

_g = glossaries.c


@dataclass(frozen=True)
class GlossaryInfo:
    name: str
    source: str
    target: str
    terms: int


class Glossary:
    """Terms in one direction. A change counts from the next translation on."""

    def __init__(self, database: Database, number: int, name: str, languages: Languages) -> None:
        self._database, self.id, self.name = database, number, name
        self.source, self.target = self.languages = languages

    @classmethod
    def open(
        cls,
        name: str,
        source: str | None = None,
        target: str | None = None,
        *,
        tenant: str | None = None,
    ) -> "Glossary":
        """Open a glossary of the data folder. Given both languages, create it if it is new."""
        return cls._open(home_database(), owner_for(tenant), name, source, target)

    @classmethod
    def from_file(cls, file: StrPath, source: str, target: str) -> "Glossary":
        """A glossary that lasts as long as this object."""
        languages = Languages(normalise(source), normalise(target))
        return cls.from_terms(languages, files.read(Path(file), languages))

    @classmethod
    def from_terms(cls, languages: Languages, found: Iterable[Term]) -> "Glossary":
        glossary = cls._open(scratch_database(), "", "file", *languages)
        glossary.add_terms(found)
        return glossary

    @classmethod
    def import_into(
        cls, name: str, sources: Sequence[StrPath], source: str | None, target: str | None
    ) -> ImportReport:
        """Import every file or none. A new glossary exists only if that succeeds."""
        known = next(((i.source, i.target) for i in cls.all() if i.name == name), None)
        first, second = known or (
            (None, None) if source and target else files.languages(Path(sources[0]))
        )
        source, target = source or first, target or second
        if not (source and target):
            raise DejaditError(f"{sources[0]} does not settle the languages. Give --from and --to.")
        pair = Languages(normalise(source), normalise(target))
        found = [term for file in sources for term in files.read(Path(file), pair)]
        return cls.open(name, *pair).add_terms(found)

    @classmethod
    def of(cls, given: "Glossary | StrPath", languages: Languages) -> "Glossary":
        """A glossary itself, a stored one's name, or else a file."""
        if not isinstance(given, Glossary):
            stored = str(given) in [info.name for info in cls.all()]
            is_file = not stored and files.is_glossary_file(Path(given))
            given = cls.from_file(given, *languages) if is_file else cls.open(str(given))
        given.check_languages(*languages)
        return given

    @staticmethod
    def all(*, tenant: str | None = None) -> list[GlossaryInfo]:
        size = sa.select(sa.func.count()).where(terms.c.glossary_id == _g.id).scalar_subquery()
        query = sa.select(_g.name, _g.source, _g.target, size).where(_g.owner == owner_for(tenant))
        return [GlossaryInfo(*row) for row in home_database().rows(query.order_by(_g.name))]

    @classmethod
    def _open(
        cls, database: Database, owner: str, name: str, source: str | None, target: str | None
    ) -> "Glossary":
        check_name(name)
        if source and target:
            values = {"name": name, "source": normalise(source), "target": normalise(target)}
            new = database.upsert(glossaries).values(owner=owner, revision=0, **values)
            with database.write() as connection:
                connection.execute(new.on_conflict_do_nothing())
        with database.read() as connection:
            query = glossaries.select().where(_g.owner == owner, _g.name == name)
            row = connection.execute(query).first()
        if row is None:
            raise NotFound(f"There is no glossary {name!r}. Import one, or give --from and --to.")
        glossary = cls(database, row.id, name, Languages(row.source, row.target))
        glossary.check_languages(source or row.source, target or row.target)
        return glossary

    def check_languages(self, source: str, target: str) -> None:
        if not all(map(compatible, (source, target), self.languages)):
            raise DejaditError(
                f"Glossary {self.name!r} goes from {self.languages}, not {source} to {target}."
            )

    def import_file(self, file: StrPath) -> ImportReport:
        return self.add_terms(files.read(Path(file), self.languages))

    def export(self, file: StrPath) -> None:
        with paths.staged(Path(file)) as scratch:
            files.write(scratch, self.languages, self)

    def add(self, source: str, target: str = "", kind: TermKind = "required") -> None:
        """A source may have several targets. Adding a pair again changes its kind."""
        self.add_terms([files.checked_term(source, target, kind)])

    def remove(self, source: str, target: str | None = None) -> None:
        """Remove one pair, or with no target every term with that source."""
        chosen = terms.delete().where(terms.c.glossary_id == self.id, terms.c.source == source)
        with self._change() as connection:
            if not connection.execute(
                chosen if target is None else chosen.where(terms.c.target == target)
            ).rowcount:
                raise NotFound(
                    f"Glossary {self.name!r} has no such term. `glossary list` shows them."
                )

    def delete(self) -> None:
        with self._change() as connection:
            connection.execute(glossaries.delete().where(_g.id == self.id))
        self._database.forget_deleted()

    def revision(self) -> int | None:
        with self._database.read() as connection:
            return connection.execute(sa.select(_g.revision).where(_g.id == self.id)).scalar()

    def __iter__(self) -> Iterator[Term]:
        query = sa.select(terms.c.source, terms.c.target, terms.c.kind).order_by(terms.c.id)
        rows = self._database.rows(query.where(terms.c.glossary_id == self.id))
        return iter([Term(*row) for row in rows])

    def add_terms(self, found: Iterable[Term], replace: Sequence[str] = ()) -> ImportReport:
        """All or none. Terms with the sources in `replace` are removed first."""
        rows = [vars(term) | {"glossary_id": self.id} for term in found]
        new = self._database.upsert(terms)
        changed = new.on_conflict_do_update(
            index_elements=["glossary_id", "source", "target"],
            set_={"kind": new.excluded.kind},
            where=terms.c.kind != new.excluded.kind,
        )
        with self._change() as connection:
            for sources in chunks(replace, 500):
                ours = terms.delete().where(terms.c.glossary_id == self.id)
                connection.execute(ours.where(terms.c.source.in_(sources)))
            counted = changed.execution_options(preserve_rowcount=True)
            added = connection.execute(counted, rows).rowcount if rows else 0
        return ImportReport(added, len(rows) - added)

    @contextmanager
    def _change(self) -> Iterator[sa.Connection]:
        with self._database.write() as connection:
            bump = glossaries.update().values(revision=_g.revision + 1).where(_g.id == self.id)
            if not connection.execute(bump).rowcount:
                raise NotFound(f"Glossary {self.name!r} has been deleted.")
            yield connection
