"""The sets of units that the gate learns each sentence with.

Large memories alone would not teach it to follow one unit, nor to notice that a near match differs.
"""

import random
from collections import defaultdict

from dejadit import Options
from dejadit.decoding.alignment import affinities
from dejadit.methods.recall.method import Recall, Recalled
from dejadit.text.words import WORD, fuzzy_score, letter_words

SMALL_SIZES, MISALIGNED, SURE_LINK = (20, 200, 2000), 0.2, 0.55


class Variants:
    def __init__(self, recall, memory):
        self.recall, self.codec, self.units = recall, recall.codec, list(memory)
        self.memory, self.holders, chance = memory, defaultdict(list), random.Random(0)
        for unit in self.units:
            for word in set(letter_words(unit.source.text)):
                self.holders[word].append(unit)
        ids = {unit.id for unit in self.units}
        kept = (set(chance.sample(sorted(ids), size)) for size in SMALL_SIZES * 2)
        self.small = [Recall(self.codec, [memory.without(ids - each)], Options()) for each in kept]
        samples = [self.codec.unit_texts(unit) for unit in chance.sample(self.units, 300)]
        self.word_pairs = [(s[0], t[0]) for pair in samples for s, t in self.links(*pair)]
        self.long_words = [target for _, target in self.word_pairs if len(target) > 7]
        self.invented = {}

    def with_odd_terms(self, pairs):
        """Some pairs again, with an unrelated word as the translation of one of their words."""
        chance, found = random.Random(0), []
        for source, target in pairs[::3]:
            links = self.links(source, target) if len(source) < 120 and ". " not in source else []
            for word, own in chance.sample(links, len(links)):
                showing = [
                    u
                    for u in self.holders.get(word[0].lower(), [])[:200]
                    if own[0] in WORD.findall(u.target.text)
                ]
                if len(word[0]) > 3 and len(own[0]) > 3 and showing:
                    odd = self.odd_word(own[0], chance)
                    found.append((source, target.replace(own[0], odd)))
                    self.invented[found[-1][1].strip()] = showing, own[0], odd
                    break
        return found

    def odd_word(self, like, chance):
        word = chance.choice(self.long_words)
        return word.capitalize() if like[0].isupper() else word.lower()

    def __call__(self, plan, reference):
        chance = random.Random(plan.sentence.original)
        if reference in self.invented:
            yield self.showing(plan, *self.invented[reference], chance)
            return
        yield plan.found
        yield chance.choice([self.small_memory, self.one_unit])(plan, chance)
        draw = chance.random()
        if draw < 0.15:
            yield self.misaligned(plan.found, chance)
        elif draw < 0.8 and (near := self.edited(plan, reference, chance)):
            few = chance.sample(plan.found, min(len(plan.found), 3))
            others = chance.choice([[], few, self.small_memory(plan, chance), plan.found])
            yield by_score([near, *others[:15]])

    def small_memory(self, plan, chance):
        return getattr(chance.choice(self.small).plan([plan.sentence])[0], "found", [])

    def one_unit(self, plan, chance):
        """Any that has one of the sentence's longer words, alone or in a small memory."""
        source = plan.sentence.original
        words = [w for w in letter_words(source) if len(w) > 3 and self.holders.get(w)]
        if not words:
            return []
        weights = [len(self.holders[word]) ** -0.3 for word in words]
        unit = chance.choice(self.holders[chance.choices(words, weights)[0]])
        (states,) = self.recall.states.get(self.memory.states, [unit])
        others = self.small_memory(plan, chance) if chance.random() < 0.4 else []
        return by_score([Recalled(unit, fuzzy_score(source, unit.source.text), states), *others])

    def showing(self, plan, units, own, odd, chance):
        """One or two units with the odd term, alone or in a small memory."""
        units = chance.sample(units, min(len(units), chance.randint(1, 2)))
        texts = [(s, t.replace(own, odd)) for s, t in map(self.codec.unit_texts, units)]
        scores = [fuzzy_score(plan.sentence.text, source) for source, _ in texts]
        others = [f for f in self.small_memory(plan, chance) if own not in f.unit.target.text]
        found = map(Recalled, units, scores, self.recall.states.compute(texts))
        return by_score([*found, *others[: chance.choice([0, 14])]])

    def misaligned(self, found, chance):
        wrong = [n for n in range(len(found)) if chance.random() < MISALIGNED]
        texts = [
            (self.codec.unit_texts(found[n].unit)[0], chance.choice(self.units).target.text)
            for n in wrong
        ]
        states = dict(zip(wrong, self.recall.states.compute(texts), strict=True))
        return [f._replace(states=states.get(n, f.states)) for n, f in enumerate(found)]

    def edited(self, plan, reference, chance):
        """The sentence's own translation, with a word or two replaced, dropped or added."""
        texts = plan.sentence.text, plan.sentence.disguise(reference)
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            if not (links := self.links(*texts)):
                return None
            link = chance.choice(links)
            alike = [pair for pair in self.word_pairs if shape(pair) == shape([w[0] for w in link])]
            new = chance.choice(alike or self.word_pairs)
            if len(new[0]) > 3 and chance.random() < 0.5:  # A customer's word may be any word.
                new = new[0], self.odd_word(new[1], chance)
            form = chance.choices(["{new}", "", "{new} {old}"], [7, 2, 1])[0]
            texts = [
                " ".join(
                    (
                        text[: old.start()] + form.format(new=word, old=old[0]) + text[old.end() :]
                    ).split()
                )
                for text, old, word in zip(texts, link, new, strict=True)
            ]
        score = fuzzy_score(plan.sentence.text, texts[0])
        if not (all(texts) and score < 1):
            return None
        return Recalled(plan.found[0].unit, score, *self.recall.states.compute([texts]))

    def links(self, source, target):
        """The words that surely translate each other."""
        (shares,) = affinities(self.codec, [(source, target)])
        words = [list(WORD.finditer(text)) for text in (source, target)]
        if not shares.size or shares.shape != (len(words[1]), len(words[0])):
            return []
        shares = shares / shares.sum(axis=1, keepdims=True).clip(1e-9)
        return [
            (words[0][s], words[1][t])
            for t, s in enumerate(shares.argmax(axis=1))
            if shares[t, s] > SURE_LINK and shares[:, s].argmax() == t
            if words[0][s][0].isalpha() and words[1][t][0].isalpha()
        ]


def shape(pair):
    return len(pair[0]) > 3, pair[0][0].isupper(), pair[1][0].isupper()


def by_score(found):
    return sorted(found, key=lambda item: -item.score)
