"""What UD's guidelines ask of a tree in any language: level 3 of its validator."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from treegraft.corpus.conllu import MISSING, ROOT, universal_relation
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.tokens import SPACE_AFTER, Word
from treegraft.corpus.upos import UNIVERSAL_TAGS

PUNCT, GOES_WITH = "punct", "goeswith"
LEFT_TO_RIGHT = {"appos", "conj", "fixed", "flat", "goeswith"}
_NOMINAL = {"NOUN", "PROPN", "PRON"}
_MODIFYING = {"ADJ", "DET", "NUM"}
_TAGS = {
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": {*UNIVERSAL_TAGS} - _MODIFYING - {"PROPN", "PRON", "AUX"},
    "cc": {*UNIVERSAL_TAGS} - _MODIFYING - _NOMINAL - {"VERB", "AUX", "INTJ"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"PRON", "DET", "PART"},
    "fixed": {*UNIVERSAL_TAGS} - {"PROPN"},
    "mark": {*UNIVERSAL_TAGS} - _MODIFYING - _NOMINAL - {"AUX", "INTJ"},
    "nummod": {"NUM", "NOUN", "SYM"},
    PUNCT: {"PUNCT"},
}
# The relations that function words' own dependents may have.
_ANY_WORD = {"conj", "goeswith", "reparandum", PUNCT}
_MARKER = _ANY_WORD | {"fixed", "cc", "advmod", "obl"}
_CHILDREN: dict[str, Collection[str]] = {
    "aux": _ANY_WORD | {"fixed", "cc"},
    "cop": _ANY_WORD | {"fixed", "cc"},
    "case": _MARKER,
    "mark": _MARKER,
    "clf": _MARKER,
    "det": _MARKER | {"det", "case", "clf", "flat", "compound", "discourse", "parataxis"},
    "cc": _ANY_WORD | {"fixed"},
    "fixed": _ANY_WORD,
    "goeswith": (),
    PUNCT: {PUNCT},
}
_OF_POSSESSIVES = {"acl", "appos", "nmod"}
_NO_CLAUSE = {"nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"}
_SHOWS_A_CLAUSE = {"cop", "nsubj", "csubj"}


class Tree(NamedTuple):
    """A tree as parallel lists, with ROOT at index 0 of each."""

    heads: Sequence[int]
    relations: Sequence[str]
    tags: Sequence[str]
    feats: Sequence[Collection[str]]


class Ban(NamedTuple):
    """Forbids `word` the relations that `covers` accepts, to `head` or, if None, to any head."""

    word: int
    head: int | None
    covers: Callable[[str], bool]


class Conflict(NamedTuple):
    """Two arcs that break a rule together."""

    rule: str
    head: int  # whose dependents break it
    bans: list[Ban]  # any one would mend it


def relation_allows_tag(relation: str, tag: str) -> bool:
    """Whether UD allows a word with this tag to have this relation. A non-UD tag always passes."""
    relation = universal_relation(relation)
    if tag == "PUNCT":
        return relation in (PUNCT, "root")
    return tag not in UNIVERSAL_TAGS or tag in _TAGS.get(relation, UNIVERSAL_TAGS)


def external_tag(feats: Collection[str]) -> str | None:
    """Return the `ExtPos` feature: the tag of the fixed expression that a word heads, if any.

    The word's relation must allow this tag, rather than the word's own.
    """
    return next((value[7:] for value in feats if value.startswith("ExtPos=")), None)


def sentence_violations(sentence: Sentence) -> list[tuple[int, str]]:
    """Return each violation of UD's rules, as the ID of the word to look at and a message.

    Every word of the sentence must have a head.
    """
    words = sentence.words
    relations = [
        f"{word.deprel}:outer" if word.misc.get("Subject") == "Outer" else word.deprel
        for word in words
    ]
    heads, feats = [word.head or 0 for word in words], [word.feats.entries for word in words]
    tree = Tree([0, *heads], ["", *relations], [MISSING, *sentence.tags], [(), *feats])
    return sorted({*violations(tree), *_of_broken_words(words)})


def violations(tree: Tree) -> Iterator[tuple[int, str]]:
    """Yield the violations that show in arcs, tags and features."""
    relations = list(map(universal_relation, tree.relations))
    broken = {head for head, name in zip(tree.heads, relations, strict=True) if name == GOES_WITH}
    for word in range(1, len(tree.heads)):
        head, relation, tag = tree.heads[word], relations[word], tree.tags[word]
        is_excused = relation == "advmod" and word in broken and tag != "PUNCT"
        if not (is_excused or relation_allows_tag(relation, external_tag(tree.feats[word]) or tag)):
            yield word, f"a word tagged {tag} cannot be {relation}"
        if (relation == ROOT) != (head == 0):
            yield word, "the word whose head is 0 is the root, and no other"
        if relation in LEFT_TO_RIGHT and head > word:
            yield word, f"{relation} must point from left to right"
        if relation == PUNCT and _is_nonprojective(tree.heads, word):
            yield word, "the arc of a punctuation mark must cross no other"
        elif relation == PUNCT and _causes_crossing(tree.heads, word):
            yield word, "a punctuation mark must not make another arc cross its own"
    for rule, head, bans in conflicts(tree):
        word = bans[0].word
        # Under a word whose own arc crosses others, a mark may have no other place.
        if not (relations[word] == PUNCT and _is_nonprojective(tree.heads, head)):
            yield word, rule


def _ancestors(heads: Sequence[int], word: int) -> set[int]:
    found = set[int]()
    while word and heads[word] not in found:
        word = heads[word]
        found.add(word)
    return found


def _is_nonprojective(heads: Sequence[int], word: int) -> bool:
    """Whether a word's arc passes over a word that does not descend from its head."""
    left, right = sorted((word, heads[word]))
    return any(heads[word] not in _ancestors(heads, other) for other in range(left + 1, right))


