"""Who is asking, and the only way from a request to any memory or glossary."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Depends, Request
from starlette.datastructures import Headers

from dejadit.errors import DejaditError, NotFound, TooLarge
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory
from dejadit.memory.opening import serves
from dejadit.options import Options
from dejadit.result import Result
from dejadit.server.admission import check_own_host, is_loopback
from dejadit.server.detection import likeliest
from dejadit.server.failures import Forbidden, Unauthorised
from dejadit.server.service import Service
from dejadit.server.settings import MAX_CHARACTERS, MAX_TEXTS
from dejadit.storage import schema
from dejadit.storage.keys import Grant
from dejadit.storage.rows import NamedRow
from dejadit.text.languages import Languages, compatible, normalise
from dejadit.translation.reuse import Query


def _visible(table: sa.Table) -> sa.Executable:
    named = table.c.id.in_(sa.bindparam("named", expanding=True))
    return (
        table.select().where((table.c.owner == sa.bindparam("tenant")) | named).order_by(table.c.id)
    )


_MEMORIES, _GLOSSARIES = _visible(schema.memories), _visible(schema.glossaries)


@dataclass(frozen=True)
class Resources:
    """What a text is translated with."""

    pair: Languages
    memories: Sequence[Memory]
    glossaries: Sequence[Glossary]
    options: Options


class Caller:
    def __init__(self, service: Service, grant: Grant, identity: str = "") -> None:
        self.service, self.grant, self.tenant = service, grant, grant.tenant
        self.identity = identity  # Tells a tenant's keys apart.

    @classmethod
    def of(cls, service: Service, headers: Headers, key: str | None = None) -> "Caller":
        key = key or headers.get("authorization", "").partition(" ")[2].strip()
        if key and (grant := service.keys.grant(key)):
            return cls(service, grant, hashlib.sha256(f"caller {key}".encode()).hexdigest()[:16])
        if service.keys.exist() or not is_loopback(service.settings.host):
            raise Unauthorised("The key is wrong or revoked." if key else "This needs an API key.")
        check_own_host(headers)
        return cls.local(service, service.settings.memories, service.settings.glossaries)

    @classmethod
    def local(
        cls, service: Service, memories: Sequence[str], glossaries: Sequence[str]
    ) -> "Caller":
        """The installation's owner, with these as the defaults."""
        owner = cls(service, Grant(""))
        ids = (
            [owner.memory(n).store.id for n in memories],
            [owner.glossary(n).id for n in glossaries],
        )
        owner.grant = Grant("", False, *ids)
        return owner

    def writing(self) -> "Caller":
        if self.grant.read_only:
            raise Forbidden("This key is read-only.")
        return self

    def storing(self, size: int) -> "Caller":
        """For a request that stores about this many bytes."""
        self.service.quota.charge(self.tenant, size)
        return self

    @functools.cached_property
    def memory_rows(self) -> list[NamedRow]:
        return self.service.database.typed(
            NamedRow, _MEMORIES, tenant=self.tenant, named=self.grant.memories
        )

    @functools.cached_property
    def glossary_rows(self) -> list[NamedRow]:
        return self.service.database.typed(
            NamedRow, _GLOSSARIES, tenant=self.tenant, named=self.grant.glossaries
        )

    def has_memory(self, name: str) -> bool:
        return any(row.name == name for row in self.memory_rows)

    def memory(self, value: str | int, by: str = "name") -> Memory:
        return self.service.memory(_find(self.memory_rows, by, value, "memory"))

    def glossary(self, value: str | int, by: str = "name") -> Glossary:
        row = _find(self.glossary_rows, by, value, "glossary")
        return Glossary(self.service.database, row.id, row.name, Languages(row.source, row.target))

    def default_memories(self) -> list[Memory]:
        """Those that the key names, or else all of its tenant's."""
        if self.grant.memories or not self.tenant:
            return [self.memory(number, "id") for number in self.grant.memories]
        return list(map(self.service.memory, self.memory_rows))

    def pairs(self) -> list[Languages]:
        own = [Languages(row.source, row.target) for row in self.memory_rows]
        engines = self.service.engines
        return list(dict.fromkeys([*filter(engines.serves, own), *engines.pairs]))

    def choose(
        self,
        source: str | None,
        target: str | None,
        memories: Sequence[Memory] | None = None,
        glossaries: Sequence[Glossary] | None = None,
        sample: str = "",
        **options: Any,
    ) -> Resources:
        """What is None comes from the key. `sample` may have to tell the source language."""
        candidates = self.default_memories() if memories is None else memories
        pair = self._pair(source, target, candidates, sample)
        if memories is None:
            backwards = Languages(pair.target, pair.source)
            memories = [
                m
                for m in candidates
                if any(serves(m.store.languages, *p) for p in (pair, backwards))
            ]
        if glossaries is None:
            named = (self.glossary(number, "id") for number in self.grant.glossaries)
            glossaries = [glossary for glossary in named if serves(glossary.languages, *pair)]
        return Resources(pair, memories, glossaries, replace(self.service.options, **options))

    def _pair(
        self, source: str | None, target: str | None, memories: Sequence[Memory], sample: str
    ) -> Languages:
        own = [memory.store.languages for memory in memories]
        if not target:
            pairs = {pair for pair in own if serves(pair, source, None)}
            if len(pairs) != 1:
                raise DejaditError("Say which language to translate into.")
            target = pairs.pop().target
        target = normalise(target)
        for known in (own, self.service.engines.pairs):
            sources = (pair.source for pair in known if compatible(target, pair.target))
            source = source or likeliest(sample, sources)
        if not source:
            raise DejaditError(f"Say which language to translate into {target} from.")
        return Languages(normalise(source), target)

    def translate(self, queries: Sequence[Query], choice: Resources) -> list[Result]:
        characters = sum(len(query.segment.text) for query in queries)
        if len(queries) > MAX_TEXTS or characters > MAX_CHARACTERS:
            raise TooLarge(
                f"A request takes {MAX_TEXTS:,} texts and {MAX_CHARACTERS:,} characters at most. "
                "Send more as a file."
            )
        with self.service.admitted(self.tenant, characters):
            return self.service.translate(queries, **vars(choice))


def _find(rows: Sequence[NamedRow], field: str, value: object, noun: str) -> NamedRow:
    """The tenant's own comes before one of the installation's that has the same name."""
    if found := [row for row in rows if getattr(row, field) == value]:
        return max(found, key=lambda row: row.owner)
    raise NotFound(
        f"A {noun} that this uses has been deleted."
        if field == "id"
        else f"There is no {noun} {value!r}."
    )


def caller_of(request: Request, key: str | None = None) -> Caller:
    return Caller.of(request.app.state.service, request.headers, key)


def _reader(request: Request) -> Caller:
    return caller_of(request)


def _writer(request: Request) -> Caller:
    caller = caller_of(request).writing()
    if request.method == "DELETE" or request.url.path.endswith("/undo"):
        return caller
    return caller.storing(request.state.received[0])


Reader = Annotated[Caller, Depends(_reader)]
Writer = Annotated[Caller, Depends(_writer)]
