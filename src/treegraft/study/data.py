"""Plans what a network needs beside a corpus: word vectors and transformer features."""

from collections.abc import Sequence
from functools import cache

from treegraft.settings import FeatureSource, ModelSettings
from treegraft.study import recipes
from treegraft.study.config import Study
from treegraft.study.corpora import CorpusPlanner
from treegraft.study.sources import Sources
from treegraft.study.store import Store
from treegraft.study.vector_space import VectorPlanner


class DataPlanner:
    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store = study, store
        sources = Sources(study, store)
        self.corpora = CorpusPlanner(sources)
        self.vectors = VectorPlanner(self.corpora).vectors
        self.transformer = cache(sources.transformer)
        self._features = cache(self._embed)

    def _embed(self, corpus: str, source: FeatureSource) -> str:
        _, download = self.transformer(source.transformer)
        recipe = recipes.EmbedCorpus(corpus=corpus, source=source, download=download)
        return self.store.add(recipe, self.store.label(corpus))

    def inputs(
        self,
        corpus: str,
        code: str,
        members: Sequence[ModelSettings],
        weight: float = 1.0,
        same_words: str | None = None,
        named: bool = False,
    ) -> recipes.Data:
        """What `members` need to read `corpus`, and its language if that is to be `named`.

        It shares features with the corpus `same_words`.
        """
        sources = dict.fromkeys(filter(None, (member.frozen_features for member in members)))
        features = tuple(self._features(same_words or corpus, source) for source in sources)
        vectors = self.vectors(code) if any(member.word_vectors for member in members) else None
        language = code if named else ""
        return recipes.Data(
            corpus=corpus, vectors=vectors, features=features, weight=weight, language=language
        )