def _causes_crossing(heads: Sequence[int], mark: int) -> bool:
    """Whether another arc passes over this word, and is not to blame for crossing its arc.

    An arc from one of the word's ancestors is to blame, and one that spans its head crosses none.
    """
    ancestors = _ancestors(heads, mark)
    for word, head in enumerate(heads):
        left, right = sorted((word, head))
        if left < mark < right and head not in ancestors and not left <= heads[mark] <= right:
            return True
    return False


def _of_broken_words(words: Sequence[Word]) -> Iterator[tuple[int, str]]:
    """Yield the violations of the rules for `goeswith`, which joins a word that a typo broke."""
    parts = {word.id: word for word in words if universal_relation(word.deprel) == GOES_WITH}
    has_features = any(word.feats for word in words)
    for part in parts.values():
        if part.upos != "X" or part.lemma != MISSING or part.feats:
            yield part.id, "a word that is goeswith has the tag X, and no lemma or features"
        if not part.head or part.head > part.id:
            continue
        first, before = words[part.head - 1], words[part.id - 2]
        if before is not first and not (before.id in parts and before.head == part.head):
            yield part.id, "the words that goeswith joins must be neighbours"
        elif before.misc.get(SPACE_AFTER) == "No":
            yield part.id, "the words that goeswith joins must have a space between them"
        if has_features and first.feats.get("Typo") != "Yes":
            yield first.id, "the first of the words that goeswith joins needs the feature Typo=Yes"


def conflicts(
    tree: Tree, marks_are_leaves: bool = False, under: Collection[int] | None = None
) -> Iterator[Conflict]:
    """Yield each violation that involves two arcs, with the bans that would mend it.

    With `marks_are_leaves`, no punctuation depends on punctuation, although UD allows it.
    `under` limits the search to the dependents of these heads.
    """
    children = defaultdict(list)
    for word, head in enumerate(tree.heads):
        if head and (under is None or head in under):
            children[head].append(word)
    for head, words in children.items():
        for role, covers in (("subject", _is_subject), ("object", _is("obj"))):
            if len(rivals := [word for word in words if covers(tree.relations[word])]) > 1:
                bans = [Ban(word, head, covers) for word in rivals[:2]]
                yield Conflict(f"a word can have only one {role}", head, bans)
        above = universal_relation(tree.relations[head])
        below = {word: universal_relation(tree.relations[word]) for word in words}
        is_phrase = above in _NO_CLAUSE and _SHOWS_A_CLAUSE.isdisjoint(below.values())
        is_name = "PROPN" in (tree.tags[head], external_tag(tree.feats[head]))
        for word, relation in below.items():
            is_leaf = marks_are_leaves and above == PUNCT
            allowed = () if is_leaf or above not in _CHILDREN else _allowed(tree, word, above)
            if above in _CHILDREN and relation not in allowed:
                bans = [Ban(word, head, _is_not(allowed)), Ban(head, None, _is(above))]
                yield Conflict(f"{relation} cannot depend on a word that is {above}", head, bans)
            elif relation == "obl" and is_phrase and tree.tags[head] in _NOMINAL:
                bans = [Ban(word, head, _is(relation)), Ban(head, None, _is(above))]
                yield Conflict("what modifies a noun is nmod, not obl", head, bans)
            elif relation == "fixed" and is_name:
                bans = [Ban(word, head, _is(relation))]
                yield Conflict("the parts of a name are flat", head, bans)


def _allowed(tree: Tree, word: int, above: str) -> set[str]:
    """Return the relations that a word may have to its head, which is a function word."""
    allowed = {*_CHILDREN[above]}
    if above != PUNCT and "Polarity=Neg" in tree.feats[word] and tree.tags[word] in ("PART", "ADV"):
        allowed.add("advmod")
    if above == "det" and "Poss=Yes" in tree.feats[tree.heads[word]]:
        allowed |= _OF_POSSESSIVES
    return allowed


@lru_cache
def _is_subject(relation: str) -> bool:
    return universal_relation(relation) in ("nsubj", "csubj") and not relation.endswith(":outer")


@lru_cache
def _is(name: str) -> Callable[[str], bool]:
    return lru_cache(lambda relation: universal_relation(relation) == name)


def _is_not(names: Collection[str]) -> Callable[[str], bool]:
    return lambda relation: universal_relation(relation) not in names
