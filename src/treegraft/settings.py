"""Every setting of a system, with its default and its meaning.

The defaults are those of Sun, Li and Zhao (2021, section 5.1), or NeuroNLP2's where the paper is
silent. The docstrings of the fields become `docs/reference/settings.md`.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from treegraft.support.errors import InputError
from treegraft.support.record import OneOrMore, Record, Several

Rate = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(gt=0, le=1)]


def read_setting(text: str, option: str) -> tuple[str, Any]:
    """Parse `KEY=VALUE` from the command line, where the value is YAML."""
    key, equals, value = text.partition("=")
    if equals:
        with suppress(yaml.YAMLError, RecursionError):
            return key.strip(), yaml.safe_load(value)
    raise InputError(f"{option}: cannot read '{text[:80]}'; write KEY=VALUE")


class FeatureSource(Record):
    """A transformer, as `name` or `name@revision`, and the layers whose mean is a feature."""

    transformer: str
    layers: tuple[int, ...]
    tuned: bool = False  # on the source treebank, by a job of its own


_feature_source = cache(FeatureSource)  # a large study asks for the same few over and over


def split_revision(transformer: str) -> tuple[str, str | None]:
    if "@" not in transformer or Path(transformer).is_dir():
        return transformer, None
    name, _, revision = transformer.rpartition("@")
    return name, revision


def _none_as_null(value: object) -> object:
    return None if value in ("none", "None", "") else value


def with_dropouts(changes: Any) -> Any:
    """Expand `dropout` to all four dropout rates. A rate that is given explicitly wins."""
    if not isinstance(changes, Mapping) or "dropout" not in changes:
        return changes or {}
    rest = {key: value for key, value in changes.items() if key != "dropout"}
    places = "embedding", "layer", "recurrent", "scorer"
    return {f"{place}_dropout": changes["dropout"] for place in places} | rest


def split_off_plugins(changes: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Split settings into the built-in ones and those of plugins, which start with a capital."""
    theirs = {key: value for key, value in changes.items() if str(key)[:1].isupper()}
    return {key: value for key, value in changes.items() if key not in theirs}, theirs


Changes = Annotated[dict[str, Any], BeforeValidator(with_dropouts)]
Decoder = Literal["graph", "arc-swift", "arc-standard", "arc-eager", "arc-hybrid"]
Precision = Literal["float32", "bfloat16", "auto"]


