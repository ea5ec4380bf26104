"""Trees carried over word links, from a translation to its original (Hwa et al. 2005)."""

from collections import Counter
from collections.abc import Iterable

from treegraft.alignment.links import AlignedPair
from treegraft.corpus.conllu import MISC, MISSING
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import is_punctuation
from treegraft.corpus.tokens import Token

LINK = "Link"
SHORTEST, LONGEST = 4, 40  # words; a shorter pair teaches little, and a longer one is parsed worse
HANDICAP = 4  # unlinked words that each pair is taken to have more, so that length counts too


def one_to_one(pair: AlignedPair) -> dict[int, int]:
    """Return foreign positions by English position, for words that have no other link.

    No word is matched with punctuation.
    """
    sources, targets = (Counter(link[side] for link in pair.links) for side in (0, 1))
    return {
        target: source
        for source, target in pair.links
        if sources[source] == targets[target] == 1
        and is_punctuation(pair.foreign[source]) == is_punctuation(pair.english[target])
    }


def densest(pairs: Iterable[AlignedPair], words: int) -> list[AlignedPair]:
    """Return the different pairs with the largest share of linked words, up to so many words."""

    def density(pair: AlignedPair) -> float:
        linked = sum(not is_punctuation(pair.english[target]) for target in one_to_one(pair))
        every = sum(not is_punctuation(form) for form in (*pair.foreign, *pair.english))
        return linked / (every + HANDICAP)

    usable = {tuple(p.foreign): p for p in pairs if SHORTEST <= len(p.foreign) <= LONGEST}
    chosen = []
    for pair in sorted(usable.values(), key=density, reverse=True):
        if words <= 0:
            break
        chosen.append(pair)
        words -= len(pair.foreign)
    return chosen


def sentence_of(words: Iterable[str]) -> Sentence:
    return Sentence.from_tokens([Token.of(word) for word in words])


def linked_sides(pair: AlignedPair) -> tuple[Sentence, Sentence]:
    """Return a pair's foreign and English sentence.

    A foreign word that is linked one to one has its counterpart's ID in MISC, as `Link=3`.
    """
    misc = [MISSING] * len(pair.foreign)
    for target, source in one_to_one(pair).items():
        misc[source] = f"{LINK}={target + 1}"
    return sentence_of(pair.foreign).with_columns({MISC: misc}), sentence_of(pair.english)


def project_tree(foreign: Sentence, parsed: Sentence) -> Sentence:
    """Return `foreign` with the tags and arcs of its `parsed` translation, where words are linked.

    All other cells stay open.
    """
    links = (misc.get(LINK, "") for misc in foreign.attributes(MISC))
    counterpart = {int(link) - 1: source for source, link in enumerate(links) if link}
    tags = ["PUNCT" if is_punctuation(form) else MISSING for form in foreign.forms]
    heads: list[int | None] = [None] * len(foreign)
    relations = [MISSING] * len(foreign)
    for target, source in counterpart.items():
        tags[source], head = parsed.tags[target], parsed.heads[target]
        if head == 0:
            heads[source], relations[source] = 0, "root"
        elif head and head - 1 in counterpart:
            heads[source], relations[source] = counterpart[head - 1] + 1, parsed.relations[target]
    return foreign.with_tags(tags).with_tree(heads, relations)
