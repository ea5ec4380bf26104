"""An ensemble with all that it needs to fill in sentences' columns."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from treegraft.corpus.conllu import HEAD, MISSING, UPOS
from treegraft.corpus.enhanced import following_arcs
from treegraft.corpus.glosses import without_glosses
from treegraft.corpus.guesses import without_guesses
from treegraft.corpus.sentence import Cells, Sentence
from treegraft.corpus.trees import completable, with_open_heads
from treegraft.corpus.upos import UNIVERSAL_TAGS, require_upos
from treegraft.model.components.base import Component
from treegraft.model.nn.corpus import Corpus, Features, Statistics, readable
from treegraft.model.nn.detector import Detector
from treegraft.model.nn.ensemble import Ensemble
from treegraft.model.nn.fast import int8
from treegraft.model.nn.heads.base import Prediction
from treegraft.model.nn.heads.classifier import Tagger
from treegraft.model.nn.precision import autocast
from treegraft.model.nn.transformer.words import Transformer, Weights
from treegraft.model.revision import revised
from treegraft.model.vectors.table import Vectors
from treegraft.settings import FeatureSource
from treegraft.support.errors import InputError, suggest

ANY = ""
CHUNK_LINES = 20_000  # lines read at a time and sorted by length: this bounds the memory
LONG_LINE = 500  # characters; a longer one counts as several
Watch = Callable[[Mapping[int, Any]], object]


@dataclass(frozen=True)
class Adaptation:
    """The fine-tuned weights and feature statistics that a parser adds to a transformer."""

    changed: Weights = field(default_factory=dict)  # by tuning
    statistics: dict[str, Statistics] = field(default_factory=dict)  # by language


class _Decoding(NamedTuple):
    temperature: float | None
    keep: bool
    watch: Watch | None
    components: Sequence[Component]


class Annotator:
    def __init__(
        self,
        ensemble: Ensemble,
        vectors: Mapping[str, Vectors] | None = None,
        detector: Detector | None = None,
        adaptations: Mapping[FeatureSource, Adaptation] | None = None,
    ) -> None:
        self.ensemble = ensemble
        self.vectors = vectors or {}  # by language, which is `ANY` if there is no detector
        self.detector = detector
        self.adaptations = {s: (adaptations or {}).get(s, Adaptation()) for s in ensemble.sources}
        self.reads_glosses = any(member.settings.gloss_rank for member in ensemble.members)
        self._transformers: dict[FeatureSource, Transformer] = {}
        self.valid_trees = all(member.settings.valid_trees for member in ensemble.members)

    def with_ensemble(self, ensemble: Ensemble) -> "Annotator":
        """Return a copy that uses another ensemble, whose members were trained from this one's."""
        other = copy(self)
        other.ensemble = ensemble
        other.valid_trees = all(member.settings.valid_trees for member in ensemble.members)
        return other

    @property
    def can_tag(self) -> bool:
        return Tagger.name in self.ensemble.heads

    @property
    def transformer(self) -> Transformer | None:
        """The first member's transformer if it was fine-tuned with that member, or else None."""
        features = self.ensemble.members[0].tuned
        return features.transformer if features else None

    def annotate(
        self,
        sentences: Iterable[Sentence],
        stored: Mapping[FeatureSource, Features] | None = None,
        language: str | None = None,
        temperature: float | None = None,
        keep: bool = False,
        watch: Watch | None = None,
        components: Sequence[Component] = (),
    ) -> Iterator[Sentence]:
        """Yield the sentences in order, with their predicted cells filled in and marked as guesses.

        `stored` holds their precomputed features, which saves running the transformer. With a
        `temperature`, each sentence gets confidences; one above 1 flattens them. With `keep`, a
        sentence's checked heads and relations stay. `watch` is called with each prediction's
        scores, by column. Earlier guesses are not read, and are replaced.
        """
        self._check_language(language)
        sentences = map(readable, sentences)
        if keep:
            if self.ensemble.members[0].settings.decoder != "graph":
                raise InputError("--keep needs a graph-based parser, such as `world`")
            sentences = map(_keepable, sentences)
        if any(member.settings.upos_size for member in self.ensemble.members):
            sentences = self._check_tags(sentences)
        decoding = _Decoding(temperature, keep, watch, components)
        for chunk in self.in_chunks(sentences):
            worded = list(filter(None, chunk))
            languages = self._languages(worded, language)
            lengths = [len(sentence) + 1 for sentence in worded]
            done = {}
            for code in dict.fromkeys(languages):
                chosen = [other == code for other in languages]
                rows = np.flatnonzero(np.repeat(chosen, lengths))
                features = {source: stored[source][rows] for source in self.adaptations if stored}
                done[code] = self._fill(list(compress(worded, chosen)), code, features, decoding)
            in_order = (next(done[code]) for code in languages)
            yield from (next(in_order) if sentence else sentence for sentence in chunk)
            stored = {source: rest[sum(lengths) :] for source, rest in (stored or {}).items()}

    def in_chunks(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        """Chunk sentences. A transformer on a CPU needs no padding, so it gets smaller chunks."""
        return in_chunks(sentences, CHUNK_LINES // (8 if self.ensemble.is_slow else 1))

    def corpus_of(
        self,
        sentences: Sequence[Sentence],
        language: str = ANY,
        features: Mapping[FeatureSource, Features] | None = None,
    ) -> Corpus:
        """Build a corpus with all the vectors, glosses and features that the members read."""
        vectors = self.vectors.get(language)
        corpus = Corpus.of(sentences, vectors, language=language)
        adaptations = self.adaptations.items()
        return replace(
            corpus,
            glosses=corpus.glosses if self.reads_glosses else None,
            features=features or {source: self._embed(source, corpus) for source, _ in adaptations},
            statistics={
                s: added.statistics[language] for s, added in adaptations if added.statistics
            },
        )

    def _fill(
        self,
        sentences: list[Sentence],
        language: str,
        features: Mapping[FeatureSource, Features],
        decoding: _Decoding,
    ) -> Iterator[Sentence]:
        """Annotate sentences of one language, tagging them first if a member needs UPOS."""
        given = [without_guesses(sentence) for sentence in sentences]
        if self.needs_upos and not self.can_tag:  # another model's tags are better than none
            given = [bare.with_tags(old.tags) for bare, old in zip(given, sentences, strict=True)]
        read = [prepared(sentence, decoding.components) for sentence in given]
        if not self.reads_glosses and self.ensemble.members[0].settings.gloss_rank:
            read = list(map(without_glosses, read))  # the user has turned them off
        for component in decoding.components:
            read = list(map(component.presume, read))
        corpus = self.corpus_of(read, language, features)
        heads = [
            name
            for name, head in self.ensemble.heads.items()
            if head.overwrites or decoding.watch or MISSING in corpus.columns[head.column].values
        ]
        tags: list[Cells] = [
            {} if new.tags == old.tags else {UPOS: new.tags}
            for new, old in zip(read, given, strict=True)
        ]
        if Tagger.name in heads and self.needs_upos:
            heads.remove(Tagger.name)
            tagged = self._predict(read, language, corpus, [Tagger.name], decoding)
            tags = [each.cells for each in tagged]
            read = list(map(Sentence.with_columns, read, tags))
            columns = {**corpus.columns, UPOS: Corpus.of(read).columns[UPOS]}
            corpus = replace(corpus, columns=columns)
        predictions = self._predict(read, language, corpus, heads, decoding)
        for sentence, own, prediction in zip(sentences, tags, predictions, strict=True):
            cells = {**own, **prediction.cells}
            yield self._filled(sentence, prediction._replace(cells=cells), decoding.keep)

    def _predict(
        self,
        sentences: list[Sentence],
        language: str,
        corpus: Corpus,
        heads: list[str],
        decoding: _Decoding,
    ) -> list[Prediction]:
        temperature, keep, watch, components = decoding

        def score(others: Sequence[Sentence]) -> list[Mapping[int, Any]]:
            return self.ensemble.scores(self.corpus_of(others, language), heads)

        revisers = [component.reviser(sentences, score) for component in components]

        def revise(index: int, prediction: Prediction) -> Prediction:
            sentence, arcs = sentences[index], prediction.scores.get(HEAD)
            for reviser in revisers:
                prediction = reviser(index, prediction)
            if watch:
                watch(prediction.scores)
            cells = dict(prediction.cells)
            for column in cells.keys() - self._overwritten:
                choices = sentence.open_cells(column), cells[column], sentence.column(column)
                cells[column] = [
                    new if free else old for free, new, old in zip(*choices, strict=True)
                ]
            prediction = prediction._replace(cells=cells)
            has_given = keep and {*sentence.heads, *sentence.relations} != {None, MISSING}
            if arcs and (self.valid_trees or has_given or prediction.scores[HEAD] is not arcs):
                return revised(sentence, prediction, temperature, self.valid_trees, has_given)
            return prediction

        return self.ensemble.predict(corpus, heads, temperature, revise)

    @property
    def _overwritten(self) -> set[int]:
        """The columns that are predicted even where a sentence has them."""
        return {HEAD, *(head.column for head in self.ensemble.heads.values() if head.overwrites)}

    def _filled(self, sentence: Sentence, prediction: Prediction, keep: bool) -> Sentence:
        """Write a prediction into the sentence as it came, and mark which cells are guesses."""
        overwritten = (
            frozenset() if keep else frozenset(self._overwritten.intersection(prediction.cells))
        )
        guessed = [overwritten | sentence.guessed_at(word) for word in range(len(sentence))]
        for column in prediction.cells.keys() - overwritten:
            for word in compress(range(len(sentence)), sentence.open_cells(column)):
                guessed[word] |= {column}
        filled = sentence.with_columns(prediction.cells).with_guessed(guessed)
        if prediction.confidence:
            filled = filled.with_confidence(prediction.confidence)
        return following_arcs(filled, sentence)

    @property
    def needs_upos(self) -> bool:
        return any(member.settings.needs_upos for member in self.ensemble.members)

    def _languages(self, sentences: Sequence[Sentence], given: str | None) -> list[str]:
        if given or not self.detector:
            return [given or ANY] * len(sentences)
        return [
            language for language, _ in self.detector.detect([s.spaced_forms() for s in sentences])
        ]

    def _check_language(self, language: str | None) -> None:
        if language is None:
            return
        if not self.detector:
            raise InputError("this model parses all text in the same way, so it takes no language")
        if language not in (known := self.detector.languages):
            raise InputError(f"this model has no language '{language}'; {suggest(language, known)}")

    def _embed(self, source: FeatureSource, corpus: Corpus) -> Features:
        precision, device = self.ensemble.precision, self.ensemble.device
        if source not in self._transformers:
            changed = self.adaptations[source].changed
            legacy = self.ensemble.members[0].blueprint.legacy_transformer
            transformer = Transformer(source, changed, legacy=legacy)
            self._transformers[source] = transformer.to(device).eval()
            if precision == "int8" and int8.works():
                self._transformers[source].quantise()
        with autocast(precision, device):
            return self._transformers[source].embed(corpus)

    def _check_tags(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        learnt = (m.blueprint.vocabularies.get(Tagger.name, ()) for m in self.ensemble.members)
        expected = {*UNIVERSAL_TAGS, MISSING}.union(*learnt)
        if self.needs_upos and not self.can_tag:
            sentences = require_upos(sentences, "tag the words first, for example with UDPipe")
        for sentence in sentences:
            for index, tag in enumerate(sentence.tags):
                if tag not in expected:
                    expected.add(tag)
                    logging.getLogger("treegraft").warning(
                        "%s: warning: %r is not a UPOS tag; words with it will be parsed less well",
                        sentence.place(index),
                        tag,
                    )
            yield sentence


def prepared(sentence: Sentence, components: Sequence[Component]) -> Sentence:
    """Return a sentence as the parser reads it."""
    for component in components:
        sentence = component.prepare(sentence)
    return sentence


def _keepable(sentence: Sentence) -> Sentence:
    """Return the sentence, or raise `InputError` if its checked arcs fit no tree."""
    sentence = with_open_heads(sentence)
    completable(without_guesses(sentence))
    return sentence


def in_chunks(sentences: Iterable[Sentence], size: int = CHUNK_LINES) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    lines = 0
    for sentence in sentences:
        chunk.append(sentence)
        lines += max(len(sentence.lines) + 1, sum(map(len, sentence.lines)) // LONG_LINE)
        if lines >= size:
            yield chunk
            chunk, lines = [], 0
    if chunk:
        yield chunk