class ModelSettings(Record):
    """The shape of the network: what it reads, how it encodes a sentence, and what it predicts."""

    word_vectors: bool = True
    """Read each word's pretrained vector, which training leaves unchanged."""
    word_size: NonNegativeInt = 0
    """The size of a word embedding that is learnt in training, or 0 for none. It ties the parser to
    the words of its sources."""
    character_size: NonNegativeInt = 100
    """The size of a character's embedding in the character CNN, or 0 for no CNN. In a study, a
    parser for another language than its sources has no CNN unless one of the three `character_`
    settings is given."""
    character_filters: PositiveInt = 50
    """The number of filters of the character CNN."""
    character_window: PositiveInt = 3
    """The width of the character CNN's filters, in characters."""
    affix_size: NonNegativeInt = 0
    """The size of an input that sums the embeddings of a word, its shape, its first 1 to 3
    characters and its last 1 to 4; or 0 for none."""
    max_affixes: PositiveInt | None = None
    """Keep only this many of the commonest entries for `affix_size`. Default: no limit."""
    upos_size: NonNegativeInt = 100
    """The size of the UPOS embedding, or 0 for a parser that reads no tags."""
    hidden_upos: Rate = 0.0
    """The share of training sentences whose UPOS tags are hidden from the parser. Above 0, the
    parser uses any tags that it is given, and needs none."""
    tagger_size: NonNegativeInt = 0
    """The hidden units of the parser's own UPOS tagger, or 0 for none. With such a tagger, a study
    does not use UDPipe."""
    tagger_in_context: bool = False
    """Let the parser's tagger read the encoder's states too. Without a transformer, that is its
    only view of the neighbouring words."""
    xpos_size: NonNegativeInt = 0
    """The hidden units of the layer that predicts XPOS, or 0 for none."""
    feats_size: NonNegativeInt = 0
    """The hidden units of the layer that predicts FEATS, or 0 for none."""
    lemma_size: NonNegativeInt = 0
    """The hidden units of the layer that predicts LEMMA, or 0 for none."""
    lemma_rule_forms: PositiveInt = 1
    """Learn a rule that turns forms into lemmas only if this many different forms follow it."""
    language_size: NonNegativeInt = 0
    """The size of the embedding of a sentence's language, or 0 for none. Only a universal parser
    has one."""
    transformer: Annotated[str | None, BeforeValidator(_none_as_null)] = None
    """The pretrained transformer that gives each word its features: a Hugging Face name,
    `name@revision`, or a folder."""
    transformer_layers: OneOrMore[NonNegativeInt] = (6, 7, 8)
    """The transformer's layers whose mean is a word's features. Layer 0 is the embeddings."""
    transformer_precision: Precision = "float32"
    """The precision in which a `tuned` transformer is trained and stored features are computed:
    `float32`, `bfloat16` or `auto`, as for `precision`."""
    tuned: bool = False
    """Take the features from a copy of the transformer that a separate job has fine-tuned on the
    source. The `tuning_` settings control that job."""
    standardise: bool = False
    """Scale each of the transformer's features to mean 0 and variance 1 within a language: over a
    source's training set, or a target's unlabeled text. With `fine_tune`, it is over all the
    training data, at the start of training."""
    fine_tune: bool = False
    """Train the transformer inside each member. Its features then cannot be computed once and
    stored."""
    fine_tune_from: NonNegativeInt = 0
    """With `fine_tune`, the lowest layer of the transformer that is trained."""
    lora_rank: NonNegativeInt = 0
    """With `fine_tune`, train only LoRA adapters of this rank. 0 trains the transformer's own
    weights."""
    gloss_rank: NonNegativeInt = 0
    """With `lora_rank`, read a glossed sentence a second time as its glosses, through further
    adapters of this rank. 0 reads no glosses."""
    respell: bool = False
    """With `fine_tune`, show the transformer a word without its accents or vowel points if they
    cost two subwords or more, and romanised if it has a letter that the transformer lacks."""
    encoder: Literal["lstm", "attention"] = "lstm"
    """The layers between the inputs and the scorers: `lstm` for a BiLSTM, or `attention`, which
    knows the distance between two words but not their order."""
    attention_layers: NonNegativeInt = 2
    """The number of layers of the `attention` encoder."""
    attention_size: PositiveInt = 256
    """The width of the `attention` encoder."""
    attention_heads: PositiveInt = 4
    """The number of attention heads. It must divide `attention_size`."""
    max_distance: PositiveInt = 10
    """The `attention` encoder and its arc scorer treat all distances of this many words or more
    alike."""
    signed_distance: bool = False
    """Let the `attention` encoder and its arc scorer also know which of two words comes first."""
    lstm_layers: PositiveInt = 3
    """The number of layers of the BiLSTM."""
    lstm_size: PositiveInt = 512
    """The hidden units of the BiLSTM, in each direction."""
    decoder: Decoder = "graph"
    """How a tree is built: `graph` finds the best spanning tree, and `arc-swift`, `arc-standard`,
    `arc-eager` and `arc-hybrid` are transition systems. All members of an ensemble must have the
    same decoder."""
    arc_size: PositiveInt = 512
    """The hidden units of the arc scorer, or of a transition system's scorer."""
    label_size: PositiveInt = 128
    """The hidden units of the relation scorer. Only the `graph` decoder has one."""
    transition_features: PositiveInt = 32
    """The number of biaffine features that a transition system computes for a pair of words."""
    subtypes: bool = False
    """Learn relations with their subtypes, such as `nmod:poss`, in place of `nmod`. Subtypes are
    particular to a language, and LAS ignores them."""
    valid_trees: bool = False
    """In parsing, return the best tree that keeps UD's rules. This needs the `graph` decoder."""
    embedding_dropout: Rate = 0.33
    """The dropout rate of the inputs. `dropout` sets this rate and the next three at once."""
    layer_dropout: Rate = 0.33
    """The dropout rate after each layer of the encoder."""
    recurrent_dropout: Rate = 0.33
    """The dropout rate between the steps of an LSTM."""
    recurrent_dropout_on: Literal["weights", "states"] = "weights"
    """What `recurrent_dropout` drops: `weights`, which allows fused kernels, or `states`, the exact
    and slower form of Sun, Li and Zhao."""
    scorer_dropout: Rate = 0.33
    """The dropout rate in the arc and relation scorers."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        reads_words = self.reads_forms or self.transformer
        if not (reads_words or self.upos_size):
            raise ValueError(
                "the parser has no input; turn on word_vectors, word_size, character_size or "
                "upos_size"
            )
        if self.tagger_size and self.tagger_in_context and self.needs_upos:
            raise ValueError("tagger_in_context needs hidden_upos, or a upos_size of 0")
        if self.tagger_size and not reads_words:
            raise ValueError("tagger_size needs an input other than UPOS")
        for name in ("fine_tune", "tuned", "standardise"):
            if getattr(self, name) and not self.transformer:
                raise ValueError(f"{name} needs a transformer")
        if self.fine_tune and self.tuned:
            raise ValueError("tuned needs stored features, so turn off fine_tune")
        if self.fine_tune and self.fine_tune_from > max(self.transformer_layers):
            raise ValueError("fine_tune_from is above the last of transformer_layers")
        if self.gloss_rank and self.fine_tune and not self.lora_rank:
            raise ValueError("gloss_rank needs a lora_rank")
        if self.valid_trees and self.decoder != "graph":
            raise ValueError("valid_trees needs `decoder: graph`")
        if self.attention_size % self.attention_heads:
            raise ValueError("attention_size must be a multiple of attention_heads")
        return self

    def has_shape_of(self, other: "ModelSettings") -> bool:
        """Whether the two networks differ at most in their dropout, and so can share weights."""
        names = (name for name in ModelSettings.model_fields if "dropout" not in name)
        return all(getattr(self, name) == getattr(other, name) for name in names)

    @property
    def reads_forms(self) -> bool:
        """Whether the network reads word forms other than through a transformer."""
        return any((self.word_vectors, self.word_size, self.character_size, self.affix_size))

    @property
    def looks_up_words(self) -> bool:
        return bool(self.word_vectors or self.word_size)

    @property
    def needs_upos(self) -> bool:
        """Whether the input must have UPOS tags. A parser trained with `hidden_upos` needs none."""
        return bool(self.upos_size and not self.hidden_upos)

    @property
    def has_lstm(self) -> bool:
        return self.encoder == "lstm"

    @property
    def has_attention(self) -> bool:
        return self.encoder == "attention"

    @property
    def has_attention_layers(self) -> bool:
        return self.has_attention and bool(self.attention_layers)

    @property
    def has_layers(self) -> bool:
        return self.has_lstm or self.has_attention_layers

    @property
    def has_distances(self) -> bool:
        return self.has_attention_layers or (self.has_attention and self.decoder == "graph")

    @property
    def feature_source(self) -> FeatureSource | None:
        if self.transformer is None:
            return None
        layers = self.transformer_layers
        return _feature_source(transformer=self.transformer, layers=layers, tuned=self.tuned)

    @property
    def frozen_features(self) -> FeatureSource | None:
        """The features that can be computed once, outside the network."""
        return None if self.fine_tune else self.feature_source


class LoopSettings(Record):
    """The optimiser and its schedule. The optimiser is Adam."""

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    """The random seed. Each member's own seed follows from this, its repeat, its round and its
    number."""
    epochs: PositiveInt = 200
    """The most passes over the training data."""
    patience: PositiveInt = 20
    """Stop after this many epochs without a better LAS on the sources' dev sets."""
    learning_rate: PositiveFloat = 1e-3
    """The learning rate of all weights but a transformer's."""
    transformer_learning_rate: PositiveFloat = 2e-5
    """With `fine_tune`, the learning rate of the transformer."""
    adam_betas: tuple[Rate, Rate] = (0.9, 0.9)
    """Adam's two decay rates, for the gradient and its square."""
    adam_epsilon: PositiveFloat = 1e-4
    """Adam's epsilon."""
    decay: Share = 0.999995
    """Multiply the learning rate by this after each step. 1 turns the decay off."""
    one_cycle: bool = False
    """Raise the learning rate from 0 over the first tenth of `epochs`, and then let it fall
    back."""
    anneal_after: PositiveInt | None = None
    """Multiply the learning rate by `anneal_factor` after this epoch, and again every
    `anneal_every` epochs. Default: never."""
    anneal_every: PositiveInt = 3
    """The epochs between two cuts of the learning rate; see `anneal_after`."""
    anneal_factor: Share = 0.5
    """The factor of each cut of the learning rate; see `anneal_after`."""
    clip: PositiveFloat = 5.0
    """Scale the gradient down to this norm if it is larger."""
    precision: Precision = "float32"
    """The precision of matrix products in training: `float32`, or `bfloat16` on hardware that has
    it. `auto` takes `bfloat16` if the machine of the store's first such job has it."""


