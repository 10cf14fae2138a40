"""The five ways to join a match to a sentence (Reheman et al., 2023, Table 1), in any language."""

from dataclasses import dataclass

import regex

from dejadit.errors import DejaditError
from dejadit.options import TemplateName
from dejadit.text.languages import base

_FINAL_MARKS = regex.compile(r"\s*[\p{Terminal_Punctuation}…]+$")
_AND = {
    **{"af": "En", "ar": "و", "az": "Və", "bg": "И", "bn": "এবং", "ca": "I", "cs": "A", "cy": "Ac"},
    **{"da": "Og", "de": "Und", "el": "Και", "en": "And", "es": "Y", "et": "Ja", "eu": "Eta"},
    **{"fa": "و", "fi": "Ja", "fr": "Et", "ga": "Agus", "gl": "E", "he": "וגם", "hi": "और"},
    **{"hr": "I", "hu": "És", "hy": "Եվ", "id": "Dan", "is": "Og", "it": "E", "ja": "そして"},
    **{"ka": "და", "ko": "그리고", "lt": "Ir", "lv": "Un", "mk": "И", "ml": "കൂടാതെ", "mr": "आणि"},
    **{"ms": "Dan", "mt": "U", "nl": "En", "no": "Og", "pa": "ਅਤੇ", "pl": "I", "pt": "E"},
    **{"ro": "Și", "ru": "И", "sk": "A", "sl": "In", "sq": "Dhe", "sv": "Och", "sw": "Na"},
    **{"th": "และ", "tl": "At", "tr": "Ve", "uk": "І", "ur": "اور", "vi": "Và", "zh": "而且"},
}


@dataclass(frozen=True)
class Marks:
    period: str = "."
    comma: str = ","
    semicolon: str = ";"
    brackets: str = "()"
    space: str = " "


_MARKS = {
    "zh": Marks("。", "，", "；", "（）", ""),
    "ja": Marks("。", "、", "；", "（）", ""),
    "fr": Marks(semicolon=" ;"),
    "el": Marks(semicolon="·"),
    "hy": Marks(period="։"),
    "ur": Marks("۔", "،", "؛"),
    **dict.fromkeys(("ar", "fa"), Marks(comma="،", semicolon="؛")),
    **dict.fromkeys(("hi", "bn", "pa"), Marks(period="।")),
}


def marks(language: str) -> Marks:
    return _MARKS.get(base(language), Marks())


def lead(text: str, template: TemplateName, language: str) -> str:
    """What goes before the sentence, up to and with the space that parts them."""
    own = marks(language)
    ended = text if _FINAL_MARKS.search(text) else text + own.period
    if template == "parenthesis":
        return own.space.join((own.brackets[0], text, own.brackets[1], ""))
    if template == "directly":
        return ended + own.space
    if template == "conjunction":
        if base(language) not in _AND:
            raise DejaditError(f"No conjunction is known for {language}. Use another --template.")
        return ended + own.space + _AND[base(language)] + own.comma + own.space
    mark = own.comma if template == "comma" else own.semicolon
    return _FINAL_MARKS.sub("", text) + mark + own.space
