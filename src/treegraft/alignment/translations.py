"""What a parser takes from translations: a lexicon, and the pairs to carry trees over."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from treegraft.alignment.lexicon import coverage, induce, learn_respellings
from treegraft.alignment.links import AlignedPair
from treegraft.alignment.parallel import MAX_TOKENS
from treegraft.alignment.trees import LONGEST, SHORTEST, densest, linked_sides
from treegraft.corpus.sampling import fingerprints
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import fingerprint
from treegraft.model.components.base import Component, segmenter_for
from treegraft.model.components.induced_lexicon import TABLE, InducedLexicon, headword
from treegraft.model.components.segmenter import TrainedSegmenter
from treegraft.reading.translations.matching import Pair
from treegraft.reading.translations.pairs import free_translations, read_pairs
from treegraft.segmentation.scripts import unspaced_scripts
from treegraft.segmentation.words import Spelling
from treegraft.support.errors import InputError
from treegraft.support.files import display_name
from treegraft.support.progress import report

FEWEST_PAIRS = 100  # the glosses from 40 verses made `world` worse
SAMPLE = 200  # pairs, by which a side's language and conventions are judged
ENGLISH_THE = 0.025  # English has a larger share of `the` than this
SHOWN = 8
Words = list[str]


@dataclass(frozen=True)
class Translations:
    pairs: Sequence[AlignedPair]  # their `english` side may be any language that `world` knows
    lexicon: InducedLexicon

    def sides(self, words: int) -> tuple[list[Sentence], list[Sentence]]:
        """Return both sides of the best linked pairs, up to so many words, to carry trees over."""
        if not (both := list(map(linked_sides, densest(self.pairs, words)))):
            raise InputError(
                f"the translations have no sentence of {SHORTEST} to {LONGEST} words; "
                "give a list of single words as --lend-from"
            )
        return [own for own, _ in both], [other for _, other in both]


def learn_from(
    translations: Sequence[Sequence[Path]],
    spelling: Spelling,
    components: Sequence[Component] = (),
    text: Sequence[Sentence] = (),
    trees: Sequence[Sentence] = (),
    excluded: Collection[str] = (),
) -> Translations:
    """Read, check and align the translations, and induce a lexicon for the user's sentences.

    The free translations of `text` are aligned too. Those of `trees` are not, or a tree that is
    held out for scoring would have taught the lexicon its own words. So a pair is left out if its
    own side is one of the `trees`, or has a fingerprint that is `excluded`.
    """
    from treegraft.alignment.hmm import best_links, link_probabilities  # loads numba

    forms = [form for sentence in (*text, *trees) for form in sentence.forms]
    read = [read_pairs(files, spelling.language or "") for files in translations]
    for files, pairs in zip(translations, read, strict=True):
        if _is_swapped(pairs, forms, spelling):
            raise InputError(
                f"{' and '.join(map(display_name, files))}: the two sides seem to be swapped; "
                "give your own language first, and then its translation"
            )
    known = {pair.own for pairs in read for pair in pairs}
    read.append([pair for pair in free_translations(text) if pair.own not in known])
    if excluded := {*excluded, *fingerprints(trees)}:
        read = [[p for p in pairs if fingerprint(p.own) not in excluded] for pairs in read]
    words = [each for pairs in read for each in _tokenised(pairs, spelling, components)]
    if len(words) < FEWEST_PAIRS:
        raise InputError(
            f"the translations have {len(words)} pairs of up to {MAX_TOKENS} words, and need "
            f"{FEWEST_PAIRS}; put each sentence or verse on a line of its own"
        )
    report(
        f"Aligning the words of {len(words):,} pairs, of {sum(map(len, read)):,} that were read."
    )
    folded = cache(headword)
    matrices = link_probabilities([([*map(folded, a)], [*map(folded, b)]) for a, b in words])
    aligned = [
        AlignedPair(other, own, best_links(matrix))
        for (own, other), matrix in zip(words, matrices, strict=True)
    ]
    entries = induce(aligned)
    lexicon = InducedLexicon(entries, learn_respellings(entries, forms))
    report("\n".join(_summary(lexicon, forms)))
    return Translations(aligned, lexicon)


def _sample(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: max(1, len(texts) // SAMPLE)]


def _is_english(texts: Sequence[str]) -> bool:
    words = " ".join(_sample(texts)).lower().split()
    return words.count("the") > ENGLISH_THE * len(words)


def _is_swapped(pairs: Sequence[Pair], forms: Sequence[str], spelling: Spelling) -> bool:
    """Whether the second side has far more of the user's words, or else the first is English."""
    own, other = [pair.own for pair in pairs], [pair.other for pair in pairs]
    if not forms:
        return _is_english(own) and not _is_english(other) and spelling.language != "en"
    counts = Counter(form.lower() for form in forms if form.isalpha())
    first, second = (
        sum(counts[word] for word in set(" ".join(side).lower().split())) for side in (own, other)
    )
    return second > max(2 * first, counts.total() / 10)


def _tokenised(
    pairs: Sequence[Pair], spelling: Spelling, components: Sequence[Component]
) -> Iterator[tuple[Words, Words]]:
    """Yield the words of each pair that is short enough to align."""
    own, other = [pair.own for pair in pairs], [pair.other for pair in pairs]
    neural = [each for each in components if isinstance(each, TrainedSegmenter)]
    theirs = Spelling(language="en" if _is_english(other) else None)
    for both in zip(_words(own, spelling, components), _words(other, theirs, neural), strict=True):
        if max(map(len, both)) <= MAX_TOKENS:
            yield both


def _words(
    texts: Sequence[str], spelling: Spelling, components: Sequence[Component]
) -> Iterator[Words]:
    """Cut texts into words. The neural segmenter is slow, so it takes only unspaced scripts."""
    sample = _sample(texts)
    if unspaced_scripts(joined := " ".join(sample)).total() <= len(joined) / 10:
        components = [each for each in components if not isinstance(each, TrainedSegmenter)]
    segmenter = segmenter_for(spelling, components).suited_to(sample)
    for cuts in map(segmenter.cut, texts):
        words: Words = []
        for start, end in cuts.spans():
            parts = (cuts.text[first:last] for first, last in cuts.borders(start, end))
            words += cuts.expansions.get(end - 1) or parts
        yield words


def _summary(lexicon: InducedLexicon, forms: Sequence[str]) -> Iterator[str]:
    commonest = [f"{form} = {entry.gloss}" for form, entry in lexicon.entries.items()][:SHOWN]
    yield f"The lexicon, {TABLE}, has {len(lexicon.entries):,} words: {', '.join(commonest)}, ..."
    if lexicon.respellings:
        changes = (f"'{theirs}' as '{ours}'" for theirs, ours in lexicon.respellings)
        yield f"Your text is spelt otherwise than the translations. It reads {', '.join(changes)}."
    if forms:
        listed, glossed = coverage(lexicon, forms)
        yield (
            f"It has {listed:.0%} of the words of your text, and guesses "
            f"{glossed - listed:.0%} more from their beginnings."
        )
        lacking = Counter(f for f in forms if f.isalpha() and not lexicon.listed(f))
        if lacking:
            words = ", ".join(form for form, _ in lacking.most_common(SHOWN))
            yield f"The commonest that it lacks: {words}. A word list as --lend-from can add them."
