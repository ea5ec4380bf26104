"""One member: inputs, encoder and scorers."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from treegraft.model.attention import OrderFreeEncoder
from treegraft.model.batches import Batch
from treegraft.model.biaffine import ArcScorer, HeadAndDependent, LabelScorer
from treegraft.model.dropout import drop_features
from treegraft.model.inputs import WordInputs
from treegraft.model.learner import Learner
from treegraft.model.lstm import BiLSTM
from treegraft.model.precision import quantise_linear_layers
from treegraft.model.tagger import Tagger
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
        self.transformer = self.tagger = None
        if source and settings.fine_tune:
            self.transformer = Transformer(source)
            self.transformer.freeze_below(settings.fine_tune_from)
        feature_size = self.transformer.size if self.transformer else blueprint.feature_size
        encoder = BiLSTM if settings.has_lstm else OrderFreeEncoder
        self.encoder = encoder(self.inputs.size + feature_size, settings)
        size, dropout = self.encoder.size, settings.scorer_dropout
        labels = len(blueprint.vocabularies.relations)
        self.transitions = None
        if settings.decoder == "graph":
            max_distance = settings.max_distance if settings.has_attention else 0
            self.arcs = ArcScorer(size, settings.arc_size, dropout, max_distance)
            self.labels = LabelScorer(size, settings.label_size, labels, dropout)
        else:
            self.transitions = TransitionScorer(size, labels, settings)
        if settings.tagger_size:
            tags = len(blueprint.vocabularies.tags)
            self.tagger = Tagger(self.inputs.form_size + feature_size, tags, settings)

    def quantise(self) -> None:
        """Put the large layers in int8, after which the network can only parse."""
        self.encoder.quantise()
        for part in list(self.modules()):
            if isinstance(part, ArcScorer | LabelScorer | HeadAndDependent | Transformer):
                quantise_linear_layers(part)

    def features(self, batch: Batch) -> Tensor | None:
        if batch.features is not None:
            features = batch.features.float()
            if batch.statistics is not None:
                mean, deviation = batch.statistics[:, :, None].unbind(1)
                features.sub_(mean).div_(deviation)
                features[:, 0] = 0  # the summary token is far from any word's mean
            return features
        if self.transformer is None:
            return None
        rows = self.transformer(batch.sentences)
        return pad_sequence(rows.split(batch.host.lengths.tolist()), batch_first=True)

    def encode(self, inputs: Tensor, lengths: Tensor, features: Tensor | None = None) -> Tensor:
        """States `[batch, position, size]`. The language-model objectives give no `features`."""
        x = self.inputs.drop(inputs)
        if features is not None:
            dropped = drop_features(features, self.settings.embedding_dropout, self.training)
            x = torch.cat([x, dropped], dim=2)
        return self.encoder(x, lengths)

    def tag(self, inputs: Tensor, features: Tensor | None) -> Tensor:
        assert self.tagger
        forms = inputs[..., : self.inputs.form_size]
        return self.tagger(forms if features is None else torch.cat([forms, features], dim=2))

    def forward(self, batch: Batch) -> Tensor:
        return self.encode(self.inputs(batch), batch.host.lengths, self.features(batch))
