"""The default models for each pair of languages.

Only names that are known to be published stand here. A model that takes a `>>xx<<` token is given
the one in its own vocabulary that fits the target language (see `direction.py`).
"""

import functools
import itertools
from typing import NamedTuple

from dejadit.text.languages import Languages, base, compatible

# Source language, and the targets for which Helsinki-NLP/opus-mt-<source>-<target> exists.
_DIRECT = {
    "af": "de en es fi fr nl ru sv",
    "ar": "de el en es fr he it pl ru tr",
    "az": "en es tr",
    "bg": "de en es fi fr it ru sv tr uk",
    "bn": "en",
    "ca": "de en es fr it nl pt uk",
    "cs": "de en fi fr sv uk",
    "cy": "en",
    "da": "de en es fi fr no ru",
    "de": "af ar bg ca cs da el en es et eu fi fr he hr hu is it lt ms mt nl no pl tl uk vi",
    "el": "ar fi fr sv",
    "en": (
        "af ar az bg ca cs cy da de el es et eu fi fr ga gl he hi hu hy id is it mk ml mr mt "
        "nl ro ru sk sq sv sw tl uk ur vi zh"
    ),
    "es": (
        "af ar bg ca cs da de el en et eu fi fr gl he hr id is it lt mk mt nl no pl ro ru sl "
        "tl uk vi"
    ),
    "et": "de en es fi fr ru sv",
    "eu": "de en es ru",
    "fi": (
        "af bg cs de el en es et fr he hr hu id is it lv mk mt nl no ro ru sk sl sq sv sw tr uk"
    ),
    "fr": "af ar bg ca de el en es he hr hu id ms mt no pl ro ru sk sl sv tl uk vi",
    "ga": "en",
    "gl": "en es pt",
    "he": "ar de es fi fr it ru sv uk",
    "hi": "en ur",
    "hr": "es fi fr sv",
    "hu": "de en fi fr sv uk",
    "hy": "en ru",
    "id": "en es fi fr sv",
    "is": "de en es fi fr it sv",
    "it": "ar bg ca de en es fr is lt ms sv uk vi",
    "ja": "ar bg da de en es fi fr he hu it ms nl pl pt ru sv tr vi",
    "ka": "en ru",
    "ko": "de en es fi fr hu ru sv",
    "lt": "de es fr it pl ru sv tr",
    "lv": "en es fi fr ru sv",
    "mk": "en es fi fr",
    "ml": "en",
    "mr": "en",
    "ms": "de fr it",
    "mt": "en es fi fr sv",
    "nl": "af ca en es fi fr no sv uk",
    "no": "da de es fi fr nl pl ru sv uk",
    "pa": "en",
    "pl": "ar de en es fr lt no sv uk",
    "pt": "ca gl tl uk",
    "ro": "fi fr sv",
    "ru": "af ar bg da en es et eu fi fr he hy lt lv no sl sv uk vi",
    "sk": "en es fi fr sv",
    "sl": "es fi fr ru sv uk",
    "sq": "en es sv",
    "sv": "af bg cs el en es et fi fr he hr hu id is lv mt nl no ro ru sk sl sq th uk",
    "th": "en fr",
    "tl": "de en es pt",
    "tr": "ar az en es fr lt sv uk",
    "uk": "bg ca cs de en es fi fr he hu it nl no pl pt ru sl sv tr",
    "ur": "en",
    "vi": "de en es fr it ru",
    "zh": "bg de en fi he it ms nl sv uk vi",
}
# Languages with such a model only from English, or only into it.
_FROM_ENGLISH = (
    "bi ee eo fj gv ha ho ht ig kg kj lg ln lu mg mh ng ny om rn rw sg sm sn ss st ti tn to ts "
    "ty xh"
)
_INTO_ENGLISH = (
    "bi ee eo fj gv ha ho ht ig kg kj kl lg ln lu mg mh ng ny om rn rw sg sm sn ss st ti tn to "
    "ts ve wa xh yo"
)
# Pairs with no such model. en-jap, jap-en, tc-big-en-ko, tc-big-ko-en and tc-big-zh-ja are left
# out on purpose: their output is not in the language that the name promises.
_OTHERS = {
    ("en", "pt"): ["tc-big-en-pt", "en-ROMANCE"],
    ("en", "pl"): ["en-zlw"],
    ("en", "no"): ["en-gmq"],
    ("en", "tr"): ["tc-big-en-tr"],
    ("en", "lt"): ["tc-big-en-lt"],
    ("en", "lv"): ["tc-big-en-lv"],
    ("pt", "en"): ["ROMANCE-en"],
    ("ro", "en"): ["ROMANCE-en"],
    ("no", "en"): ["gmq-en"],
    ("he", "en"): ["tc-big-he-en"],
    ("el", "en"): ["tc-big-el-en"],
    ("lt", "en"): ["tc-big-lt-en"],
    **{(language, "en"): ["tc-big-zls-en"] for language in ("bs", "hr", "sl", "sr")},
    **{("en", language): ["en-zls"] for language in ("bs", "hr", "sl", "sr")},
}
_WEAK = {("en", "ja"): "Helsinki-NLP/opus-tatoeba-en-ja"}
M2M = "facebook/m2m100_418M"
_M2M_CODES = (
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl "
    "gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn "
    "mr ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn "
    "tr uk ur uz vi wo xh yi yo zh zu"
)
M2M_CODES = {code: "nso" if code == "ns" else code for code in _M2M_CODES.split()}  # With tags.
PIVOT = "en"


