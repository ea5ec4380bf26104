"""Plans the jobs that prepare treebanks and unlabeled text."""

from collections.abc import Iterator, Sequence
from functools import cache

from treegraft.errors import InputError
from treegraft.study import recipes
from treegraft.study.config import treebank_name
from treegraft.study.sources import Sources

# Only UPOS reaches the parser, and UDPipe is several times faster without the rest.
UPOS_ONLY = "models=1;" + "".join(
    f"{role}_{column}=0;" for role in ("use", "provide") for column in ("lemma", "xpostag", "feats")
)


class CorpusPlanner:
    """Each method leaves its recipes in the store, and gives the ref of the result."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.study, self.store = sources.study, sources.store
        # Every round of every experiment asks for these again.
        self.treebank, self.unlabeled = cache(self._treebank), cache(self._unlabeled)

    def _treebank(
        self, code: str, split: str, sentences: int | None = None, only: str | None = None
    ) -> str:
        """One split of a language's treebanks, merged, or a sample of it."""
        language, skip = self.study.languages[code], 0
        treebanks = [only] if only else language.treebanks
        label = f"{'+'.join(map(treebank_name, treebanks))} {split}"
        if (held := language.split_dev) and split != "test" and not only:
            if split == "train":
                label, split, skip = f"{label} (from dev)", "dev", held
            else:
                sentences = min(held, sentences or held)
        files = [
            file for name in treebanks for file in self.sources.treebank(code, name, split, True)
        ]
        if not files:
            raise InputError(
                f"config: the study needs {label}, but there is no *{split}.conllu for it"
            )
        seed = self.study.data_seed if sentences or skip else None
        recipe = recipes.PrepareTreebank(
            files=tuple(files), sentences=sentences, seed=seed, skip=skip
        )
        return self.store.add(recipe, label)

    def train(self, code: str, sentences: int | None = None) -> str:
        return self.treebank(code, "train", sentences or self.study.train_sentences)

    def dev(self, code: str) -> str:
        return self.treebank(code, "dev", self.study.dev_sentences)

    def annotated(self, code: str, sentences: int) -> Iterator[str]:
        """A target's own trees: so many of its training set, and those that its entry names."""
        if sentences:
            yield self.treebank(code, "train", sentences)
        if path := self.study.languages[code].annotated:
            file = self.sources.named(path, f"languages.{code}.annotated")
            yield self.store.add(recipes.PrepareTreebank(files=(file,)), path.name)

    def _scored(self, *codes: str) -> tuple[str, ...]:
        """The dev and test sets, whose sentences must stay out of all text."""
        languages = self.study.languages
        return tuple(
            self.treebank(code, split, only=name)
            for code in dict.fromkeys(codes)
            if code in languages and not self.sources.lacking(code)
            for name in languages[code].treebanks
            for split in (("dev", "test") if languages[code].has_dev else ("test",))
            if self.sources.treebank(code, name, split, False)
        )

    def _text(self, code: str) -> str:
        file, is_wikipedia = self.sources.text(code)
        code = self.study.language_of(code)
        if not is_wikipedia:
            return file
        characters = self.study.text.characters
        recipe = recipes.ExtractWikipedia(file=file, language=code, characters=characters)
        return f"{self.store.add(recipe, code)}/{recipes.TEXT}"

    def all_text(self, code: str, files: Sequence[str] = (), more: Sequence[str] = ()) -> str:
        """Every usable line of `files`, or of the language's text, and of `more`."""
        texts = (*(files or [self._text(code)]), *more)
        sharing = [other for other in self.study.languages if self.study.language_of(other) == code]
        recipe = recipes.SelectText(files=texts, min_words=1, exclude=self._scored(*sharing))
        return self.store.add(recipe, f"{code} text for vectors")

    def _unlabeled(self, code: str, sentences: int | None, tagged: bool, held_out: bool) -> str:
        """Unlabeled sentences for the teacher, or as many others as `text.held_out` says."""
        if words := self.study.languages[code].words:
            if held_out:
                raise InputError(f"config: languages.{code}.words: none of these can be held out")
            return self.sources.named(words, f"languages.{code}.words")
        options, label = self.study.text, f"{code} {'held-out ' if held_out else ''}text"
        sentences, own = sentences or options.sentences, self.study.languages[code].text_from_train
        selection = recipes.SelectText(
            files=() if own else (self._text(code),),
            treebanks=(self.treebank(code, "train"),) if own else (),
            min_words=options.min_words,
            exclude=self._scored(code, self.study.language_of(code)),
            sentences=options.held_out if held_out else sentences,
            skip=sentences if held_out else 0,
            seed=self.study.data_seed,
        )
        text = self.store.add(selection, label)
        if tagged:
            return self.store.add(recipes.TagText(text=text, tagger=self._tagger(code)), label)
        recipe = recipes.TokeniseText(text=text, language=self.study.language_of(code))
        return self.store.add(recipe, label)

    def _tagger(self, code: str) -> str:
        language, options = self.study.languages[code], self.study.tagger
        if language.tagger:
            return self.sources.named(language.tagger, f"languages.{code}.tagger")
        if language.same_as:
            return self._tagger(language.same_as)
        if options.source == "published":
            return self.sources.tagger(language.treebanks[0])
        recipe = recipes.TrainTagger(
            treebank=self.treebank(code, options.source, options.sentences),
            tokenizer=options.tokenizer,
            tagger=UPOS_ONLY + options.tagger,
        )
        return f"{self.store.add(recipe, code)}/{recipes.TAGGER}"
