"""Finds a study's files under `data_root`, and plans the jobs that prepare them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from treegraft.errors import InputError, suggest
from treegraft.files import OPENERS
from treegraft.settings import ModelSettings, split_revision
from treegraft.study import recipes
from treegraft.study.config import Study
from treegraft.study.store import Store

ENGLISH = "en"  # the language whose vectors all others are projected from
SUFFIXES = ("", *OPENERS)
# Only UPOS reaches the parser, and UDPipe is several times faster without the rest.
UPOS_ONLY = "models=1;" + "".join(
    f"{role}_{column}=0;" for role in ("use", "provide") for column in ("lemma", "xpostag", "feats")
)


def treebank_name(treebank: str) -> str:
    return Path(treebank).name.removeprefix("UD_")


class DataPlanner:
    """Each method leaves its recipes in the store, and gives the ref of the result."""

    def __init__(self, study: Study, store: Store) -> None:
        self.study = study
        self.store = store
        self.root = study.data_root.expanduser()
        self._files: dict[Path, str] = {}
        self._splits: dict[tuple[str, str], list[Path]] = {}
        if not self.root.is_dir():
            raise InputError(
                f"config: data_root: there is no folder {self.root}; "
                "name your data with --config data_root=DIR"
            )

    def file(self, path: Path, key: str) -> str:
        """A file that may be compressed. `key` is the setting that named it."""
        path = self.root / path.expanduser()
        if path not in self._files:
            candidates = (Path(f"{path}{suffix}") for suffix in SUFFIXES)
            if (found := next(filter(Path.is_file, candidates), None)) is None:
                raise InputError(f"config: {key}: there is no file {path}, plain or compressed")
            self._files[path] = self.store.add_file(found)
        return self._files[path]

    def split_files(self, treebank: str, split: str) -> list[Path]:
        """A treebank's files for one split, if it has any."""
        if (treebank, split) not in self._splits:
            release = Path(
                f"ud-treebanks-v{self.study.ud_release}", f"UD_{treebank_name(treebank)}"
            )
            relative = Path(treebank) if "/" in treebank else release
            folder = self.root / relative.expanduser()
            if not folder.is_dir():
                others = [treebank_name(path.name) for path in folder.parent.glob("UD_*")]
                hint = f"; {suggest(treebank_name(treebank), others)}" if others else ""
                raise InputError(f"config: treebanks: there is no folder {folder}{hint}")
            names = {
                path.name.removesuffix(suffix)
                for suffix in SUFFIXES
                for path in folder.glob(f"*{split}.conllu{suffix}")
                if not path.name.startswith(".")  # macOS leaves ._name beside each file it copies
            }
            self._splits[treebank, split] = [relative / name for name in sorted(names)]
        return self._splits[treebank, split]

    def treebank(self, treebanks: Sequence[str], split: str, sentences: int | None = None) -> str:
        """One split of several treebanks, merged, or a sample of it."""
        label = f"{'+'.join(map(treebank_name, treebanks))} {split}"
        paths = [path for treebank in treebanks for path in self.split_files(treebank, split)]
        if not paths:
            raise InputError(
                f"config: the study needs {label}, but {self.root} has no *{split}.conllu for it"
            )
        files = tuple(self.file(path, "treebanks") for path in paths)
        seed = self.study.data_seed if sentences else None
        recipe = recipes.PrepareTreebank(files=files, sentences=sentences, seed=seed)
        return self.store.add(recipe, label)

    def tagger(self, code: str) -> str:
        language, options = self.study.languages[code], self.study.tagger
        if language.tagger:
            return self.file(language.tagger, f"languages.{code}.tagger")
        if not any(self.split_files(name, options.split) for name in language.treebanks):
            raise InputError(
                f"config: languages.{code} has no {options.split} set to train a tagger on; "
                f"give it a UDPipe model as `tagger`, or change tagger.split"
            )
        recipe = recipes.TrainTagger(
            treebank=self.treebank(language.treebanks, options.split),
            tokenizer=options.tokenizer,
            tagger=UPOS_ONLY + options.tagger,
        )
        return self.store.add(recipe, code)

    def text(self, code: str, held_out: bool = False) -> str:
        """Unlabeled sentences for the teacher, or as many others as `text.held_out` says."""
        language, options = self.study.languages[code], self.study.text
        recipe = recipes.TagText(
            text=self.file(language.text or Path(f"text/{code}.txt"), f"languages.{code}.text"),
            tagger=self.tagger(code),
            min_words=options.min_words,
            sentences=options.held_out if held_out else options.sentences,
            skip=options.sentences if held_out else 0,
            seed=self.study.data_seed,
            exclude=tuple(
                self.treebank([name], split)
                for name in language.treebanks
                for split in ("dev", "test")
                if self.split_files(name, split)
            ),
        )
        return self.store.add(recipe, f"{code} {'held-out ' if held_out else ''}text")

    def vectors(self, code: str) -> str:
        options = self.study.vectors
        recipe: recipes.Recipe
        if code != ENGLISH:
            english = self.vectors(ENGLISH)
            recipe = recipes.ProjectVectors(alignments=self._alignments(code), english=english)
        elif options.english:
            file = self.file(options.english, "vectors.english")
            recipe = recipes.ReadVectors(file=file, words=options.words)
        else:
            text = tuple(self.file(path, "vectors.fasttext.text") for path in options.fasttext.text)
            recipe = recipes.TrainVectors(
                text=text, **options.fasttext.model_dump(exclude={"text"})
            )
        return self.store.add(recipe, code)

    def _alignments(self, code: str) -> str:
        options, parallel = self.study.vectors, self._parallel(code)
        recipe: recipes.Recipe
        if folder := self.study.languages[code].alignments:
            links, english, foreign = (
                self.file(folder / f"training.{suffix}", f"languages.{code}.alignments")
                for suffix in ("align", ENGLISH, code)
            )
            recipe = recipes.ImportAlignments(
                links=links, english=english, foreign=foreign, parallel=parallel
            )
        elif parallel is None:
            raise InputError(
                f"config: languages.{code} needs `parallel` or `alignments` for its word vectors"
            )
        else:
            jar = self._jar() if options.aligner == "berkeley" else None
            recipe = recipes.AlignWords(parallel=parallel, aligner=options.aligner, jar=jar)
        return self.store.add(recipe, f"en-{code}")

    def _jar(self) -> str:
        jar = self.study.vectors.berkeley_jar
        if jar is None or not jar.expanduser().is_file():
            raise InputError(
                f"config: vectors.berkeley_jar: {f'there is no file {jar}' if jar else 'not set'}; "
                "give the path of berkeleyaligner.jar, or set vectors.aligner to eflomal"
            )
        return self.store.add_file(jar.expanduser())

    def _parallel(self, code: str) -> str | None:
        corpora, key = [], f"languages.{code}.parallel"
        for name in self.study.languages[code].parallel or ():
            stem = name if "/" in name else f"parallel/en-{code}/{name}"
            english, foreign = (self.file(Path(f"{stem}.{side}"), key) for side in (ENGLISH, code))
            corpora.append((english, foreign))
        if not corpora:
            return None
        pairs = self.study.vectors.pairs
        recipe = recipes.TokeniseParallel(language=code, corpora=tuple(corpora), pairs=pairs)
        return self.store.add(recipe, f"en-{code}")

    def pinned(self, transformer: str) -> str:
        """A transformer in a local folder takes the hash of its files as its revision."""
        folder = Path(split_revision(transformer)[0]).expanduser()
        if not folder.is_dir():
            return transformer
        digests = [self.store.digest(path) for path in sorted(folder.iterdir()) if path.is_file()]
        return f"{folder}@{hashlib.sha256(' '.join(digests).encode()).hexdigest()}"

    def inputs(
        self,
        corpus: str,
        code: str,
        members: Sequence[ModelSettings],
        weight: float = 1.0,
        same_words: str | None = None,
    ) -> recipes.Data:
        """What `members` need to read `corpus`. It shares features with the corpus `same_words`."""
        words = same_words or corpus
        sources = dict.fromkeys(filter(None, (member.frozen_features for member in members)))
        features = tuple(
            self.store.add(
                recipes.EmbedCorpus(corpus=words, source=source), self.store.label(words)
            )
            for source in sources
        )
        vectors = self.vectors(code) if any(member.word_vectors for member in members) else None
        return recipes.Data(corpus=corpus, vectors=vectors, features=features, weight=weight)
