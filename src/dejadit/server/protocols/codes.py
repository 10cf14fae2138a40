"""The codes under which languages are offered. A client asks only for those that are listed."""

import functools
from collections import defaultdict
from collections.abc import Iterable

from dejadit.server.engines import Engines
from dejadit.text.languages import Languages, base, compatible, identity

_VARIANTS = {
    "en": ["en-GB", "en-US"],
    "no": ["nb"],
    "pt": ["pt-BR", "pt-PT"],
    "sr": ["sr-Cyrl", "sr-Latn"],
    "tl": ["fil"],
    "zh": ["zh-Hans", "zh-Hant"],
}


@functools.lru_cache(maxsize=4096)
def _spellings(tag: str) -> frozenset[str]:
    """Never one in another script: "zh" would promise Simplified Chinese."""
    language, script = identity(tag)
    known = [code for code in (language, *_VARIANTS.get(language, ())) if compatible(code, tag)]
    is_regional = tag.startswith(f"{language}-") and not tag.endswith(script)
    return frozenset([*(known or [f"{language}-{script}"]), *[tag] * is_regional])


def offered(pairs: Iterable[Languages], engines: Engines) -> dict[str, set[str]]:
    """Each source's targets."""
    targets = defaultdict[str, set[str]](set)
    for source, target in pairs:
        scripts = (c for c in _VARIANTS.get(base(target), ()) if not compatible(c, target))
        others = [code for code in scripts if engines.serves(Languages(source, code))]
        targets[source].update(_spellings(target), others)
    by_code = defaultdict[str, set[str]](set)
    for source, own in targets.items():
        for code in {*_spellings(source), *_VARIANTS.get(base(source), ())}:
            by_code[code] |= own
    return by_code