class TrainingSettings(LoopSettings):
    """The batches, noise and objectives with which one member is trained."""

    batch_sentences: PositiveInt = 32
    """The most sentences in a batch."""
    batch_words: PositiveInt = 5000
    """The most words in a batch, padding included."""
    singleton_dropout: Rate = 0.5
    """The probability that a word which occurs once in the training data is read as unknown."""
    spelling_noise: Rate = 0.0
    """With `fine_tune`, the share of training sentences that the transformer reads misspelt."""
    cipher_rate: Rate = 0.0
    """With `fine_tune`, the share of training sentences that the transformer reads in a random
    cipher."""
    frozen_layers: NonNegativeInt = 0
    """With `fine_tune`, leave this many of the transformer's first layers unchanged. They are then
    computed once for each sentence, which makes training faster."""
    glosses_alone: bool = False
    """With `gloss_rank`, train only the weights that read glosses, so that unglossed text keeps its
    trees."""
    masked_lm_weight: NonNegativeFloat = 0.15
    """The weight in the loss of masked language modelling, one of the two language-model
    objectives. 0 turns it off."""
    mask_rate: Share = 0.15
    """The share of words that masked language modelling must predict."""
    masked_lm_vocabulary: PositiveInt = 50_000
    """The most words among which masked language modelling chooses."""
    word_order_weight: NonNegativeFloat = 0.2
    """The weight in the loss of restoring a shuffled sentence's order, the other language-model
    objective. 0 turns it off."""
    word_order_size: PositiveInt = 512
    """The hidden units of the pointer LSTM that restores the order."""
    lm_batches: Share = 1.0
    """The share of batches that have the language-model objectives. Their weights are divided by
    this share, so the expected loss is the same and training is faster."""
    pipeline: bool = False
    """Train on the language-model objectives first and then on parsing alone, in place of on both
    at once."""

    @property
    def models_language(self) -> bool:
        return bool(self.masked_lm_weight or self.word_order_weight)


