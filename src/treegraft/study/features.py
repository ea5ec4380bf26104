"""Plans the jobs that compute a frozen transformer's features, and that tune it first."""

from collections.abc import Sequence
from functools import cache

from treegraft.errors import InputError
from treegraft.settings import FeatureSource, MemberSettings, Precision
from treegraft.study import recipes
from treegraft.study.corpora import CorpusPlanner
from treegraft.systems import tuner_for


class FeaturePlanner:
    def __init__(self, corpora: CorpusPlanner) -> None:
        self.corpora, self.store = corpora, corpora.store
        # Every round of every experiment asks for these again.
        self.transformer = cache(corpora.sources.transformer)
        self._embed, self._tune = cache(self._plan_embedding), cache(self._plan_tuning)

    def of(
        self, corpus: str, members: Sequence[MemberSettings], sources: tuple[str, ...], seed: int
    ) -> tuple[str, ...]:
        """Those that `members` need. Tuning is on the languages `sources`, with this seed."""
        refs: dict[FeatureSource, str] = {}
        for member in members:
            if source := member.frozen_features:
                tuning = self._tune(member, sources, seed) if source.tuned else None
                ref = self._embed(corpus, source, member.transformer_precision, tuning)
                if refs.setdefault(source, ref) != ref:
                    raise InputError(
                        "config: an ensemble's members with the same transformer and layers must "
                        "agree on transformer_precision and on the tuning settings"
                    )
        return tuple(refs.values())

    def _plan_embedding(
        self, corpus: str, source: FeatureSource, precision: Precision, tuning: str | None
    ) -> str:
        _, download = self.transformer(source.transformer)
        recipe = recipes.EmbedCorpus(
            corpus=corpus, source=source, download=download, tuning=tuning, precision=precision
        )
        return self.store.add(recipe, self.store.label(corpus))

    def _plan_tuning(self, member: MemberSettings, sources: tuple[str, ...], seed: int) -> str:
        corpora = self.corpora
        train = (corpora.train(code, member.tuning_sentences) for code in sources)
        assert member.transformer
        recipe = recipes.TuneTransformer(
            settings=tuner_for(member, seed),
            train=tuple(recipes.Data(corpus=corpus) for corpus in train),
            dev=tuple(recipes.Data(corpus=corpora.dev(code)) for code in sources),
            download=self.transformer(member.transformer)[1],
        )
        return self.store.add(recipe, f"the transformer on {'+'.join(sources)}")
