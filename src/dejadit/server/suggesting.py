"""The term that a person's correction suggests."""

from rapidfuzz.distance import Levenshtein

from dejadit.server import segment_rows
from dejadit.server.file_job import FileJob
from dejadit.storage.rows import SegmentRow
from dejadit.text.stems import content_stems, root
from dejadit.text.terms import Term
from dejadit.text.words import WORD
from dejadit.translator import Translator

_MOST, _LONGEST = 2, 1000  # Terms; and characters.


def suggested_terms(file: FileJob, row: SegmentRow) -> list[Term]:
    """Where one word took the place of one of the machine's: with the word that it translates."""
    (source, target), text = file.pair, segment_rows.query_of(row).segment.text
    before = segment_rows.first_target_of(row).text
    old, new = WORD.findall(before), WORD.findall(segment_rows.target_of(row).text)
    swaps = [
        (edit.src_pos, new[edit.dest_pos])
        for edit in Levenshtein.editops(old, new)
        if edit.tag == "replace" and new[edit.dest_pos] not in old
        if all(content_stems(word, target) for word in (old[edit.src_pos], new[edit.dest_pos]))
        if root(old[edit.src_pos], target) != root(new[edit.dest_pos], target)
    ]
    engines = file.caller.service.engines
    if not (0 < len(swaps) <= _MOST and len(text) < _LONGEST and engines.is_ready(file.pair)):
        return []
    translator = Translator(*file.pair, model=lambda: engines.route(file.pair))
    (shares,) = translator.local().align([(text, before)])
    words = WORD.findall(text)
    found = [
        (words[int(shares[n].argmax())], word)
        for n, word in swaps
        if shares is not None and shares.shape == (len(old), len(words))
    ]
    return [
        Term(own.lower(), word)
        for own, word in found
        if content_stems(own, source) and not file.checker.terms.uses(own)
    ]
