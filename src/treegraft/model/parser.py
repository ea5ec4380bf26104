"""A parser for one language: an ensemble, with that language's word vectors."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from conllu import TokenList

from treegraft.corpus.conllu import Sentence
from treegraft.corpus.token_lists import SentenceLike, to_sentence, to_token_list, with_tree_of
from treegraft.corpus.upos import UNIVERSAL_TAGS, require_upos
from treegraft.model.corpus import Corpus, Features
from treegraft.model.ensemble import Ensemble
from treegraft.model.transformer import Transformer
from treegraft.settings import FeatureSource
from treegraft.vectors.table import Vectors

CHUNK_LINES = 20_000  # read at a time and sorted by length: this bounds the memory


class Parser:
    """What `treegraft.load` gives. `parse` is its public method."""

    def __init__(self, ensemble: Ensemble, vectors: Vectors | None) -> None:
        self.ensemble = ensemble
        self.vectors = vectors
        self._transformers: dict[FeatureSource, Transformer] = {}

    def parse(self, sentences: Iterable[SentenceLike]) -> list[TokenList]:
        """Copies of `sentences` with `head` and `deprel` filled in.

        A sentence is a `conllu.TokenList`, a list of `(word, UPOS)` pairs or, for a model that
        needs no UPOS, a list of words.
        """
        given = [to_token_list(sentence, number) for number, sentence in enumerate(sentences, 1)]
        parsed = self.annotate(to_sentence(tokens, n) for n, tokens in enumerate(given, 1))
        return [with_tree_of(tree, tokens) for tree, tokens in zip(parsed, given, strict=True)]

    def annotate(
        self,
        sentences: Iterable[Sentence],
        stored: Mapping[FeatureSource, Features] | None = None,
    ) -> Iterator[Sentence]:
        """Stream sentences through the parser. `stored` features of them spare the transformer."""
        members = self.ensemble.members
        if any(member.settings.upos_size for member in members):
            sentences = self._check_tags(sentences)
        sources = {source for member in members if (source := member.settings.frozen_features)}
        first_row = 0
        for chunk in in_chunks(sentences):
            corpus = Corpus.of(filter(None, chunk), self.vectors)
            rows = slice(first_row, first_row + len(corpus.heads))
            first_row = rows.stop
            trees = []
            if len(corpus):
                features = {
                    source: stored[source][rows] if stored else self._embed(source, corpus)
                    for source in sources
                }
                trees = self.ensemble.predict(replace(corpus, features=features))[::-1]
            for sentence in chunk:
                yield sentence.with_tree(*trees.pop()) if sentence else sentence

    def _embed(self, source: FeatureSource, corpus: Corpus) -> Features:
        if source not in self._transformers:
            self._transformers[source] = Transformer(source).to(self.ensemble.device).eval()
        return self._transformers[source].embed(corpus)

    def _check_tags(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        expected = set(UNIVERSAL_TAGS)
        for member in self.ensemble.members:
            expected.update(member.blueprint.vocabularies.tags)
        remedy = "tag the words first, for example with UDPipe"
        for sentence in require_upos(sentences, remedy):
            for index, tag in enumerate(sentence.tags):
                if tag not in expected:
                    expected.add(tag)
                    logging.getLogger("treegraft").warning(
                        "%s: warning: %r is not a UPOS tag; words with it will be parsed less well",
                        sentence.place(index),
                        tag,
                    )
            yield sentence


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
