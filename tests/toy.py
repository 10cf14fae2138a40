"""A model-written toy language pair that a tiny model learns in seconds."""

import random

WORDS = {
    "open": "öffne", "close": "schließe", "clean": "reinige", "check": "prüfe",
    "valve": "Ventil", "pump": "Pumpe", "filter": "Sieb", "seal": "Dichtung",
    "red": "rot", "blue": "blau", "now": "jetzt", "slowly": "langsam",
}  # fmt: skip
NAMES = [f"{a}{b}{c}" for a in "BKLMT" for b in ("ar", "en", "ol", "um") for c in "abdefgiknost"]


def toy_pairs(count, seed=0):
    """Word for word, with now and then a rare name that is copied."""
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        words = rng.sample(list(WORDS), rng.randint(2, 4))
        if rng.random() < 0.35:
            words.insert(rng.randrange(len(words) + 1), rng.choice(NAMES))
        pairs.append((" ".join(words), " ".join(WORDS.get(word, word) for word in words)))
    return pairs


def write_toy(path, count=600):
    path.write_text("".join(f"{s}\t{t}\n" for s, t in toy_pairs(count)), encoding="utf-8")
    return path
