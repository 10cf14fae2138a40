"""Taking the prompt's traces out of an output."""

import regex

from dejadit.text.words import words

_MARK = r"[\p{Terminal_Punctuation}…]"
_LEADING_MARKS = regex.compile(rf"^(?:{_MARK}|[)）\s])+")
_FINAL_STOP = regex.compile(r"\s*[.;。；।]+$")
_ENDS_IN_MARK = regex.compile(rf"{_MARK}\W*$")
_OPENING, _CLOSING = "(（", ")）"


def clean(output: str, sentence: str, match: tuple[str, str], prefix: str) -> str:
    """The translation alone. Empty if the model only said the match again."""
    source, target = match
    repeats = words(source) == words(sentence)
    if not repeats and output.startswith(prefix.strip()) and prefix.strip()[-1] in _CLOSING:
        output = output.removeprefix(prefix.strip())
    if not _LEADING_MARKS.match(sentence):
        output = _LEADING_MARKS.sub("", output)
    output = _without_stray_brackets(output.strip(), sentence)
    if not _ENDS_IN_MARK.search(sentence):
        output = _FINAL_STOP.sub("", output)
    return "" if not repeats and _is_echo(output, target, sentence, source) else output


def _is_echo(output: str, target: str, sentence: str, source: str) -> bool:
    said, prompted, asked, matched = (
        [word for word in words(text) if word[0].isalnum()]
        for text in (output, target, sentence, source)
    )
    if said == prompted:
        return asked != matched
    # The match and then the translation, where the input is not simply the longer of the two.
    doubled = len(said) > 1.6 * len(prompted) and len(asked) < 1.3 * len(matched)
    return doubled and said[: len(prompted)] == prompted


def _without_stray_brackets(output: str, sentence: str) -> str:
    """Keep a lone bracket only if the sentence has one too, as "a) first" does."""
    pairs, lone = _brackets(output)
    own_pairs, own_lone = _brackets(sentence)
    allowed = {sentence[i] in _OPENING for i in own_lone}
    stray = {i for i in lone if (output[i] in _OPENING) not in allowed}
    wrapped = sentence[0] in _OPENING and sentence.rstrip(".")[-1] in _CLOSING
    for start, end in pairs:
        if not own_pairs or (start == 0 and not output[end + 1 :].strip(".") and not wrapped):
            # "Datei(en)" is the language's own, and no trace of a prompt.
            stray |= {start, end} if start == 0 or output[start - 1].isspace() else set()
    return "".join(character for i, character in enumerate(output) if i not in stray).strip()


def _brackets(text: str) -> tuple[list[tuple[int, int]], list[int]]:
    pairs, lone, opened = [], [], []
    for i, character in enumerate(text):
        if character in _OPENING:
            opened.append(i)
        elif character in _CLOSING and opened:
            pairs.append((opened.pop(), i))
        elif character in _CLOSING:
            lone.append(i)
    return pairs, lone + opened
