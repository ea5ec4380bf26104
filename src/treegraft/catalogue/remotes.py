"""Names each download, and says what it will cost, without touching the network."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from pydantic import PositiveInt

from treegraft.catalogue.manifest import Source, manifest
from treegraft.settings import split_revision
from treegraft.support.errors import InputError, suggest
from treegraft.support.record import Record

SPLITS = ("train", "dev", "test")
RELEASE = re.compile(r"\d+\.\d+")
OPUS_NAMES = {"europarl": "Europarl", "opensubtitles": "OpenSubtitles", "bible": "bible-uedin"}
PARALLEL_CORPORA = (*OPUS_NAMES, "hindencorp")


class Remote(Record):
    """All that determines a download's content, which excludes the server that it comes from."""

    source: str
    version: str
    path: str  # under the source's base URL
    members: tuple[str, ...] = ()  # the files to take out of it, if it is not kept as it is
    first: PositiveInt | None = None  # characters of Wikipedia, lines of anything else

    @property
    def name(self) -> str:
        """What the publisher calls the file."""
        return self.path.rpartition("/")[2]

    @property
    def files(self) -> tuple[str, ...]:
        """The files that fetching leaves: one, or a parallel corpus's two with English first."""
        return self.members or (self.name,)


def source_names() -> list[str]:
    return list(manifest().sources)


def source_of(remote: Remote) -> Source:
    return manifest().sources[remote.source]


def name_in(name: str, release: str) -> str:
    """Return a treebank's name in a given release of UD, allowing for renames."""
    return manifest().treebanks.name_in(name, release) if RELEASE.fullmatch(release) else name


def treebank(release: str, name: str, split: str, code: str) -> list[Remote]:
    """Return the downloads of one split, in order; none if the treebank is known to lack it."""
    facts = manifest().treebanks
    if not RELEASE.fullmatch(release):
        raise InputError(f"'{release}' is not a UD release; write it like '2.2'")
    if split not in SPLITS:
        raise InputError(f"a treebank has no split '{split}'; {suggest(split, SPLITS)}")
    if known := facts.releases.get(release):
        if name not in known.treebanks:
            raise InputError(
                f"UD {release} has no treebank '{name}'; {suggest(name, known.treebanks)}"
            )
        if name in known.without.get(split, ()):
            return []
    if not re.fullmatch(r"\w+-\w+", name):
        raise InputError(f"'{name}' is not the name of a UD treebank; write it like 'German-GSD'")
    corpus = name_in(name, release).partition("-")[2].lower()
    if corpus == "pud" and split != "test":  # the parallel treebanks are test sets by design
        return []
    parts = facts.parts(name, release) if split == "train" else ()
    stem = f"UD_{name}/r{release}/{_code(code)}_{corpus}-ud-{split}"
    stems = [f"{stem}-{part}" for part in parts] or [stem]
    return [Remote(source="ud", version=release, path=f"{stem}.conllu") for stem in stems]


def wikipedia_snapshot(language: str, characters: int) -> Remote:
    """Describe a download of a snapshot's first row groups, until their text has `characters`."""
    date = manifest().sources["wikipedia_snapshot"].version.partition("@")[0]
    folder = f"{date}.{_code(language)}"
    return _remote("wikipedia_snapshot", language, folder, characters, f"{folder}.parquet")


def wikipedia_dump(language: str, date: str, characters: int) -> Remote:
    """Describe a download of a dump's first pages, until the XML with markup has `characters`."""
    if not re.fullmatch(r"\d{8}", date):
        raise InputError(f"'{date}' does not pin a Wikipedia dump; write its date as YYYYMMDD")
    wiki = f"{_code(language).replace('-', '_')}wiki"
    path = f"{wiki}/{date}/{wiki}-{date}-pages-articles-multistream.xml.bz2"
    return Remote(source="wikipedia_dump", version=date, path=path, first=characters)


def udpipe_model(treebank_name: str) -> Remote:
    """Describe the download of a treebank's UDPipe model.

    A treebank without one, such as Hindi-PUD, gets the first model of its language.
    """
    published, language = manifest().sources["udpipe"].has, treebank_name.partition("-")[0]
    if treebank_name not in published:
        of_language = (name for name in published if name.startswith(f"{language}-"))
        treebank_name = next(of_language, treebank_name)
    path = f"{treebank_name.lower()}-ud-2.2-conll18-180430.udpipe"
    return _remote("udpipe", treebank_name, path)


def fasttext_vectors(language: str, words: int, aligned: bool) -> Remote:
    if aligned:
        return _remote("fasttext_aligned", language, f"wiki.{language}.align.vec", words)
    return _remote("fasttext_wiki", language, f"wiki.{language}.vec", words)


def alignment_matrix(language: str) -> Remote:
    return _remote("alignment_matrices", language, f"{language}.txt")


def glove(size: int, words: int) -> Remote:
    return _remote("glove", f"{size}d", "glove.6B.zip", words, f"glove.6B.{size}d.txt")


