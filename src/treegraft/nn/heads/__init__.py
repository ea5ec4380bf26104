"""What a network predicts. A new head needs only a place in `HEADS`."""

from treegraft.nn.heads.base import Head
from treegraft.nn.heads.classifier import ContextTagger, Tagger, XposTagger
from treegraft.nn.heads.feats import FeatureTagger
from treegraft.nn.heads.graph import GraphHead
from treegraft.nn.heads.lemmas import Lemmatiser
from treegraft.nn.heads.transitions import TransitionHead

HEADS: list[type[Head]] = [
    GraphHead,
    TransitionHead,
    Tagger,
    ContextTagger,
    XposTagger,
    FeatureTagger,
    Lemmatiser,
]
