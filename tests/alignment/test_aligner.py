"""The built-in aligner, and the lexicon and trees that its links give."""

from itertools import product
from random import Random

import numpy as np
from helpers import conllu_of, sample_trees, sentences_in

from treegraft.alignment.aligners import align_with_hmm
from treegraft.alignment.hmm import best_links
from treegraft.alignment.kernels import REACH, START, hidden_markov, transitions
from treegraft.alignment.lexicon import coverage, induce, learn_respellings
from treegraft.alignment.links import AlignedPair, read_alignments
from treegraft.alignment.trees import linked_sides, project_tree
from treegraft.corpus.glosses import glosses_in
from treegraft.model.components.induced_lexicon import Entry, InducedLexicon
from treegraft.reading.glossaries import read_glossary
from treegraft.support.files import write_lines


def test_posteriors_and_jumps_are_those_of_all_alignments_listed():
    rng, length, width = np.random.default_rng(0), 3, REACH + 3
    emissions, unlinked = rng.random((length, width)), rng.random(length)
    jumps, classes = rng.random((4, 2 * REACH + 1)), rng.integers(START + 1, 4, width)
    moves = transitions(jumps, classes)
    np.testing.assert_allclose(moves.sum(axis=1), 1)
    links, taken, total = np.zeros((length, width)), np.zeros_like(jumps), 0
    for path in product([None, *range(width)], repeat=length):
        weight, at, distances = 1, None, []
        for word, to in enumerate(path):
            if to is None:
                weight *= unlinked[word]
                continue
            weight *= moves[width if at is None else at, to] * emissions[word, to]
            distances += [(START, to + 1) if at is None else (classes[at], to - at)]
            at = to
        total += weight
        for word, to in enumerate(path):
            if to is not None:
                links[word, to] += weight
        for left, distance in distances:
            taken[left, REACH + np.clip(distance, -REACH, REACH)] += weight
    found = hidden_markov(emissions, unlinked, jumps, classes, counts := np.zeros_like(jumps))
    np.testing.assert_allclose(found, links / total)
    np.testing.assert_allclose(counts, taken / total)


def test_it_finds_the_words_of_a_cipher_that_swaps_neighbours(tmp_path):
    english = [[form.lower() for form in tree.forms] for tree in sample_trees()]
    rng, cipher = Random(0), {}
    for word in (word for words in english for word in words):
        cipher.setdefault(word, "".join(rng.choices("бвгджзклмн", k=7)))
    paths = [tmp_path / name for name in ("english", "foreign", "links")]
    write_lines(paths[0], map(" ".join, english))
    orders = [sorted(range(len(words)), key=lambda at: at ^ 1) for words in english]
    swapped = ([words[at] for at in order] for words, order in zip(english, orders, strict=True))
    write_lines(paths[1], (" ".join(map(cipher.get, words)) for words in swapped))
    align_with_hmm(*paths)
    pairs = list(read_alignments(paths[2], *paths[:2]))
    right = sum(orders[n][a] == b for n, pair in enumerate(pairs) for a, b in pair.links)
    assert right > 0.9 * max(sum(map(len, english)), sum(len(pair.links) for pair in pairs))
    first = paths[2].read_text()
    align_with_hmm(*paths)
    assert paths[2].read_text() == first


def test_a_word_keeps_its_likeliest_link_that_is_still_free():
    assert best_links(np.array([[0.6, 0.5, 0], [0.9, 0, 0.45], [0, 0, 0.3]])) == [(0, 1), (1, 0)]


def test_the_lexicon_is_a_table_that_can_be_given_back(tmp_path):
    pairs = [
        AlignedPair(["The", "dog", "saw", "GOD", "."], ["Xaj", "bi", "gis", "Yàlla", "."], links)
        for links in ([(0, 1), (1, 0), (3, 3), (4, 4)], [(0, 1), (2, 2)], [(0, 2)])
    ]
    InducedLexicon(induce(pairs)).save(tmp_path)
    assert (tmp_path / "lexicon.tsv").read_text().splitlines()[1] == "xaj\tdog\t2\t3\tsaw 1"
    expected = {"xaj": "dog", "bi": "the", "gis": "saw", "yàlla": "God"}
    assert read_glossary(tmp_path / "lexicon.tsv") == expected
    text = conllu_of(["gis", "XAJ", "yalaa", "gisoon", "Gisele", "bu", "."])
    (sentence,) = sentences_in(text.replace("_\n", "Gloss=look\n", 1))
    prepared = InducedLexicon.load(tmp_path, "cpu", []).prepare(sentence)
    assert list(glosses_in(prepared)) == ["look", "dog", "God", "saw", "", "", ""]
    assert list(glosses_in(prepared, lent=False)) == ["look", *[""] * 6]


def test_another_spelling_is_learnt():
    forms = [form.lower() for tree in sample_trees() for form in tree.forms if form.isalpha()]
    entries = {form: Entry(form, 1, 1) for form in forms}
    text = [form.replace("t", "ŧ").replace("r", "ж") for form in forms]
    respellings = learn_respellings(entries, text)
    assert set(respellings) == {("ŧ", "t"), ("ж", "r")}
    assert (
        coverage(InducedLexicon(entries), text)[0]
        < 0.9
        < coverage(InducedLexicon(entries, respellings), text)[0]
    )
    assert not learn_respellings(entries, forms)


def test_only_arcs_between_words_with_one_link_each_are_projected():
    english, foreign = ["the", "dog", "has", "run", "home"], ["xaj", "bi", "daw", "na", "kër", "."]
    pair = AlignedPair(english, foreign, [(0, 1), (1, 0), (2, 3), (3, 2), (4, 2), (5, 4)])
    linked, parsed = linked_sides(pair)
    parsed = parsed.with_tags(["DET", "NOUN", "AUX", "VERB", "ADV"])
    parsed = parsed.with_tree([2, 4, 4, 0, 4], ["det", "nsubj", "aux", "root", "advmod"])
    tree = project_tree(linked, parsed)
    assert list(tree.tags) == ["NOUN", "DET", "VERB", "_", "_", "PUNCT"]
    assert list(tree.heads) == [3, 1, 0, None, None, None]
    assert list(tree.relations) == ["nsubj", "det", "root", "_", "_", "_"]