class Leg(NamedTuple):
    """One model's part of the way."""

    models: tuple[str, ...]  # Hub ids, best first.
    languages: Languages


def default_ways(pair: Languages) -> list[tuple[Leg, ...]]:
    """Best first: Opus-MT directly, Opus-MT through English, and then M2M-100."""
    source, target = base(pair.source), base(pair.target)
    halves = Languages(pair.source, PIVOT), Languages(PIVOT, pair.target)
    general = [M2M] * (source in M2M_CODES.values() and _m2m_writes(pair.target))
    general += [_WEAK[source, target]] if (source, target) in _WEAK else []
    ways = [
        (Leg(_bilingual(pair), pair),),
        tuple(Leg(_bilingual(half), half) for half in halves),
        (Leg(tuple(general), pair),),
    ]
    return [way for way in ways if source != target and all(leg.models for leg in way)]


def _bilingual(pair: Languages) -> tuple[str, ...]:
    source, target = map(base, pair)
    direct = target in _targets().get(source, ())
    names = [f"{source}-{target}"] if direct else _OTHERS.get((source, target), [])
    fallback = ["google-t5/t5-base"] * (source == "en" and target in ("de", "fr", "ro"))
    return (*(f"Helsinki-NLP/opus-mt-{name}" for name in names), *fallback)


@functools.cache
def _targets() -> dict[str, set[str]]:
    targets = {source: set(own.split()) for source, own in _DIRECT.items()}
    targets["en"].update(_FROM_ENGLISH.split())
    return targets | {source: {"en"} for source in _INTO_ENGLISH.split()}


def _m2m_writes(language: str) -> bool:
    return base(language) in M2M_CODES.values() and compatible(language, base(language))


@functools.cache
def default_pairs() -> list[Languages]:
    direct = [(source, target) for source, own in _targets().items() for target in sorted(own)]
    bilingual = [*direct, *_OTHERS]
    sources = [source for source, target in bilingual if target == PIVOT]
    targets = [target for source, target in bilingual if source == PIVOT]
    pairs = itertools.chain(
        bilingual,
        itertools.product([PIVOT, *sources], [*targets, "zh-Hant"]),
        itertools.product(M2M_CODES.values(), repeat=2),
    )
    return [Languages(*p) for p in dict.fromkeys(pairs) if base(p[0]) != base(p[1])]
