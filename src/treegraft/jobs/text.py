"""The jobs that select, tokenise and tag unlabeled text, and train its taggers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from statistics import fmean

from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.sampling import fingerprint_list, fingerprints, sample
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import clean, usable_sentences
from treegraft.jobs.treebanks import (
    CORPUS,
    WORD_MB,
    MakesCorpus,
    PrepareTreebank,
    Size,
    counted,
    sentences_of,
    size_of,
)
from treegraft.store.recipe import FILE, Cost, Recipe, Ref, parents
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.errors import InputError
from treegraft.support.files import read_lines, write_json, write_lines
from treegraft.support.progress import report, track

TEXT, TAGGER, ACCURACY = "text.txt", "tagger.udpipe", "accuracy.json"
LARGE_TEXT = Size(200_000, 4_800_000)  # stands for one that is yet to be taken from Wikipedia


class TrainTagger(Recipe):
    rule, activity = "train_tagger", "Training a tagger"
    treebank: Ref
    tokenizer: str
    tagger: str

    def run(self, job: Job) -> None:
        from treegraft.segmentation import udpipe

        model = udpipe.train_tagger(
            sentences_of(job.store, self.treebank), self.tokenizer, self.tagger
        )
        (job.out / TAGGER).write_bytes(model)

    def cost(self, store: Store) -> Cost:
        def option(options: str, name: str, default: int) -> int:
            return int([default, *re.findall(rf"\b{name}=(\d+)", options)][-1])

        epochs = option(self.tokenizer, "epochs", 100) * option(self.tokenizer, "dimension", 24)
        passes = option(self.tagger, "iterations", 20) * size_of(store, self.treebank).words
        return Cost(4000, 480, seconds=2 + 0.3 * epochs + passes / 1e4, disk_mb=2)


class ScoreTagger(Recipe):
    """Measures a tagger's UPOS accuracy on gold test words, for reports only."""

    rule, activity = "score_tagger", "Scoring the tagger"
    tagger: Ref
    tests: tuple[Ref, ...]

    def run(self, job: Job) -> None:
        from treegraft.segmentation import udpipe

        gold = [sentence for test in self.tests for sentence in sentences_of(job.store, test)]
        tagged = udpipe.tag_words((s.words_only() for s in gold), job.path(self.tagger))
        gold_tags, tags = (chain(*(s.tags for s in side)) for side in (gold, tagged))
        accuracy = 100 * fmean(right == tag for right, tag in zip(gold_tags, tags, strict=True))
        write_json(job.out / ACCURACY, accuracy)
        report(f"UPOS {accuracy:.2f}")


class ExtractWikipedia(Recipe):
    rule, activity, version = "extract_wikipedia", "Reading Wikipedia", 2
    fixed_cost = Cost(minutes=120, seconds=60, disk_mb=30)
    file: Ref
    language: str
    characters: int

    def run(self, job: Job) -> None:
        from treegraft.reading.wikipedia import read_sentences

        def head() -> Iterator[str]:
            characters = 0
            for sentence in track(read_sentences(job.path(self.file), self.language), "sentences"):
                yield sentence
                if (characters := characters + len(sentence)) >= self.characters:
                    return

        write_lines(job.out / TEXT, head())