def parallel(corpus: str, language: str, pairs: int | None) -> Remote:
    if corpus not in PARALLEL_CORPORA:
        raise InputError(
            f"no parallel corpus '{corpus}' can be downloaded; "
            f"{suggest(corpus, [*PARALLEL_CORPORA, 'ntrex'])}"
        )
    if corpus == "hindencorp":
        path, stem = "hindencorp05.plaintext.gz", "hindencorp05"
    else:
        pair = "-".join(sorted(["en", _code(language)]))
        path, stem = f"{pair}.txt.zip", f"{OPUS_NAMES[corpus]}.{pair}"
    return _remote(corpus, language, path, pairs, f"{stem}.en", f"{stem}.{language}")


def ntrex(language: str) -> Remote:
    """Describe the download of one language of NTREX, whose 1,997 lines are parallel in all."""
    codes = dict(pair.split(":") for pair in manifest().sources["ntrex"].codes)
    if language not in codes:
        raise InputError(
            f"the source ntrex has nothing for '{language}'; {suggest(language, codes)}"
        )
    role = "src" if language == "en" else "ref"
    return _remote("ntrex", language, f"newstest2019-{role}.{codes[language]}.txt")


def berkeley_jar() -> Remote:
    return _remote("berkeley", "", "berkeleyaligner.jar")


def _code(language: str) -> str:
    """Validate and return a language code, which becomes part of a URL and of a file name."""
    if not re.fullmatch(r"[a-z]+([-_][a-z]+)*", language):
        raise InputError(f"'{language}' is not a language code; write it like 'de'")
    return language


def _remote(name: str, item: str, path: str, first: int | None = None, *members: str) -> Remote:
    source = manifest().sources[name]
    if source.has and item not in source.has:
        # For a treebank, another of its language is closer than a similar spelling.
        kin = [other for other in source.has if other.split("-")[0] == item.split("-")[0]]
        hint = suggest(item, kin or source.has)
        raise InputError(f"the source {name} has nothing for '{item}'; {hint}")
    return Remote(source=name, version=source.version, path=path, members=members, first=first)


def base_url(remote: Remote, mirrors: Mapping[str, str]) -> str:
    url = mirrors.get(remote.source) or source_of(remote).url
    return url.replace("{version}", remote.version).rstrip("/")


def url_of(remote: Remote, mirrors: Mapping[str, str]) -> str:
    # Renames apply only here, so that learning of one changes no download's identity.
    folder, slash, rest = remote.path.partition("/")
    if renaming := manifest().treebanks.renamed.get(folder.removeprefix("UD_")):
        folder = f"UD_{renaming.to}"
    return f"{base_url(remote, mirrors)}/{folder}{slash}{rest}"


def host_of(remote: Remote, mirrors: Mapping[str, str]) -> tuple[str, int]:
    """Return a download's host, and how many connections may be open to it at once."""
    url = base_url(remote, mirrors)
    if not re.match(r"https?://([^/\[\]]+|\[[0-9a-f:]+\](:\d+)?)(/|$)", url):
        raise InputError(f"the mirror of {remote.source}, '{url}', is no http:// or https:// URL")
    return limit_at(url)


def limit_at(url: str) -> tuple[str, int]:
    host, limits = str(urlsplit(url).hostname), manifest().connections
    return host, limits.get(host, limits["other"])


def licence_of(remote: Remote) -> str:
    release = manifest().treebanks.releases.get(remote.version) if remote.source == "ud" else None
    name = remote.path.partition("/")[0].removeprefix("UD_")
    licences = release.licences if release else {}
    return next((key for key in licences if name in licences[key]), source_of(remote).licence)


def size_of(remote: Remote) -> int:
    """Estimate how many bytes fetching `remote` transfers."""
    source = source_of(remote)
    if exact := source.exact.get(remote.path):
        return exact.bytes
    guess = next(
        size for key, size in source.estimates.items() if fnmatchcase(remote.files[0], key)
    )
    if remote.first and guess.each:
        return min(guess.bytes, round(remote.first * guess.each))
    return guess.bytes


def summary(remotes: Iterable[Remote]) -> str:
    """Format a table of downloads by source, with their sizes and licences."""
    groups = defaultdict(list)
    for remote in (distinct := list(dict.fromkeys(remotes))):
        groups[remote.source].append(remote)

    def row(name: str, group: list[Remote], licences: Iterable[str]) -> str:
        megabytes = sum(map(size_of, group)) / 1e6
        return f"{name:<18} {len(group):>5} {megabytes:>10,.1f}  {'; '.join(licences)}".rstrip()

    rows = [
        row(name, groups[name], sorted(set(map(licence_of, groups[name]))))
        for name in source_names()
        if name in groups
    ]
    head = f"{'source':<18} {'files':>5} {'about MB':>10}  licences"
    return "\n".join([head, *rows, row("total", distinct, [])])


def transformer_summary(transformer: str) -> str:
    name, revision = split_revision(transformer)
    facts = f"size and licence at https://huggingface.co/{name}"
    if known := manifest().transformers.get(name):
        facts = f"about {known.bytes / 1e6:,.0f} MB, {known.licence}"
    pin = "" if revision else "; not pinned, so add @COMMIT to its name for a repeatable study"
    return f"{name}, unless cached: {facts}{pin}"


def transformer_licence(transformer: str) -> str | None:
    known = manifest().transformers.get(split_revision(transformer)[0])
    return known.licence if known else None


def transformer_languages(transformer: str) -> tuple[str, ...]:
    """Return the languages that a transformer was pretrained on; empty if they are unknown."""
    known = manifest().transformers.get(split_revision(transformer)[0])
    return known.languages if known else ()
