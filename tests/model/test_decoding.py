from functools import cache
from itertools import product

import numpy as np
import pytest
from helpers import is_tree
from ufal.chu_liu_edmonds import chu_liu_edmonds

from treegraft.model.decoding import mst
from treegraft.model.decoding.mst import best_tree_among, best_trees


@pytest.fixture(autouse=True, params=["interpreted", "compiled"])
def kernels(request, monkeypatch):
    monkeypatch.setattr(mst, "INTERPRETED_PAIRS", 0 if request.param == "compiled" else np.inf)
    monkeypatch.setattr(mst, "_kernels", mst._Kernels())


@cache
def all_trees(words):
    return np.array([h for h in product(range(words + 1), repeat=words) if is_tree(h)])


def decode(scores):
    return best_trees(scores[None], np.array([len(scores)]))[0, 1:]


def total(scores, heads):
    return scores[np.arange(1, len(scores)), heads].sum(axis=-1)


@pytest.mark.parametrize("words", range(1, 7))
def test_equals_brute_force(words):
    assert len(all_trees(words)) == words ** (words - 1)  # Cayley's formula
    rng = np.random.default_rng(words)
    for case in range(200):
        scores = rng.normal(size=(words + 1, words + 1))
        scores[:, 0] += case % 4  # tempt it to take several roots
        if case % 3 == 0:
            scores = scores.round()  # ties
        heads = decode(scores)
        assert is_tree(heads)
        assert total(scores, heads) == pytest.approx(total(scores, all_trees(words)).max())


@pytest.mark.parametrize("words", [20, 75, 300])
def test_equals_another_decoder_on_long_sentences(words):
    rng = np.random.default_rng(words)
    for _ in range(10):
        scores = rng.normal(size=(words + 1, words + 1))
        costly_roots = scores.copy()
        costly_roots[:, 0] -= 1e4
        assert decode(scores).tolist() == chu_liu_edmonds(costly_roots)[0][1:]


@pytest.mark.parametrize(("words", "width"), [(1, 2), (2, 2), (6, 3), (30, 2), (200, 8)])
def test_the_best_tree_among_candidates_equals_another_decoders(words, width):
    rng, places = np.random.default_rng(words), np.arange(words + 1)
    for case in range(2000 // (words + 20)):
        scores = rng.normal(size=(words + 1, words + 1))
        scores[:, 0] += case % 4
        ranks = rng.random(scores.shape) * abs(places - places[:, None]) ** (case % 2)
        ranks[places[1:], decode(-ranks)] = -1  # so that the candidates hold a tree
        candidates = ranks.argsort(axis=1)[:, :width]
        allowed = np.full_like(scores, -1e8)
        np.put_along_axis(allowed, candidates, own := np.take_along_axis(scores, candidates, 1), 1)
        allowed[:, 0] -= 1e4
        assert best_tree_among(candidates, own)[1:].tolist() == chu_liu_edmonds(allowed)[0][1:]


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf, -np.inf])
def test_useless_scores_still_give_a_tree(value):
    scores = np.full((9, 9), value, np.float32)
    assert is_tree(decode(scores))
    scores[:, 0] = 0
    assert is_tree(best_tree_among(np.tile(np.arange(9), (9, 1)), scores)[1:])


def test_padding_has_no_influence():
    scores = np.random.default_rng(0).normal(size=(2, 9, 9))
    scores[0, :, 5:] = 100
    heads = best_trees(scores, np.array([5, 9]))
    assert heads[0].tolist() == [0, *decode(scores[0, :5, :5]), 0, 0, 0, 0]
