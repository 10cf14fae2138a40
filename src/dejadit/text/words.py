"""What counts as a word when texts are compared."""

import unicodedata

import regex

# These scripts put no space between words, so each character, with its marks, stands for one.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
WORD = regex.compile(rf"[\w--{UNSPACED}]+|\S\p{{M}}*", regex.V1)
_LETTER = regex.compile(r"\p{L}")


def fold(text: str) -> str:
    """The text without differences of case or Unicode composition."""
    return unicodedata.normalize("NFC", text).casefold()


def words(text: str) -> list[str]:
    """Case-folded words, numbers and punctuation marks: the tokens of the fuzzy score."""
    return WORD.findall(fold(text), concurrent=False)


def has_letters(text: str) -> bool:
    return _LETTER.search(text) is not None


def split_margins(text: str) -> tuple[str, str, str]:
    """Leading white space, the text between, and trailing white space."""
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]
