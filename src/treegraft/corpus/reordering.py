"""Source trees in other word orders, so that a parser cannot lean on the source's own."""

import random
from collections import defaultdict

from treegraft.corpus.conllu import Sentence, parse_lines, universal_relation

# UD fixes the side of these, or it says nothing of a language's word order.
INNER = {"flat", "fixed", "goeswith"}
OUTER = {"conj", "cc", "appos", "list", "parataxis", "discourse", "punct", "dep"}
# Where heads come last, these follow their word.
FUNCTION_WORDS = {"case", "mark", "aux", "cop"}
HEAD_FINAL = 1 / 3  # the share of such orders; in the others each relation has a random side


def reordered(tree: Sentence, rng: random.Random) -> Sentence:
    """The same tree, projective, in an order that some language might have."""
    relations = [universal_relation(relation) for relation in tree.relations]
    final = rng.random() < HEAD_FINAL
    follows = {
        relation: relation in FUNCTION_WORDS if final else rng.random() < 0.5
        for relation in sorted(set(relations) - INNER - OUTER)
    }
    rings = [(relation in OUTER) - (relation in INNER) for relation in relations]
    dependents = defaultdict(list)
    for word, head in enumerate(tree.heads):
        dependents[(head or 0) - 1].append(word)

    order: list[int] = []
    waiting = [(dependents[-1][0], True)]  # a word, and whether its dependents are yet to place
    while waiting:
        head, whole = waiting.pop()
        if not whole:
            order.append(head)
            continue
        before, after = list[tuple[int, bool]](), list[tuple[int, bool]]()
        for word in sorted(dependents[head], key=lambda word: (rings[word], abs(word - head))):
            (after if follows.get(relations[word], word > head) else before).append((word, True))
        waiting += [*reversed(after), (head, False), *before]
    return _in_order(tree, order)


def _in_order(tree: Sentence, order: list[int]) -> Sentence:
    forms = list(tree.forms)
    if order[0] != 0 and forms[0].istitle():  # the capital stays at the front
        if tree.tags[0] != "PROPN" and len(forms[0]) > 1:
            forms[0] = forms[0].lower()
        forms[order[0]] = forms[order[0]][0].upper() + forms[order[0]][1:]
    ids = {0: 0} | {old + 1: new for new, old in enumerate(order, 1)}
    lines = [
        f"{ids[w + 1]}\t{forms[w]}\t_\t{tree.tags[w]}\t_\t_\t{ids[tree.heads[w] or 0]}"
        f"\t{tree.relations[w]}\t_\t_"
        for w in order
    ]
    return next(parse_lines(lines, tree.file))
