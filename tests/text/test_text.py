import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejadit.text.restoring import restore
from dejadit.text.sentences import split_sentences, split_to_fit
from dejadit.text.stand_ins import protect

prose = st.text('aB. !?\n\t\r\xa0\u2028。東"(1🙂', max_size=40)
PARTS = (
    "{a}|{{b.c}}|<b>|</b>|C:\\x|~/y|Muñoz|Acme™|…|½|👍🏽|👨\u200d👧|東京|–|X1|word|,|.|\xa0|-| |  "
)


def spells(character):
    return character.isascii() and character not in "{}<\\~^"


@given(prose, st.sampled_from(["en", "zh", "de", "gv"]))
def test_sentences_join_to_the_text(text, language):
    assert "".join(split_sentences(text, language)) == text


@given(prose, st.integers(1, 10))
def test_parts_fit_and_join_to_the_sentence(text, limit):
    parts = split_to_fit(text, lambda part: len(part) <= limit)
    assert "".join(parts) == text
    assert max(map(len, parts)) <= limit


@pytest.mark.parametrize(
    ("text", "count"),
    [("Dr. Lee is in. Go on!", 2), ("Use a?b=1 if x != y.", 1), ("好。走！", 2), ("a\tb", 3)],
)
def test_where_sentences_end(text, count):
    assert len(split_sentences(text, "en")) == count


@given(
    st.lists(st.sampled_from(PARTS.split("|")), min_size=1, max_size=8).map("".join), st.booleans()
)
def test_no_character_is_lost_whatever_the_model_does(text, respell):
    sentence = protect(text.strip(), spells, respell)
    assert all(map(spells, sentence.text))
    special = sorted(c for c in text if not spells(c) and not c.isspace())
    for output in (sentence.text, "nothing of it", f"{sentence.text} {sentence.text}"):
        restored = restore(sentence, output).text
        assert sorted(c for c in restored if not spells(c) and not c.isspace()) == special


@pytest.mark.parametrize(
    ("text", "for_model"),
    [
        ("Hi {name}, see C:\\a\\b.txt.", "Hi X1, see X2."),
        ("© Señor Acme™ said so… 👍🏽", "Senor Acme said so"),
        ("a well-made – new – X1{a}b", "a well-made - new - X1 Y1 b"),
        ("10\xa0mg,  twice", "10 mg, twice"),
    ],
)
def test_a_copying_model_gives_the_text_back(text, for_model):
    sentence = protect(text, spells)
    assert sentence.text == for_model
    assert restore(sentence, for_model) == (text, [])


def test_letters_in_other_shapes_are_simply_read():
    text = unicodedata.normalize("NFD", "ﬁle é")
    assert protect(text, lambda character: character in "file é").text == "file é"
