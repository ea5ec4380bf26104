"""Plans the jobs that prepare a study's treebanks and unlabeled text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from treegraft.catalogue.manifest import manifest
from treegraft.catalogue.treebanks import Treebank
from treegraft.jobs import text as texts
from treegraft.jobs.translations import LINKED, AlignTranslations
from treegraft.jobs.treebanks import CORPUS, PrepareTreebank
from treegraft.methods.corpora import Text
from treegraft.methods.projecting import Sides
from treegraft.study.data_root import StudyRoot
from treegraft.support.errors import InputError

# Only UPOS reaches the parser, and UDPipe is several times faster without the rest.
UPOS_ONLY = "models=1;" + "".join(
    f"{role}_{column}=0;" for role in ("use", "provide") for column in ("lemma", "xpostag", "feats")
)


class CorpusPlanner:
    """Plans a study's corpora. Its methods add recipes to the store, and return their refs."""

    def __init__(self, root: StudyRoot) -> None:
        self.root, self.study, self.store = root, root.study, root.store
        # Every round of every experiment asks for these again.
        self.treebank, self.unlabeled = cache(self._treebank), cache(self._unlabeled)
        self._scored, self.test_set = cache(self._plan_exclusions), cache(self._test_set)
        self.score_tagger = cache(self._score_tagger)
        self.languages_of = defaultdict[str, set[str]](set)  # the entries of each unlabeled text

    def files(self, code: str, split: str) -> list[str]:
        """Return the refs of one split's files, over all the treebanks of a language entry.

        Without `has_dev`, a dev set is downloaded only where the manifest knows the release.
        """
        files = []
        for treebank in self.study.treebanks(code):
            known = treebank.release in manifest().treebanks.releases
            local = split == "dev" and not (known or self.study.languages[code].has_dev)
            files += (self.root.local_split if local else self.root.split)(treebank, split)
        return files

    def _treebank(self, code: str, split: str, sentences: int | None = None) -> str:
        """Plan one split of an entry's treebanks, merged, or a sample of it."""
        entry, skip = self.study.languages[code], 0
        label = f"{entry.name} {split}"
        if (held := entry.split_dev) and split != "test":
            if split == "train":
                label, split, skip = f"{label} (from dev)", "dev", held
            else:
                sentences = min(held, sentences or held)
        seed = self.study.data_seed if sentences or skip else None
        files = _needed(self.files(code, split), label, split)
        return self.store.add(
            PrepareTreebank(files=files, sentences=sentences, seed=seed, skip=skip), label
        )

    def _test_set(self, treebank: Treebank) -> str:
        label = f"{treebank.name} test"
        files = _needed(self.root.split(treebank, "test"), label, "test")
        return self.store.add(PrepareTreebank(files=files), label)

    def annotated(self, code: str, sentences: int) -> Iterator[str]:
        """Yield a target's gold trees: `sentences` of its training set, and its `annotated`."""
        if sentences:
            yield self.treebank(code, "train", sentences)
        if path := self.study.languages[code].annotated:
            file = self.root.named(path, f"languages.{code}.annotated")
            yield self.store.add(PrepareTreebank(files=(file,)), path.name)

    def translations(self, code: str, words: int, label: str) -> Sides:
        """Plan the alignment of an entry's translations, without its dev and test sentences."""
        key, language = f"languages.{code}.translations", self.study.language_of(code)
        if not (paths := self.study.languages[code].translations):
            raise InputError(f"config: {label} learns from translations, so give {key}")
        recipe = AlignTranslations(
            files=tuple(self.root.named(path, key) for path in paths),
            language=language,
            exclude=self._exclusions(code, language),
            words=words,
        )
        ref = self.store.add(recipe, name := f"the translations of {code}")
        self.root.show(code, "lexicon.tsv", f"{ref}/lexicon.tsv")
        return Sides(f"{ref}/{LINKED}", ref, language, name)

    def _exclusions(self, *codes: str) -> tuple[str, ...]:
        """Return the refs that keep these entries' dev and test sentences out of all text."""
        known = (code for code in codes if code in self.study.languages)
        return tuple(sorted(set(chain(*map(self._scored, known)))))

    def _plan_exclusions(self, code: str) -> list[str]:
        splits = ("dev", "test") if self.study.languages[code].has_dev else ("test",)
        return [
            texts.exclusion(
                self.store, PrepareTreebank(files=tuple(files)), f"{treebank.name} {split}"
            )
            for treebank in ([] if self.root.why_unavailable(code) else self.study.treebanks(code))
            for split in splits
            if (files := self.root.split(treebank, split, needed=False))
        ]

    def _text(self, code: str) -> str:
        file, is_wikipedia = self.root.text(code)
        code = self.study.language_of(code)
        if not is_wikipedia:
            return file
        characters = self.study.text.characters
        recipe = texts.ExtractWikipedia(file=file, language=code, characters=characters)
        return f"{self.store.add(recipe, code)}/{texts.TEXT}"

    def all_text(self, code: str, files: Sequence[str] = (), more: Sequence[str] = ()) -> str:
        """Plan a text of every usable line of `files` (or the language's text) and of `more`."""
        sharing = [other for other in self.study.languages if self.study.language_of(other) == code]
        recipe = texts.SelectText(
            files=(*(files or [self._text(code)]), *more),
            min_words=1,
            exclude=self._exclusions(*sharing),
        )
        return self.store.add(recipe, f"{code} text for vectors")

    def _unlabeled(self, code: str, wanted: Text) -> str:
        ref = self._plan_unlabeled(code, wanted)
        self.languages_of[ref].add(code)
        return ref

    def _plan_unlabeled(self, code: str, wanted: Text) -> str:
        """Plan an entry's unlabeled text, tokenised or tagged.

        It excludes the dev and test sentences of every entry of that language that shares the
        student.
        """
        entry, language = self.study.languages[code], self.study.language_of(code)
        if entry.words:
            if wanted.held_out:
                raise InputError(
                    f"config: languages.{code}.words: a setting needs held-out text, which cannot "
                    "be taken from `words`; give the language `treebanks` and `text`"
                )
            return self.root.named(entry.words, f"languages.{code}.words")
        options, label = self.study.text, f"{code} {'held-out ' if wanted.held_out else ''}text"
        sentences = wanted.sentences or options.sentences
        siblings = [other for other in wanted.beside if self.study.language_of(other) == language]
        selection = texts.SelectText(
            files=() if entry.text_from_train else (self._text(code),),
            treebanks=(self.treebank(code, "train"),) if entry.text_from_train else (),
            min_words=options.min_words,
            exclude=self._exclusions(code, language, *siblings),
            sentences=options.held_out if wanted.held_out else sentences,
            skip=sentences if wanted.held_out else 0,
            seed=self.study.data_seed,
            revision=wanted.revision,
        )
        text = self.store.add(selection, label)
        if wanted.tagged:
            corpus = self.store.add(texts.TagText(text=text, tagger=self._tagger(code)), label)
        elif entry.text_from_train:
            corpus = text
        else:
            corpus = self.store.add(texts.TokeniseText(text=text, language=language), label)
        ending = "" if sentences == options.sentences else f"-{sentences}"
        ending += "-held-out" if wanted.held_out else ""
        kind = "tagged" if wanted.tagged else "tokenised"
        self.root.show(code, f"text{ending}.txt", f"{text}/{texts.TEXT}")
        self.root.show(code, f"{kind}{ending}.conllu", f"{corpus}/{CORPUS}")
        return corpus

    def _tagger(self, code: str) -> str:
        language, options = self.study.languages[code], self.study.tagger
        if language.tagger:
            return self.root.named(language.tagger, f"languages.{code}.tagger")
        if language.same_as:
            return self._tagger(language.same_as)
        try:
            if options.source == "published":
                return self.root.tagger(language.treebanks[0])
            treebank = self.treebank(code, options.source, options.sentences)
        except InputError as error:
            raise InputError(
                f"{error}. Self-training needs UPOS tags on the unlabeled text of '{code}'. Name a "
                f"UDPipe model as languages.{code}.tagger; or set tagger_size to 100 under "
                "settings, so that the parsers tag the text themselves; or set "
                f"languages.{code}.lacks to tagger, to leave those cells empty"
            ) from None
        recipe = texts.TrainTagger(
            treebank=treebank, tokenizer=options.tokenizer, tagger=UPOS_ONLY + options.tagger
        )
        return f"{self.store.add(recipe, code)}/{texts.TAGGER}"

    def _score_tagger(self, code: str) -> str:
        """Plan the job that scores the tagger of an entry's text on that entry's test sets."""
        tests = tuple(map(self.test_set, self.study.treebanks(code)))
        return self.store.add(texts.ScoreTagger(tagger=self._tagger(code), tests=tests), code)


def _needed(files: Sequence[str], label: str, split: str) -> tuple[str, ...]:
    if not files:
        raise InputError(f"config: the study needs {label}, but there is no *{split}.conllu for it")
    return tuple(files)
