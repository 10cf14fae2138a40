"""The benchmark's part on placeholders, tags and terms. It counts with patterns of its own."""

import json
import re
from collections import defaultdict

import sacrebleu
from lxml import etree
from suite import Dataset

from dejadit import Glossary, Translator
from dejadit.guards.base import LAST_RESORT

PRINTF = re.compile(r"%(?:\d+\$)?[-+#0-9.*]*(?:ll|[hlz])?[a-zA-Z%]")
TAG = re.compile(r"</?\w+/?>")


def score(results, metric=sacrebleu.corpus_bleu):
    return metric([result.target for result, _ in results], [[text for _, text in results]]).score


def is_last_resort(result):
    return any(warning.startswith(LAST_RESORT) for warning in result.warnings)


def placeholders_intact(result):
    """Each once, and in the source's order unless they are numbered."""
    source, target = (
        [re.sub(r"\d+\$", "", item) for item in sorted(PRINTF.findall(text), key=position)]
        for text in (result.source, result.target)
    )
    return source == target


def position(item):
    return int(item[1 : item.index("$")]) if "$" in item else 0


def tags_intact(result):
    try:
        etree.fromstring(f"<line>{result.target}</line>")
    except etree.XMLSyntaxError:
        return False
    return sorted(TAG.findall(result.source)) == sorted(TAG.findall(result.target))


def line_terms(dataset, split, pairs):
    """The test set lists each line's terms. Elsewhere they are those that the reference uses."""
    if split == "test":
        lines = (dataset.folder / "test.terms.jsonl").read_text(encoding="utf-8").splitlines()
        return [list(json.loads(line).items()) for line in lines]
    glossary = dataset.pairs("glossary")
    return [
        list({s: t for s, t in glossary if re.search(rf"(?i)\b{s}s?\b", a) and t in b}.items())
        for a, b in pairs
    ]


def with_terms(translator, pairs, terms):
    """Each line has its own terms as its glossary."""
    glossary = Glossary.from_terms(translator.languages, [])
    translator.glossaries, groups, results = [glossary], defaultdict(list), {}
    for number, own in enumerate(terms):
        groups[tuple(own)].append(number)
    for own, numbers in groups.items():
        for term in own:
            glossary.add(*term)
        results |= zip(
            numbers, translator.translate_batch([pairs[n][0] for n in numbers]), strict=True
        )
        for source in {source for source, _ in own}:
            glossary.remove(source.strip())
    return [results[number] for number in range(len(pairs))]


def measure(arguments):
    def rows():
        for name in ("postgres", "salesforce", "sap"):
            dataset = Dataset.find(arguments.data, name)
            pairs, memory = dataset.with_memory(arguments.split)
            for used in (None, memory):
                translator = Translator(*dataset.languages, memory=used, model=arguments.model)
                label = f"{name}, {'with' if used else 'no'} memory"
                runs = {label: translator.translate_batch([source for source, _ in pairs])}
                if name == "sap":
                    terms = line_terms(dataset, arguments.split, pairs)
                    runs[f"{label}, glossary"] = with_terms(translator, pairs, terms)
                    whole = Translator(
                        *dataset.languages,
                        memory=used,
                        model=arguments.model,
                        glossary=dataset.folder / "glossary.tsv",
                    )
                    runs[f"{label}, whole glossary"] = whole.translate_batch([s for s, _ in pairs])
                for label, results in runs.items():
                    if name == "sap":
                        kept = terms_used(results, terms)
                    else:
                        intact = list(
                            map(
                                tags_intact if name == "salesforce" else placeholders_intact,
                                results,
                            )
                        )
                        kept = f"{sum(intact)} of {len(intact)} lines"
                    bleu = score([(r, pair[1]) for r, pair in zip(results, pairs, strict=True)])
                    yield [label, kept, bleu, sum(map(is_last_resort, results))]

    return "Placeholders, tags and terms", ["Set", "Kept", "BLEU", "Last resorts"], rows()


def terms_used(results, terms):
    """Letter for letter in any case; and with each word's last two letters free, if it has six."""
    wanted = [
        (t.lower(), r.target.lower()) for r, own in zip(results, terms, strict=True) for _, t in own
    ]
    exact = sum(term in text for term, text in wanted)
    inflected = sum(
        all((w[:-2] if len(w) > 5 else w) in text for w in t.split()) for t, text in wanted
    )
    return f"{inflected / len(wanted):.1%} of terms ({exact / len(wanted):.1%} letter for letter)"
