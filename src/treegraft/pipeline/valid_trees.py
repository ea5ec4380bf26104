"""A prediction, revised so that it keeps UD's rules."""

from treegraft.corpus.conllu import DEPREL, FEATS, HEAD, MISSING, UPOS, Sentence
from treegraft.decoding.constrained import valid_tree
from treegraft.nn.heads.base import Prediction
from treegraft.nn.heads.graph import confidence_in


def made_valid(sentence: Sentence, prediction: Prediction, temperature: float | None) -> Prediction:
    """A guessed tag may give way to the tree. The tree gives way to a tag that `sentence` has."""
    cells, scores, guesses = prediction.cells, prediction.scores[HEAD], prediction.scores.get(UPOS)
    tags = [None if guesses and tag == MISSING else tag for tag in sentence.tags]
    feats = [cell.split("|") for cell in cells.get(FEATS) or sentence.column(FEATS)]
    tree = valid_tree(scores, [MISSING, *tags], guesses, [[], *feats])
    revised = {HEAD: tree.heads[1:], DEPREL: tree.relations[1:], UPOS: tree.tags[1:]}
    confidence = prediction.confidence
    if temperature and any(revised[column] != cells[column] for column in (HEAD, DEPREL)):
        confidence = confidence_in(tree, scores, temperature)
    return Prediction({**cells, **revised}, confidence)
