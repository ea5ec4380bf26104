"""Which sentences an annotator should correct first."""

from collections import Counter
from collections.abc import Iterable
from math import log

from treegraft.corpus.conllu import Sentence
from treegraft.corpus.text import fingerprint, fingerprints, sample
from treegraft.errors import InputError

WORDS = range(4, 31)  # shorter sentences teach little, and longer ones are a toil
MAX_CANDIDATES = 3000


def candidates(sentences: Iterable[Sentence], done: Iterable[Sentence]) -> list[Sentence]:
    """A sample of the sentences of a handy length that are not `done`, each once."""
    known = set(fingerprints(done))
    fitting = (s for s in sentences if len(s) in WORDS and fingerprint(s.words()) not in known)
    drawn = sample(fitting, MAX_CANDIDATES, seed=0, key=Sentence.words)
    if not drawn:
        raise InputError(f"the text has no new sentence of {WORDS[0]} to {WORDS[-1]} words")
    return list({fingerprint(sentence.words()): sentence for sentence in drawn}.values())


def most_useful(parsed: list[Sentence], number: int, done: Iterable[Sentence]) -> list[Sentence]:
    """Those with the most doubt for each word, above all in common words not yet corrected."""
    chosen: list[Sentence] = []
    seen = Counter(form.casefold() for sentence in done for form in sentence.forms)
    counts = Counter(form.casefold() for sentence in parsed for form in sentence.forms)

    def worth(sentence: Sentence) -> float:
        assert sentence.confidence
        doubts = dict(
            zip(map(str.casefold, sentence.forms), sentence.confidence.words, strict=True)
        )
        total = sum((1 - sure) * log(1 + counts[w]) / (1 + seen[w]) for w, sure in doubts.items())
        return total / len(sentence)

    while parsed and len(chosen) < number:
        chosen.append(best := max(parsed, key=worth))
        parsed = [sentence for sentence in parsed if sentence is not best]
        seen.update(map(str.casefold, best.forms))
    return chosen
