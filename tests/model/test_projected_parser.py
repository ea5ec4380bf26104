"""The say that the small parser, and a reading without induced glosses, have in a prediction."""

from types import SimpleNamespace

import numpy as np
import pytest

from treegraft.alignment.trees import sentence_of
from treegraft.corpus.conllu import HEAD, MISC, UPOS
from treegraft.corpus.glosses import glosses_in
from treegraft.model.components.induced_lexicon import Entry, InducedLexicon
from treegraft.model.components.projected_parser import ProjectedParser, Say
from treegraft.model.decoding.constrained import TagScores, TreeScores
from treegraft.model.nn import ensemble
from treegraft.model.nn.heads.base import Prediction

LEXICON = InducedLexicon({"xaj": Entry("dog", 9, 9), "kër": Entry("house", 5, 5)}, (("kh", "x"),))


def scores(tags, relations, head):
    """Scores for two words, which share their distributions over tags and over relations."""
    with np.errstate(divide="ignore"):
        arcs = np.log([[0, 0.5, 0.5], [1 - head, 0, head], [0.5, 0.5, 0]], dtype=np.float32)
    labels = np.log([[*relations.values()]] * 3)
    return {
        UPOS: TagScores(np.log([[*tags.values()]] * 3), tuple(tags)),
        HEAD: TreeScores(arcs, lambda heads: labels, tuple(relations)),
    }


OTHER = scores({"VERB": 0.1, "NOUN": 0.9}, {"root": 0.1, "nmod": 0.9}, 0.9)
MAIN = Prediction(
    {UPOS: ["VERB"] * 2},
    None,
    scores({"NOUN": 0.2, "VERB": 0.8}, {"root": 0.8, "nmod:poss": 0.2}, 0.2),
)


@pytest.fixture
def revised(monkeypatch):
    monkeypatch.setattr(ensemble, "Ensemble", lambda _: SimpleNamespace(scores=lambda _: [OTHER]))
    parser = ProjectedParser(None, Say(weight=0.5), LEXICON)
    return lambda sentence: parser.reviser([LEXICON.prepare(sentence)], None)(0, MAIN)


def test_the_two_distributions_are_multiplied(revised):
    """The odds are 1 to 4 and 9 to 1, so their geometric mean is 3 to 2."""
    found = revised(sentence_of(["xaj", "kër"]))
    assert found.cells[UPOS] == ["NOUN", "NOUN"]
    assert np.exp(found.scores[UPOS].scores[1]) == pytest.approx([0.6, 0.4])
    assert np.exp(found.scores[HEAD].arcs[1]) == pytest.approx([0.4, 0, 0.6], abs=1e-6)
    assert np.exp(found.scores[HEAD].labels(np.zeros(3, int))[1]) == pytest.approx([0.4, 0.6])


def test_it_gives_way_to_a_persons_glosses(revised):
    sentence = sentence_of(["xaj", "kër"])
    assert revised(sentence.with_columns({MISC: ["Gloss=bark", "_"]})).cells[UPOS] == [
        "VERB",
        "NOUN",
    ]


def test_a_sentence_with_induced_glosses_is_read_again_with_only_a_persons():
    own = sentence_of(["xaj", "kër"]).with_columns({MISC: ["Gloss=dog", "_"]})
    sentences, read = [sentence_of(["bi", "ak"]), LEXICON.prepare(own)], []

    def score(others):
        read.extend([*glosses_in(other)] for other in others)
        return [OTHER]

    revise = LEXICON.reviser(sentences, score)
    assert read == [["dog", ""]] and revise(0, MAIN) is MAIN
    assert np.exp(revise(1, MAIN).scores[UPOS].scores[1]) == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize(
    ("typed", "known"), [("Khaj", "Xaj"), ("kèer", "kër"), ("kɛ̀rë", "kerë"), ("3,5", "3,5")]
)
def test_it_reads_words_as_the_translations_spell_them(typed, known):
    assert LEXICON.spelling(typed) == known
