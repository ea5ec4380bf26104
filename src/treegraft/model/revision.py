"""Revising a prediction so that it obeys UD's rules, or keeps its sentence's existing arcs."""

from treegraft.corpus.attributes import Attributes
from treegraft.corpus.conllu import DEPREL, FEATS, HEAD, MISSING, UPOS
from treegraft.corpus.sentence import Sentence
from treegraft.model.decoding.constrained import likeliest_tree, valid_tree
from treegraft.model.decoding.given import given
from treegraft.model.nn.heads.base import Prediction
from treegraft.model.nn.heads.graph import confidence_in


def revised(
    sentence: Sentence, prediction: Prediction, temperature: float | None, valid: bool, keep: bool
) -> Prediction:
    """Decode the tree again, under UD's rules if `valid`, and with the existing arcs if `keep`.

    A predicted tag may change to fit the tree. A tag that `sentence` already has constrains the
    tree.
    """
    cells, scores, guesses = prediction.cells, prediction.scores[HEAD], prediction.scores.get(UPOS)
    kept = [None if not keep or cell == MISSING else cell for cell in sentence.relations]
    if keep:
        scores = given(scores, sentence.heads, kept)
    if valid:
        tags = [None if guesses and tag == MISSING else tag for tag in sentence.tags]
        feats = [Attributes(cell).entries for cell in cells.get(FEATS) or sentence.column(FEATS)]
        heads, relations, found, _ = valid_tree(scores, [MISSING, *tags], guesses, [[], *feats])
        cells = {**cells, UPOS: found[1:]}
    else:
        heads, relations = likeliest_tree(scores)
    confidence = prediction.confidence
    is_same = (heads[1:], relations[1:]) == (cells.get(HEAD), cells.get(DEPREL))
    if temperature and (keep or not (is_same and confidence)):
        confidence = confidence_in(heads, relations, scores, temperature)
    labels = [theirs or ours for theirs, ours in zip(kept, relations[1:], strict=True)]
    return Prediction({**cells, HEAD: heads[1:], DEPREL: labels}, confidence)
