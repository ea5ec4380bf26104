"""One member: inputs, encoder and scorers."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from treegraft.model.batches import Batch
from treegraft.model.biaffine import ArcScorer, HeadAndDependent, LabelScorer
from treegraft.model.dropout import drop_features
from treegraft.model.inputs import WordInputs
from treegraft.model.learner import Learner
from treegraft.model.lstm import BiLSTM
from treegraft.model.precision import quantise_linear_layers
from treegraft.model.transformer import Transformer
from treegraft.model.transitions import TransitionScorer
from treegraft.model.vocabulary import Vocabularies
from treegraft.settings import ModelSettings, Record


class Blueprint(Record):
    """All that it takes to build a network again, but for its weights."""

    settings: ModelSettings
    vector_size: int
    feature_size: int  # of a frozen transformer
    vocabularies: Vocabularies


class Network(Learner):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint = blueprint
        self.settings = settings = blueprint.settings
        self.inputs = WordInputs(settings, blueprint.vocabularies, blueprint.vector_size)
        source = settings.feature_source
        self.transformer = Transformer(source) if source and settings.fine_tune else None
        feature_size = self.transformer.size if self.transformer else blueprint.feature_size
        self.encoder = BiLSTM(self.inputs.size + feature_size, settings)
        size, dropout = self.encoder.size, settings.scorer_dropout
        labels = len(blueprint.vocabularies.relations)
        self.transitions = None
        if settings.decoder == "graph":
            self.arcs = ArcScorer(size, settings.arc_size, dropout)
            self.labels = LabelScorer(size, settings.label_size, labels, dropout)
        else:
            self.transitions = TransitionScorer(size, labels, settings)

    def quantise(self) -> None:
        """Put the large layers in int8, after which the network can only parse."""
        self.encoder.quantise()
        for part in list(self.modules()):
            if isinstance(part, ArcScorer | LabelScorer | HeadAndDependent | Transformer):
                quantise_linear_layers(part)

    def features(self, batch: Batch) -> Tensor | None:
        if self.transformer is None:
            return None if batch.features is None else batch.features.float()
        rows = self.transformer(batch.sentences)
        return pad_sequence(rows.split(batch.host.lengths.tolist()), batch_first=True)

    def encode(self, inputs: Tensor, lengths: Tensor, features: Tensor | None = None) -> Tensor:
        """States `[batch, position, size]`. The language-model objectives give no `features`."""
        x = self.inputs.drop(inputs)
        if features is not None:
            dropped = drop_features(features, self.settings.embedding_dropout, self.training)
            x = torch.cat([x, dropped], dim=2)
        return self.encoder(x, lengths)

    def forward(self, batch: Batch) -> Tensor:
        return self.encode(self.inputs(batch), batch.host.lengths, self.features(batch))