class TuningSettings(Record):
    """The job that fine-tunes a transformer on the source, for members with `tuned`."""

    tuning_epochs: PositiveInt = 1
    """The epochs of tuning."""
    tuning_from: NonNegativeInt = 3
    """The lowest layer of the transformer that tuning changes."""
    tuning_learning_rate: PositiveFloat = 5e-5
    """The transformer's peak learning rate in tuning."""
    tuning_sentences: PositiveInt | None = None
    """How many sentences of each source tuning reads. Default: the study's `train_sentences`."""


class Line(Record):
    """The weight of the teacher's trees in round i, as intercept + slope * i."""

    intercept: float
    """The weight that round 0 would have."""
    slope: float
    """What each round adds to the weight."""


class MemberChange(Record):
    """How one member differs from the others of its round."""

    weight: PositiveFloat = 1.0
    """The weight of this member's scores in its ensemble."""
    self_trains: bool = True
    """If false, round 1's member keeps this place in every later ensemble."""
    set: Changes = Field(default_factory=dict)
    """The settings that this member has in place of its system's."""

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        MemberSettings.checked({"transformer": "any"} | split_off_plugins(self.set)[0], "set")
        return self


class FilterSettings(Record):
    """The filters that choose which of the teacher's arcs a student trains on.

    An arc that a filter drops counts in no loss. Its word stays, for the language-model objectives
    and the parser's own tagger. A transition system learns only from trees that lost no arc. The
    teacher's log says how many arcs were kept.
    """

    min_confidence: Rate = 0.0
    """Keep only arcs whose head and relation the teacher gives at least this probability. This
    needs the `graph` decoder."""
    min_agreement: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Keep only arcs that at least this share of the teacher's members find on their own, with the
    same relation."""
    min_length: PositiveInt = 1
    """Keep only the arcs of sentences with at least this many words."""
    max_length: PositiveInt | None = None
    """Keep only the arcs of sentences with at most this many words. Default: no limit."""

    @model_validator(mode="after")
    def _keeps_some_length(self) -> Self:
        if self.min_length > (self.max_length or self.min_length):
            raise ValueError("min_length is above max_length")
        return self


class SelfTrainingSettings(FilterSettings):
    """The rounds of self-training (Algorithm 1 of Sun, Li and Zhao).

    Round 1 trains an ensemble of members on the sources. In each later round the last ensemble, the
    teacher, parses the target's text, and new members, the students, learn from the sources and
    those trees.
    """

    rounds: PositiveInt = 8
    """The most rounds."""
    members: OneOrMore[PositiveInt] = (5, 5, 4, 3, 2)
    """The size of the ensemble in each round. The last number holds for all later rounds."""
    member_settings: Several[MemberChange] = ()
    """A list that says how the first member of each round, the second, and so on, differ from their
    system."""
    confidence_same_family: Line = Line(intercept=0.6, slope=0.03)
    """The weight in the loss of the teacher's trees, where source and target have the same
    `family`. The paper prints 0.6 i + 0.03, which would weigh guesses above gold trees."""
    confidence_other_family: Line = Line(intercept=0.4, slope=0.05)
    """The weight in the loss of the teacher's trees, where source and target differ in `family`.
    The paper prints 0.4 i + 0.05."""
    confidence: NonNegativeFloat | None = None
    """A fixed weight for the teacher's trees, in place of the two above."""
    stop_on: Literal["source_dev", "target_change", "limit"] = "limit"
    """When self-training ends. `limit` runs all `rounds`, since the source's dev score is often
    flat while the target still gains. `source_dev` stops when the ensemble's LAS on the sources'
    dev sets gains less than `stop_threshold`. `target_change` stops when a lower percentage of
    words than that change their head or relation, in held-out text of the target."""
    stop_threshold: float = 0.2
    """The threshold of `stop_on`, in percentage points."""
    source_lm: bool = True
    """Apply the language-model objectives to the sources too. If false, they read only the target's
    text, from round 1 on."""
    text_sentences: PositiveInt | None = None
    """How many unlabeled sentences of the target this system reads. Default: the study's
    `text.sentences`."""
    annotated_sentences: NonNegativeInt = 0
    """Add this many gold trees of the target's training set to every round. A larger sample
    contains every smaller one."""
    annotated_copies: PositiveInt = 1
    """How often each of the target's gold trees comes up in an epoch: those of
    `annotated_sentences`, and of a language's `annotated`."""
    shared_student: bool = False
    """From round 2 on, train the members on the text of all the study's `targets`, so that one
    ensemble serves them all."""
    start_from_teacher: bool | None = None
    """Start each student from the weights of one of its teacher's members. By default it does so if
    their model settings differ at most in dropout. `true` insists, and `false` starts from random
    weights."""
    student_source: Share = 1.0
    """The share of the sources' trees in each of a student's epochs. They are drawn anew for each
    epoch."""
    student_epochs: PositiveInt | None = None
    """The most epochs from round 2 on. Default: `epochs`."""
    choose_student_by: Literal["source_dev", "teacher", "last_epoch"] = "source_dev"
    """Which of a student's epochs is kept: the best on the sources' dev sets (`source_dev`), the
    one that agrees most with the teacher on held-out text of the target (`teacher`), or the
    `last_epoch`."""


