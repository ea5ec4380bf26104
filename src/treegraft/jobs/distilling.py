"""A finished model as a teacher."""

from treegraft.corpus.conllu import write_conllu
from treegraft.jobs.treebanks import CORPUS, MakesCorpus, Size, sentences_of, size_of
from treegraft.store.recipe import Ref
from treegraft.store.runner import Job
from treegraft.store.store import Store


class AnnotateText(MakesCorpus):
    """It runs only in the process of `distil`, which shares the loaded teacher with it."""

    rule, activity = "annotate_text", "Teaching"
    teacher: str  # a digest of its files
    text: Ref

    def run(self, job: Job) -> None:
        teacher = job.runner.shared[self.rule]
        write_conllu(job.out / CORPUS, teacher.annotate(sentences_of(job.store, self.text)))

    def expected_size(self, store: Store) -> Size:
        return size_of(store, self.text)