class SelectText(MakesCorpus):
    """Samples unlabeled sentences into `TEXT`, leaving out those of the dev and test sets.

    Sentences from `treebanks` also go into `CORPUS`, with their gold tokenisation.
    """

    rule, activity, version = "select_text", "Selecting", 3
    files: tuple[Ref, ...]
    treebanks: tuple[Ref, ...] = ()
    min_words: int
    exclude: tuple[Ref, ...]  # from `exclusion`, in sorted order
    sentences: int | None = None
    skip: int = 0
    seed: int = 0
    revision: int = 1

    def select(self, store: Store) -> tuple[list[str], dict[str, Sentence]]:
        """Return the chosen lines, and the sentences of `treebanks` by their line."""
        trees = {
            clean(s.spaced_forms()): s for ref in self.treebanks for s in sentences_of(store, ref)
        }
        text = chain(*(read_lines(store.path(file)) for file in self.files), trees)
        excluded = excluded_by(store, self.exclude)
        usable = usable_sentences(text, self.min_words, excluded)
        return sample(usable, self.sentences, self.seed, self.skip), trees

    def run(self, job: Job) -> None:
        paths = [
            job.path(ref, CORPUS if ref in self.treebanks else "")
            for ref in (*self.files, *self.treebanks)
        ]
        lines, trees = self.select(job.store)
        if not lines and self.skip:
            raise InputError(f"{paths[0]}: no sentence is left to hold out; lower text.sentences")
        if not lines:
            raise InputError(
                f"{paths[0]}: no line is a sentence of at least {self.min_words} words from "
                "outside the dev and test sets; give one sentence a line, or lower text.min_words"
            )
        write_lines(job.out / TEXT, lines)
        if trees:
            write_conllu(job.out / CORPUS, (trees[line].words_only() for line in lines))
        write_json(job.out / "count.json", len(lines))
        report(f"took {len(lines):,} sentences from {paths[0]}")

    def expected_size(self, store: Store) -> Size:
        sizes = [size_of(store, ref) for ref in self.treebanks]
        sizes += [counted(store, ref, text_size, LARGE_TEXT) for ref in self.files]
        sentences, words = map(sum, zip(*sizes, strict=True))
        taken = min(self.sentences or sentences, sentences)
        return Size(taken, words * taken / max(1, sentences))


def text_size(lines: Iterable[str]) -> Size:
    """Estimate a text's size, adding a tenth for punctuation that will become separate words."""
    lengths = [len(line.split()) for line in lines]
    return Size(len(lengths), 1.1 * sum(lengths))


def exclusion(store: Store, treebank: PrepareTreebank, label: str) -> str:
    """Return the ref with which `SelectText` excludes a dev or test set's sentences.

    For local files that is a list of the sentences' fingerprints, which no comment or correction of
    a tree changes. For a download, or a file that cannot be read, it is the prepared treebank.
    """
    if not parents(treebank):
        note = f"fingerprints/{SelectText.version}/{treebank.ref().partition('/')[2]}"
        with suppress(InputError):
            if (known := store.note(note)) is None:
                sentences = chain(*(read_conllu(store.path(file)) for file in treebank.files))
                known = store.update_note(note, lambda _: fingerprint_list(sentences))
            return store.add_text(known, "fingerprints.txt")
    return store.add(treebank, label)


def excluded_by(store: Store, refs: Iterable[str]) -> set[str]:
    """Return the fingerprints that refs from `exclusion` stand for."""
    return set(chain(*(_excluded(store, ref) for ref in refs)))


def _excluded(store: Store, ref: str) -> Iterable[str]:
    is_list = ref.startswith(f"{FILE}/")
    return read_lines(store.path(ref)) if is_list else fingerprints(sentences_of(store, ref))


class TagText(MakesCorpus):
    rule, activity = "tag_text", "Tagging"
    text: Ref
    tagger: Ref

    def run(self, job: Job) -> None:
        from treegraft.segmentation import udpipe

        if job.path(self.text, CORPUS).exists():
            tagged = udpipe.tag_words(sentences_of(job.store, self.text), job.path(self.tagger))
        else:
            tagged = udpipe.tag_lines(read_lines(job.path(self.text, TEXT)), job.path(self.tagger))
        write_conllu(job.out / CORPUS, track(tagged, "sentences tagged"))

    def expected_size(self, store: Store) -> Size:
        return size_of(store, self.text)

    def cost(self, store: Store) -> Cost:
        words = self.expected_size(store).words
        return Cost(minutes=120, seconds=2 + words / 2e4, disk_mb=WORD_MB * words)


class TokeniseText(MakesCorpus):
    rule, activity, version = "tokenise_text", "Tokenising", 2
    text: Ref
    language: str

    def tokenised(self, store: Store) -> Iterator[Sentence]:
        """Split the sentences into words by the rules that the study's parsers will use."""
        from treegraft.reading.plain_text import TextReader
        from treegraft.segmentation.layout import Layout
        from treegraft.segmentation.segmenter import rule_segmenter
        from treegraft.segmentation.words import Spelling

        segmenter = rule_segmenter(Spelling(language=self.language))
        reader = TextReader(segmenter, Layout.SENTENCES, named=False)
        return reader.of_lines(read_lines(store.path(self.text, TEXT)), TEXT)

    def run(self, job: Job) -> None:
        write_conllu(job.out / CORPUS, self.tokenised(job.store))

    def expected_size(self, store: Store) -> Size:
        return size_of(store, self.text)
