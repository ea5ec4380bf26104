import random

import pytest
from helpers import conllu_of, random_heads, sample_file, sentences_in
from udtools.udeval import evaluate, load_conllu_file

from treegraft import InputError
from treegraft.corpus.conllu import read_trees, write_conllu
from treegraft.evaluation.scores import attachment_scores
from treegraft.papers.table1 import table1, write_tsv


@pytest.mark.parametrize("code", ["en", "de", "fr"])
def test_equals_the_official_scorer(tmp_path, code):
    gold, predicted, rng = sample_file(code, "train"), tmp_path / "p.conllu", random.Random(0)

    def spoil(tree):
        heads = tree.heads if rng.random() < 0.5 else random_heads(len(tree), rng)
        choices = [[name, name.split(":")[0] + ":sub", "obj"] for name in tree.relations]
        return tree.with_tree(heads, list(map(rng.choice, choices)))

    write_conllu(predicted, map(spoil, read_trees(gold)))
    ours = attachment_scores(read_trees(gold), read_trees(predicted))
    theirs = evaluate(load_conllu_file(str(gold)), load_conllu_file(str(predicted)))
    assert 20 < ours.las < ours.uas < 80
    assert ours.uas == pytest.approx(100 * theirs["UAS"].f1)
    assert ours.las == pytest.approx(100 * theirs["LAS"].f1)
    assert ours.words == theirs["LAS"].gold_total


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([["a", "x"]], "test:2: found 'x' where test:2 has 'b'"),
        ([["a"]], "has 1 words"),
        ([], "the predictions end"),
        ([["a", "b"], ["c"]], "test:4: the gold trees end"),
    ],
)
def test_different_words_are_refused(predicted, message):
    with pytest.raises(InputError, match=message):
        attachment_scores(sentences_in(conllu_of(["a", "b"])), sentences_in(conllu_of(*predicted)))


def test_table1_joins_test_sets_and_averages_repeats(tmp_path):
    columns = ["source", "target", "repeat", "final", "words", "uas", "las"]
    rows = [
        ["en", "en", 1, True, 10, 90, 80],
        ["en", "no", 1, False, 10, 1, 1],
        ["en", "no", 1, True, 10, 50, 40],
        ["en", "no", 1, True, 30, 70, 60],  # with the row above: 65 and 55
        ["en", "no", 2, True, 10, 75, 56],
        ["en", "no", 2, True, 30, 75, 56],
        ["en", "de", 1, True, 99, 61, 50],
    ]
    scores = [dict(zip(columns, row, strict=True), system="s") for row in rows]
    write_tsv(table1(scores, {"en": "E", "no": "A+B", "de": "=1+1"}, ["s"]), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text().splitlines() == [
        "language\ttreebank\tmono_s_uas\tmono_s_las\tcross_s_uas\tcross_s_las",
        "en\tE\t90.00\t80.00\tNA\tNA",
        "no\tA+B\tNA\tNA\t70.00\t55.50",
        "de\t'=1+1\tNA\tNA\t61.00\t50.00",
        "AVG\tNA\t90.00\t80.00\t65.50\t52.75",
    ]
    gappy = table1(scores[:-1], {"no": "N", "de": "D"}, ["s"], [("s", "en", "de")])
    assert gappy["cross_s_las"].tolist() == [55.5, "unfinished", "unfinished"]
    assert table1([], {"de": "D"}, ["s"], [("s", "en", "de")])["cross_s_uas"][0] == "unfinished"
