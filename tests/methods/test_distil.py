"""`treegraft distil`."""

import re
import shutil

import numpy as np
import pytest
from helpers import SAMPLE, sample_trees

import treegraft
from treegraft import InputError, Stopped
from treegraft.corpus.conllu import FEATS, LEMMA
from treegraft.corpus.files import write_conllu
from treegraft.methods import distilling
from treegraft.model.vectors.pieces import pieces_for
from treegraft.model.vectors.table import PieceVectors, Vectors

TEXT = SAMPLE / "text/de.txt"
SMALL = {"epochs": 12, "lstm_size": 32, "arc_size": 32, "label_size": 8, "batch_words": 200}


@pytest.fixture(scope="module")
def teacher(tmp_path_factory, xlmr):
    folder = tmp_path_factory.mktemp("teacher")
    trees = (
        tree.with_columns({LEMMA: [*map(str.lower, tree.forms)], FEATS: ["A=1"] * len(tree)})
        for tree in sample_trees("de", "train")[:40]
    )
    write_conllu(folder / "trees.conllu", trees)
    changes = {"transformer": str(shutil.copytree(xlmr, folder / "encoder")), "epochs": 4}
    changes |= {"transformer_layers": 1, "fine_tune_from": 1, "lora_rank": 2, "batch_words": 100}
    changes |= {"attention_size": 16, "arc_size": 16, "label_size": 8, "precision": "float32"}
    changes |= {"learning_rate": 0.02, "feats_size": 128, "lemma_size": 8}
    treegraft.train(folder / "trees.conllu", folder / "model", system="world", settings=changes)
    return folder / "model"


def test_a_small_parser_gives_all_columns_with_no_transformer(teacher, tmp_path, monkeypatch):
    monkeypatch.setattr(distilling, "PART", 40)
    told, options = [], {"settings": SMALL, "cache": tmp_path / "cache", "language": "de"}

    def taught():
        return sum("Teaching" in line for line in told)

    with pytest.raises(Stopped):
        stop = {"progress": told.append, "stop": lambda: taught() == 3}
        treegraft.distil(teacher, TEXT, tmp_path / "small", **options, **stop)
    treegraft.distil(teacher, TEXT, tmp_path / "small", **options, progress=told.append)
    assert taught() == len(list(tmp_path.glob("cache/store/annotate_text/*")))
    assert any("it will take roughly" in line for line in told)
    scores = dict(re.findall(r"(\w+) (\d+\.\d)", told[-1].partition("as F1")[2]))
    assert float(scores["words"]) > 95
    assert float(scores["lemmas"]) > 80
    assert float(scores["UPOS"]) > 50
    monkeypatch.setattr("treegraft.model.nn.transformer.words.load_pretrained", None)
    (words,) = treegraft.load(tmp_path / "small").parse_text("Der Hund schläft.", language="de")
    assert [word["feats"] for word in words] == [{"A": "1"}] * 4
    assert all(word["upos"] and word["lemma"] and word["deprel"] for word in words)
    assert "no measure of its accuracy" in (tmp_path / "small/README.md").read_text()


@pytest.mark.parametrize(
    "pieces", [["▁Hund", "e", "▁Katz", "▁собака", "▁und"], ["Hund", "##e", "Katz", "собака", "und"]]
)
def test_a_new_word_gets_its_subwords_vectors_and_other_scripts_are_left_out(pieces, tmp_path):
    forms = ["Hund", "Katze", "unde"]
    kept, matrix = pieces_for(forms, pieces, np.random.default_rng(0).normal(size=(5, 8)), 9, 3)
    assert sorted(kept) == ["e", "▁Hund", "▁Katz", "▁und"]
    PieceVectors(kept, matrix).save(tmp_path)
    found = Vectors.load(tmp_path).lookup(["?", "Hunde", "", "und"])
    row = dict(zip(kept, matrix.astype(float), strict=True))
    expected = [[0] * 3, 5 * row["▁Hund"] + row["e"], [0] * 3, 4 * row["▁und"]]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_too_little_text_and_a_transformer_are_refused(teacher, tmp_path):
    (short := tmp_path / "short.txt").write_text("Ein Satz. Noch einer.")
    with pytest.raises(InputError, match="found 2 different sentences, and need 20"):
        treegraft.distil(teacher, short, tmp_path / "small", cache=tmp_path)
    with pytest.raises(InputError, match="has no transformer"):
        changes = {"transformer": "any"}
        treegraft.distil(teacher, TEXT, tmp_path / "small", cache=tmp_path, settings=changes)
