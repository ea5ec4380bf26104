"""The planners of all that comes before training."""

from treegraft.study.config import Study
from treegraft.study.corpora import CorpusPlanner
from treegraft.study.features import FeaturePlanner
from treegraft.study.sources import Sources
from treegraft.study.store import Store
from treegraft.study.vector_space import VectorPlanner


class DataPlanner:
    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store = study, store
        self.corpora = CorpusPlanner(Sources(study, store))
        self.vectors = VectorPlanner(self.corpora).vectors
        self.features = FeaturePlanner(self.corpora)