class DetectorSettings(Record):
    """The language detector of Guo and Fan (sections 3.2 and 4.2), a CNN over characters."""

    detector_characters: Annotated[int, Field(gt=0, le=10_000)] = 140
    """How many characters of a sentence the detector reads."""
    detector_character_size: PositiveInt = 32
    """The size of a character's embedding. The paper does not state it."""
    detector_filters: PositiveInt = 128
    """The number of filters. The paper does not state it."""
    detector_window: PositiveInt = 5
    """The width of the filters, in characters."""
    detector_pooling: PositiveInt = 2
    """The width of the max pooling."""
    detector_size: PositiveInt = 5
    """The units of the hidden layer."""
    detector_tied: bool = True
    """Give the hidden layer the same weights at every position. If false, each position has its
    own."""
    detector_epochs: PositiveInt = 20
    """The epochs of the detector's training. The paper does not state them."""
    detector_learning_rate: PositiveFloat = 0.01
    """The learning rate of the detector."""

    @model_validator(mode="after")
    def _fills_a_pool(self) -> Self:
        if self.detector_pooling > self.detector_characters:
            raise ValueError("detector_pooling cannot be more than detector_characters")
        return self


OF_STUDENTS = (
    "start_from_teacher",
    "student_epochs",
    "student_source",
    "choose_student_by",
    *FilterSettings.model_fields,
)
_OF_FINE_TUNING = "lora_rank", "gloss_rank", "respell", "spelling_noise", "cipher_rate"
# The settings that matter only while a part is turned on.
DEPENDENT_SETTINGS = {
    "anneal_after": ["anneal_every", "anneal_factor"],
    "transformer": ["transformer_layers"],
    "frozen_features": ["transformer_precision"],
    "fine_tune": ["transformer_learning_rate", "fine_tune_from", "frozen_layers", *_OF_FINE_TUNING],
    "gloss_rank": ["glosses_alone"],
    "tuned": list(TuningSettings.model_fields),
    "upos_size": ["hidden_upos"],
    "affix_size": ["max_affixes"],
    "tagger_size": ["tagger_in_context"],
    "lemma_size": ["lemma_rule_forms"],
    "looks_up_words": ["singleton_dropout"],
    "has_lstm": ["lstm_layers", "lstm_size"],
    "has_attention": ["attention_layers", "attention_size"],
    "has_attention_layers": ["attention_heads"],
    "has_layers": ["layer_dropout"],
    "has_distances": ["max_distance", "signed_distance"],
    "has_recurrence": ["recurrent_dropout", "recurrent_dropout_on"],
    "character_size": ["character_filters", "character_window"],
    "recurrent_dropout": ["recurrent_dropout_on"],
    "masked_lm_weight": ["mask_rate", "masked_lm_vocabulary"],
    "word_order_weight": ["word_order_size"],
    "models_language": ["pipeline", "lm_batches"],
}


