"""A model-written toy language pair that a tiny model learns in seconds."""

import itertools
import random

WORDS = {
    "open": "öffne", "close": "schließe", "clean": "reinige", "check": "prüfe",
    "valve": "Ventil", "pump": "Pumpe", "filter": "Sieb", "seal": "Dichtung",
    "red": "rot", "blue": "blau", "now": "jetzt", "slowly": "langsam",
}  # fmt: skip
_PARTS = ("BKLMT", ("ar", "en", "ol", "um"), "bdfgkmnpst", "aeiou", "lmnrs")
NAMES = list(map("".join, itertools.product(*_PARTS)))
# On a few hundred pairs an LSTM learns them by heart, and gets the order of new ones wrong.
PAIRS = 4000


def toy_pairs(count, seed=0):
    """Word for word, with now and then a rare name that is copied."""
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        words = rng.sample(list(WORDS), rng.randint(2, 4))
        if rng.random() < 0.35:
            words.insert(rng.randrange(len(words) + 1), rng.choice(NAMES))
        pairs.append((" ".join(words), " ".join(WORDS.get(word, word) for word in words)))
    return pairs


_SEEN = set(toy_pairs(PAIRS))
UNSEEN = [p for p in toy_pairs(200, seed=1) if p not in _SEEN and set(p[0].split()) <= set(WORDS)]


def write_toy(path, count=PAIRS):
    path.write_text("".join(f"{s}\t{t}\n" for s, t in toy_pairs(count)), encoding="utf-8")
    return path
