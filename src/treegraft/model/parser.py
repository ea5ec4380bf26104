"""A parser: an ensemble with word vectors, and a detector if it tells languages apart."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from conllu import TokenList

from treegraft.corpus.conllu import MISSING, Sentence
from treegraft.corpus.token_lists import SentenceLike, to_sentence, to_token_list, with_tree_of
from treegraft.corpus.upos import UNIVERSAL_TAGS, require_upos
from treegraft.corpus.words import Spelling
from treegraft.errors import InputError, suggest
from treegraft.model.corpus import Corpus, Features, Statistics
from treegraft.model.detector import Detector
from treegraft.model.ensemble import Ensemble
from treegraft.model.precision import computing_in, quantise_linear_layers
from treegraft.model.transformer import Transformer, Weights
from treegraft.settings import FeatureSource
from treegraft.vectors.table import Vectors

ANY = ""
CHUNK_LINES = 20_000  # read at a time and sorted by length: this bounds the memory


@dataclass(frozen=True)
class Adaptation:
    """What a parser adds to a pretrained transformer."""

    changed: Weights = field(default_factory=dict)  # by tuning
    statistics: dict[str, Statistics] = field(default_factory=dict)  # by language


class Parser:
    """What `treegraft.load` gives. `parse` is its public method."""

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
        self.spelling = Spelling()  # for cutting plain text into words
        self.temperature = 1.0  # of its confidences
        self._transformers: dict[FeatureSource, Transformer] = {}

    def parse(
        self,
        sentences: Iterable[SentenceLike],
        *,
        language: str | None = None,
        confidence: bool = False,
    ) -> list[TokenList]:
        """Copies of `sentences` with `head`, `deprel` and, if the model tags, `upos` filled in.

        A sentence is a `conllu.TokenList`, a list of `(word, UPOS)` pairs or, for a model that
        tags or needs no UPOS, a list of words. `language` overrides the model's language detector.
        `confidence` adds `ArcConf` and `LabelConf` to `misc`, and `confidence` to the metadata.
        """
        given = [to_token_list(sentence, number) for number, sentence in enumerate(sentences, 1)]
        converted = (to_sentence(tokens, number) for number, tokens in enumerate(given, 1))
        parsed = self.annotate(converted, language=language, confidence=confidence)
        return [with_tree_of(tree, tokens) for tree, tokens in zip(parsed, given, strict=True)]

    def annotate(
        self,
        sentences: Iterable[Sentence],
        stored: Mapping[FeatureSource, Features] | None = None,
        language: str | None = None,
        confidence: bool = False,
    ) -> Iterator[Sentence]:
        """Stream sentences through the parser. `stored` features of them spare the transformer."""
        self._check_language(language)
        if any(member.settings.upos_size for member in self.ensemble.members):
            sentences = self._check_tags(sentences)
        for chunk in in_chunks(sentences):
            worded = list(filter(None, chunk))
            languages = self._languages(worded, language)
            trees = iter(self._predict(worded, languages, stored or {}, confidence))
            for sentence in chunk:
                yield next(trees) if sentence else sentence
            rows = sum(len(sentence) + 1 for sentence in worded)
            stored = {source: features[rows:] for source, features in (stored or {}).items()}

    def _predict(
        self,
        sentences: Sequence[Sentence],
        languages: Sequence[str],
        stored: Mapping[FeatureSource, Features],
        confidence: bool,
    ) -> list[Sentence]:
        trees = {}
        for language in dict.fromkeys(languages):
            chosen = [other == language for other in languages]
            rows = np.flatnonzero(np.repeat(chosen, [len(sentence) + 1 for sentence in sentences]))
            features = {source: stored[source][rows] for source in self.adaptations if stored}
            own, corpus = self._prepare(list(compress(sentences, chosen)), language, features)
            trees[language] = self._attach(own, corpus, confidence)
        return [next(trees[language]) for language in languages]

    def _prepare(
        self, sentences: list[Sentence], language: str, features: Mapping[FeatureSource, Features]
    ) -> tuple[list[Sentence], Corpus]:
        """The sentences with any missing tags filled in, and as the members read them."""
        corpus = Corpus.of(sentences, self.vectors.get(language), language=language)
        adaptations = self.adaptations.items()
        corpus = replace(
            corpus,
            features=features or {source: self._embed(source, corpus) for source, _ in adaptations},
            statistics={s: own.statistics[language] for s, own in adaptations if own.statistics},
        )
        if self.ensemble.can_tag and MISSING in corpus.tags.values:
            sentences = list(map(_fill_tags, sentences, self.ensemble.tag(corpus)))
            corpus = replace(corpus, tags=Corpus.of(sentences).tags)
        return sentences, corpus

    def _attach(
        self, sentences: Sequence[Sentence], corpus: Corpus, confidence: bool
    ) -> Iterator[Sentence]:
        if confidence:
            weighed = zip(
                sentences, self.ensemble.confidences(corpus, self.temperature), strict=True
            )
            return (s.with_tree(*tree).with_confidence(sure) for s, (tree, sure) in weighed)
        trees = zip(sentences, self.ensemble.predict(corpus), strict=True)
        return (sentence.with_tree(*tree) for sentence, tree in trees)

    def _languages(self, sentences: Sequence[Sentence], given: str | None) -> list[str]:
        if given or not self.detector:
            return [given or ANY] * len(sentences)
        return [language for language, _ in self.detector.detect([s.words() for s in sentences])]

    def _check_language(self, language: str | None) -> None:
        if language is None:
            return
        if not self.detector:
            raise InputError("this model treats all text alike, so it takes no language")
        if language not in (known := self.detector.languages):
            raise InputError(f"this model has no language '{language}'; {suggest(language, known)}")

    def _embed(self, source: FeatureSource, corpus: Corpus) -> Features:
        precision, device = self.ensemble.precision, self.ensemble.device
        if source not in self._transformers:
            changed = self.adaptations[source].changed
            self._transformers[source] = Transformer(source, changed).to(device).eval()
            if precision == "int8":
                quantise_linear_layers(self._transformers[source])
        with computing_in(precision, device):
            return self._transformers[source].embed(corpus)

    def _check_tags(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        expected = {*UNIVERSAL_TAGS, *self.ensemble.tags.names, MISSING}
        if not self.ensemble.can_tag:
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


def _fill_tags(sentence: Sentence, guesses: Sequence[str]) -> Sentence:
    pairs = zip(sentence.tags, guesses, strict=True)
    return sentence.with_tags([guess if tag == MISSING else tag for tag, guess in pairs])


def in_chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    lines = 0
    for sentence in sentences:
        chunk.append(sentence)
        lines += len(sentence.lines) + 1
        if lines >= CHUNK_LINES:
            yield chunk
            chunk, lines = [], 0
    if chunk:
        yield chunk
