"""Where each input comes from: a file under `data_root` if there is one, or else a download."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from treegraft.downloads import catalogue
from treegraft.downloads.catalogue import Remote
from treegraft.errors import InputError, suggest
from treegraft.files import OPENERS, at_home
from treegraft.settings import split_revision
from treegraft.study import recipes
from treegraft.study.config import Study, treebank_name
from treegraft.study.store import Store

SUFFIXES = ("", *OPENERS)
MARKUP_RATIO = 4  # characters of a dump for each character of clean sentences


def _split_files(folder: Path, split: str) -> list[str]:
    """The one file that holds a split, or the parts of a training set that UD keeps in several."""
    names = sorted(
        {path.stem if path.suffix in OPENERS else path.name for path in folder.glob("[!.]*")}
    )  # macOS leaves ._name beside each file that it copies
    whole = [name for name in names if re.fullmatch(rf"(.*[-_.])?{split}\.conllu", name)]
    if len(whole) > 1:
        raise InputError(
            f"{folder}: both {whole[0]} and {whole[1]} could be the {split} set; keep one"
        )
    parts = [name for name in names if re.fullmatch(r".*-ud-train-[a-z]{1,2}(-\d)?\.conllu", name)]
    return whole or (parts if split == "train" else [])


class Sources:
    """Each method gives refs of files. A path that the config names is never downloaded."""

    def __init__(self, study: Study, store: Store) -> None:
        self.study = study
        self.store = store
        self.root = at_home(study.data_root)
        if "data_root" in study.model_fields_set and not self.root.is_dir():
            raise InputError(f"config: data_root: there is no folder {self.root}")

    def local(self, *paths: Path | str) -> str | None:
        """The first of these files that exists, plain or compressed."""
        candidates = (self.root / at_home(f"{p}{suffix}") for p in paths for suffix in SUFFIXES)
        found = next(filter(Path.is_file, candidates), None)
        return self.store.add_file(found) if found else None

    def named(self, path: Path | str, key: str) -> str:
        """A file that the setting `key` names."""
        if (ref := self.local(path)) is None:
            place = self.root / at_home(path)
            raise InputError(f"config: {key}: there is no file {place}, plain or compressed")
        return ref

    def _download(
        self, kind: type[recipes.Download], find: Remote | Callable[[], Remote], by_hand: Path | str
    ) -> list[str]:
        options, place = self.study.downloads, self.root / by_hand
        if options.offline:
            raise InputError(f"config: there is no file {place}, and downloads.offline is set")
        try:
            remote = find if isinstance(find, Remote) else find()
            catalogue.host_of(remote, options.mirrors)  # a bad mirror fails now, not in a job
        except InputError as error:
            raise InputError(f"config: there is no file {place}, and {error}") from None
        ref = self.store.add(kind(remote=remote), remote.files[-1])
        route = options.model_dump(include={"mirrors", "checksums", "contact"})
        self.store.advise(ref, route | {"by_hand": str(place)})
        return [f"{ref}/{name}" for name in remote.files]

    def treebank(self, code: str, treebank: str, split: str, needed: bool) -> list[str]:
        """The files of one split; none where the treebank has no such split."""
        name, release = treebank_name(treebank), self.study.ud_release
        own = "/" in treebank
        folder = at_home(treebank) if own else Path(f"ud-treebanks-v{release}/UD_{name}")
        paths = [folder / file for file in _split_files(self.root / folder, split)]
        exists = (self.root / folder).is_dir()
        if own and not exists:
            others = [treebank_name(path.name) for path in (self.root / folder).parent.glob("*/")]
            hint = f"; {suggest(name, others)}" if others else ""
            raise InputError(f"config: treebanks: there is no folder {self.root / folder}{hint}")
        if paths or own or (exists and self.study.downloads.offline and not needed):
            return [self.named(path, "treebanks") for path in paths]
        try:
            remotes = catalogue.treebank(release, name, split, self.study.language_of(code))
        except InputError as error:
            if exists:
                return []  # the user's own treebank, kept among UD's
            raise InputError(f"config: languages.{code}.treebanks: {error}") from None
        return [
            self._download(recipes.DownloadTreebank, remote, folder / remote.name)[0]
            for remote in remotes
        ]

    def lacking(self, code: str) -> str | None:
        """What the user has yet to supply for an `optional` language, and where."""
        language = self.study.languages[code]
        for treebank in language.treebanks if language.optional else ():
            folder = self.root / at_home(treebank)
            splits = [s for s in ("train", "dev", "test") if not _split_files(folder, s)]
            if "/" in treebank and splits:
                files = ", ".join(f"{split}.conllu" for split in splits)
                return f"{treebank_name(treebank)} is missing: put {files} in {folder}."
        return None

    def text(self, code: str) -> tuple[str, bool]:
        """A language's unlabeled text, and whether it is Wikipedia rather than sentences."""
        if path := self.study.languages[code].text if code in self.study.languages else None:
            is_wikipedia = ".xml" in path.name or path.suffix == ".parquet"
            return self.named(path, f"languages.{code}.text"), is_wikipedia
        if (language := self.study.language_of(code)) != code:
            return self.text(language)
        if ref := self.local(f"text/{code}.txt"):
            return ref, False
        folder, options = self.root / "wikipedia", self.study.text
        found = [*folder.glob(f"{code}wiki-*.xml*"), *folder.glob(f"*.{code}.parquet")]
        if found:
            return self.store.add_file(min(found)), True

        def find() -> Remote:
            if options.wikipedia == "snapshot":
                return catalogue.wikipedia_snapshot(code, options.characters)
            return catalogue.wikipedia_dump(
                code, options.wikipedia, MARKUP_RATIO * options.characters
            )

        return self._download(recipes.DownloadWikipedia, find, f"text/{code}.txt")[0], True

    def tagger(self, treebank: str) -> str:
        path = f"udpipe/{treebank_name(treebank).lower()}.udpipe"
        published = path.replace(".udpipe", "-ud-2.2-conll18-180430.udpipe")
        find = partial(catalogue.udpipe_model, treebank_name(treebank))
        return self.local(path, published) or self._download(recipes.DownloadTagger, find, path)[0]

    def glove(self, size: int) -> str:
        words, stem = self.study.vectors.words, f"vectors/glove.6B.{size}d"
        find = partial(catalogue.glove, size, words)
        found = self.local(f"{stem}.txt", f"{stem}.top{words}.txt")
        return found or self._download(recipes.DownloadVectors, find, f"{stem}.txt")[0]

    def fasttext(self, code: str, aligned: bool) -> str:
        stem = f"vectors/wiki.{code}{'.align' if aligned else ''}"
        find = partial(catalogue.fasttext_vectors, code, self.study.vectors.words, aligned)
        found = self.local(f"{stem}.bin", f"{stem}.vec")
        return found or self._download(recipes.DownloadVectors, find, f"{stem}.vec")[0]

    def matrix(self, code: str) -> str:
        path = f"vectors/alignment_matrices/{code}.txt"
        find = partial(catalogue.alignment_matrix, code)
        return self.local(path) or self._download(recipes.DownloadMatrix, find, path)[0]

    def parallel(self, code: str, corpus: str) -> Sequence[str]:
        """The English and the foreign side. Half a corpus is an error, not a reason to download."""
        stem = corpus if "/" in corpus else f"parallel/en-{code}/{corpus}"
        sides = {side: f"{stem}.{side}" for side in ("en", code)}
        if "/" in corpus or self.local(*sides.values()):
            return [self.named(path, f"languages.{code}.parallel") for path in sides.values()]
        if corpus == "ntrex":
            return [
                self._download(recipes.DownloadParallel, partial(catalogue.ntrex, side), path)[0]
                for side, path in sides.items()
            ]
        find = partial(catalogue.parallel, corpus, code, self.study.vectors.pairs)
        return self._download(recipes.DownloadParallel, find, f"{stem}.{{en,{code}}}")

    def berkeley_jar(self) -> str:
        if jar := self.study.vectors.berkeley_jar:
            return self.named(at_home(jar).absolute(), "vectors.berkeley_jar")
        if ref := self.local("berkeleyaligner.jar"):
            return ref
        if not self.study.downloads.accept_berkeley_licence:
            raise InputError(
                "config: the Berkeley Aligner may be used for research and education only. Set "
                "downloads.accept_berkeley_licence to true to download it, give its path as "
                "vectors.berkeley_jar, or set vectors.aligner to eflomal"
            )
        return self._download(
            recipes.DownloadAligner, catalogue.berkeley_jar, "berkeleyaligner.jar"
        )[0]

    def transformer(self, transformer: str) -> tuple[str, str | None]:
        """Its name for recipes, and its download. A local folder's revision is its files' hash."""
        folder = at_home(split_revision(transformer)[0])
        if folder.is_dir():
            files = filter(Path.is_file, sorted(folder.iterdir()))
            digests = " ".join(map(self.store.digest, files))
            return f"{folder}@{hashlib.sha256(digests.encode()).hexdigest()}", None
        ref = self.store.add(recipes.DownloadTransformer(transformer=transformer), transformer)
        self.store.advise(ref, {"endpoint": self.study.downloads.mirrors.get("transformers")})
        return transformer, ref