class MemberSettings(ModelSettings, TrainingSettings, TuningSettings):
    """All the settings of one ensemble member: architecture, training and tuning."""

    @model_validator(mode="after")
    def _can_be_trained(self) -> Self:
        if self.tuned and self.tuning_from > max(self.transformer_layers):
            raise ValueError("tuning_from is above the last of transformer_layers")
        if self.models_language and not (self.reads_forms or self.upos_size):
            raise ValueError(
                "the language-model objectives cannot read a transformer; "
                "turn on word_vectors, word_size, character_size or upos_size"
            )
        return self

    @property
    def has_recurrence(self) -> bool:
        return self.has_lstm or bool(self.word_order_weight)

    def idle(self) -> set[str]:
        """Return the names of the settings whose part of the network is turned off."""
        idle = {
            name
            for part, names in DEPENDENT_SETTINGS.items()
            if not getattr(self, part)
            for name in names
        }
        return idle | {"transition_features" if self.decoder == "graph" else "label_size"}

    def in_effect(self) -> Self:
        """Return a copy with the `idle` settings reset, so that equivalent members are equal."""
        fields = type(self).model_fields
        return self.model_copy(update={name: fields[name].default for name in self.idle()})


class System(MemberSettings, SelfTrainingSettings, DetectorSettings):
    """A system has the settings of its members, self-training and detector, and a few more."""

    revision: NonNegativeInt = 1
    """Raise this after you have changed the code, to make a system's members, tuned transformer,
    samples of text and features again."""
    train_on_detected: bool = False
    """Train a universal parser on the detector's guess of each sentence's language, in place of the
    true language."""
    projected_words: NonNegativeInt = 0
    """Learn from the target's `translations` and not from the sources, as the system `translated`
    does. Trees are projected onto this many words, of the best aligned pairs."""
    plugin_settings: dict[str, Any] = Field(default_factory=dict)
    """The settings of plugins, gathered from the keys that start with a capital letter. Write those
    keys, and not this one."""

    @model_validator(mode="before")
    @classmethod
    def _gather_plugin_settings(cls, values: Any) -> Any:
        ours, theirs = split_off_plugins(values) if isinstance(values, Mapping) else ({}, {})
        return ours | {"plugin_settings": theirs} if theirs else values

    @model_validator(mode="after")
    def _can_learn_from_translations(self) -> Self:
        reads_more = self.word_vectors or self.transformer or self.upos_size
        is_single = self.rounds == 1 and self.members == (1,) and not self.annotated_sentences
        fits = self.tagger_size and self.decoder == "graph" and is_single and not reads_more
        if self.projected_words and not fits:
            raise ValueError(
                "projected_words needs one round of one graph parser, which tags and reads only "
                "the words of the translations; use `base: translated`"
            )
        return self

    @model_validator(mode="after")
    def _students_can_be_taught(self) -> Self:
        if self.pipeline and self.models_language and self.choose_student_by == "last_epoch":
            raise ValueError(
                "the setting `pipeline` needs a dev set, so choose_student_by cannot be last_epoch"
            )
        if self.min_confidence and self.decoder != "graph":
            raise ValueError(
                "min_confidence needs `decoder: graph`, since other decoders give no confidences"
            )
        return self

    @property
    def reads_text_at_once(self) -> bool:
        """Whether the target's unlabeled text is read in round 1, before there is a teacher."""
        return self.standardise or (self.models_language and not self.source_lm)

    def unused(self, transfers: bool, several_languages: bool, has_trees: bool = False) -> set[str]:
        """Return the settings that affect no job in an experiment of this kind.

        `has_trees` says whether the target language has annotated trees.
        """
        lines = {"confidence_same_family", "confidence_other_family"}
        conditions: list[tuple[object, Iterable[str]]] = [
            (transfers, SelfTrainingSettings.model_fields),
            (several_languages and not transfers, DetectorSettings.model_fields),
            (several_languages and not transfers, ["language_size", "train_on_detected"]),
            (self.confidence is None, lines),
            (self.rounds > 1, [*lines, "confidence", "shared_student", *OF_STUDENTS]),
            (self.rounds > 1 or self.reads_text_at_once, ["text_sentences"]),
            (self.rounds > 2 or self.stop_on == "limit", ["stop_on"]),
            (self.rounds > 2 and self.stop_on != "limit", ["stop_threshold"]),
            (self.models_language, ["source_lm"]),
            (has_trees or self.annotated_sentences, ["annotated_copies"]),
        ]
        return self.idle().union(*(names for needed, names in conditions if not needed))


def unused_among(given: Collection[str], unused: Collection[str]) -> set[str]:
    """Return the `given` settings that are `unused`.

    `dropout` stands for all four rates, and counts as used if any of them is.
    """
    rates = with_dropouts({"dropout": 0}).keys()
    found = {name for name in given if name in unused}
    return found - rates if rates <= {*given} and rates - found else found
