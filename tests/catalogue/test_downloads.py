import bz2
import gzip
import hashlib
import json
import lzma
import random
import shutil
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from importlib.metadata import version
from itertools import count
from xml.etree import ElementTree

import pyarrow.parquet
import pytest
from publishers import Publishers, zipped

from treegraft.catalogue import http, probe, remotes
from treegraft.catalogue.fetch import fetch
from treegraft.catalogue.manifest import manifest
from treegraft.catalogue.remotes import Remote
from treegraft.catalogue.treebanks import Treebank
from treegraft.methods.data_root import DataRoot
from treegraft.store.store import Store
from treegraft.support.errors import InputError

MODEL = remotes.udpipe_model("German-GSD")
EUROPARL = remotes.parallel("europarl", "de", None)
DATE = "20261101"
BY_HAND = "data/by/hand"
PDTC_PARTS = "ca ct ft la lt ma mt st va wt0 wt1 wt2"
# Python's splitlines or split would break these.
ODD_LINES = ["one\u2028two", "lone\rreturn", "", " next\x85line\u00a0", "ends\r"]


def noise(lines, length, seed=0):
    """Lines that compress badly, so that an archive of them is large."""
    generator = random.Random(seed)
    return [generator.randbytes(length // 2).hex() for _ in range(lines)]


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def publishers(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Publishers() as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(http, "sleep", seconds.append)
    return seconds


@pytest.fixture
def get(publishers, tmp_path):
    """Fetches into a new folder, and gives the paths of the remote's files."""
    numbers = count()

    def get(remote, **options):
        out = tmp_path / f"out{next(numbers)}"
        out.mkdir()
        options = {"checksums": publishers.checksums, "by_hand": BY_HAND} | options
        try:
            fetch(remote, out, mirrors=publishers.mirrors, state=tmp_path / "state", **options)
        except InputError:
            assert not list(out.iterdir())
            raise
        assert sorted(path.name for path in out.iterdir()) == sorted(remote.files)
        return [out / name for name in remote.files]

    return get


@pytest.fixture
def refusal(publishers, get):
    """The message of a fetch that must fail, and say where, and how to do without it."""

    def refusal(remote, **options):
        with pytest.raises(InputError) as error:
            get(remote, **options)
        message = str(error.value)
        assert message.startswith(f"{remote.source}: {publishers.mirrors[remote.source]}/")
        assert f"by hand at {BY_HAND} ({manifest().sources[remote.source].hint})" in message
        return message

    return refusal


def one_of_each(publishers):
    """Publishes a small file for every source, and gives its remote and its path by source."""
    vectors, lines = {word: [1, 2] for word in noise(50, 8)}, noise(50, 40)
    pairs = [
        (
            remotes.treebank("2.2", "German-GSD", "dev", "de")[0],
            publishers.treebank("2.2", "German-GSD", "dev", "de", text(lines)),
        ),
        (remotes.wikipedia_snapshot("de", 10**6), publishers.snapshot("de", lines)[0]),
        (remotes.wikipedia_dump("de", DATE, 10**6), publishers.dump("de", DATE, lines)),
        (MODEL, publishers.udpipe("German-GSD", text(lines))),
        (remotes.fasttext_vectors("de", 99, False), publishers.vectors("de", vectors)),
        (remotes.fasttext_vectors("de", 99, True), publishers.vectors("de", vectors, True)),
        (remotes.alignment_matrix("de"), publishers.matrix("de", vectors.values())),
        (remotes.glove(50, 99), publishers.glove({50: vectors})),
        (remotes.berkeley_jar(), publishers.jar(text(lines))),
        (remotes.ntrex("de"), publishers.ntrex("ref.deu", lines)),
    ]
    corpora = {"europarl": "de", "opensubtitles": "no", "bible": "la", "hindencorp": "hi"}
    for corpus, code in corpora.items():
        path = publishers.parallel(corpus, code, lines, lines)
        pairs.append((remotes.parallel(corpus, code, None), path))
    return {remote.source: (remote, path) for remote, path in pairs}


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        (
            remotes.treebank("2.2", "Polish-SZ", "dev", "pl")[0],
            "raw.githubusercontent.com/UniversalDependencies/UD_Polish-PDB/r2.2/pl_sz-ud-dev.conllu",
        ),
        (
            remotes.treebank("2.4", "Wolof-WTB", "test", "wo")[0],
            "raw.githubusercontent.com/UniversalDependencies/UD_Wolof-WTB/r2.4/wo_wtb-ud-test.conllu",
        ),
        (
            remotes.wikipedia_dump("zh-yue", DATE, 1),
            f"dumps.wikimedia.org/zh_yuewiki/{DATE}/"
            f"zh_yuewiki-{DATE}-pages-articles-multistream.xml.bz2",
        ),
        (
            remotes.fasttext_vectors("no", 1, aligned=True),
            "dl.fbaipublicfiles.com/fasttext/vectors-aligned/wiki.no.align.vec",
        ),
        (EUROPARL, "object.pouta.csc.fi/OPUS-Europarl/v8/moses/de-en.txt.zip"),
        (
            remotes.parallel("opensubtitles", "he", 1),
            "object.pouta.csc.fi/OPUS-OpenSubtitles/v2018/moses/en-he.txt.zip",
        ),
    ],
)
def test_urls_are_the_publishers(remote, url):
    assert remotes.url_of(remote, {}) == f"https://{url}"


def test_a_remote_survives_json_and_names_no_server():
    stored = remotes.parallel("europarl", "de", 10).model_dump(mode="json")
    assert stored == {
        "source": "europarl",
        "version": "v8",
        "path": "de-en.txt.zip",
        "members": ["Europarl.de-en.en", "Europarl.de-en.de"],
        "first": 10,
    }
    assert Remote(**json.loads(json.dumps(stored))) == remotes.parallel("europarl", "de", 10)


def test_a_split_has_one_file_or_several_or_none():
    def names(*arguments):
        return [remote.files[0] for remote in remotes.treebank("2.2", *arguments)]

    parts = [f"cs_pdt-ud-train-{part}.conllu" for part in "clmv"]
    assert names("Czech-PDT", "train", "cs") == parts
    assert names("Czech-PDT", "dev", "cs") == ["cs_pdt-ud-dev.conllu"]
    assert names("North_Sami-Giella", "dev", "sme") == names("Hindi-PUD", "train", "hi") == []
    assert names("Russian-SynTagRus", "train", "ru") == ["ru_syntagrus-ud-train.conllu"]
    assert len(remotes.treebank("2.10", "Russian-SynTagRus", "train", "ru")) == 3


@pytest.mark.parametrize(
    ("release", "names", "code", "repository", "stem", "parts"),
    [
        ("2.3", "Polish-SZ Polish-PDB", "pl", "Polish-PDB", "pl_sz", ""),
        ("2.4", "Polish-SZ Polish-PDB", "pl", "Polish-PDB", "pl_pdb", ""),
        ("2.8", "French-Spoken French-Rhapsodie", "fr", "French-Rhapsodie", "fr_spoken", ""),
        ("2.9", "French-Spoken French-Rhapsodie", "fr", "French-Rhapsodie", "fr_rhapsodie", ""),
        ("2.4", "German-HDT", "de", "German-HDT", "de_hdt", "a b"),
        ("2.5", "German-HDT", "de", "German-HDT", "de_hdt", "a-1 a-2 b-1 b-2"),
        ("2.12", "Czech-PDT Czech-PDTC", "cs", "Czech-PDTC", "cs_pdt", "ca ct la lt ma mt va"),
        ("2.16", "Czech-PDT Czech-PDTC", "cs", "Czech-PDTC", "cs_pdtc", PDTC_PARTS),
    ],
)
def test_files_have_the_names_of_their_release(release, names, code, repository, stem, parts):
    ends = [f"-{part}" for part in parts.split()] or [""]
    expected = [f"http://ud/UD_{repository}/r{release}/{stem}-ud-train{e}.conllu" for e in ends]
    for name in names.split():
        files = remotes.treebank(release, name, "train", code)
        assert [remotes.url_of(file, {"ud": "http://ud"}) for file in files] == expected


def test_no_part_of_a_local_training_set_is_dropped(tmp_path):
    folder = tmp_path / "ud-treebanks-v2.16/UD_Czech-PDTC"
    folder.mkdir(parents=True)
    files = [folder / f"cs_pdtc-ud-train-{part}.conllu" for part in PDTC_PARTS.split()]
    for file in files:
        file.write_text(file.name)
    root = DataRoot(Store(tmp_path / "store"), tmp_path)
    czech = Treebank(treebank="Czech-PDT", language="cs", release="2.16")
    assert list(map(root.store.path, root.split(czech, "train"))) == files

    files[1].unlink()
    found = root.split(czech, "train")
    assert [ref.partition("/")[0] for ref in found] == ["file", "download_treebank", *["file"] * 10]
    assert found[1].endswith(files[1].name)
    (folder / "cs_pdtc-ud-train-extra.conllu").touch()
    with pytest.raises(InputError, match=r"train-extra.conllu may or may not be a part"):
        root.split(czech, "train")


def test_the_matrices_come_from_their_present_repository():
    assert "/babylonhealth/fastText_multilingual/" in remotes.url_of(
        remotes.alignment_matrix("de"), {}
    )


def test_a_transformer_without_a_revision_is_pointed_out():
    assert "not pinned" in remotes.transformer_summary("some/bert")
    assert "not pinned" not in remotes.transformer_summary("some/bert@0123abc")


@pytest.mark.parametrize(
    ("constructor", "arguments", "message"),
    [
        (remotes.treebank, ("2.2", "German-GDS", "dev", "de"), "did you mean 'German-GSD'"),
        (remotes.treebank, ("2.9", "German", "dev", "de"), "like 'German-GSD'"),
        (remotes.treebank, ("2.2", "German-GSD", "tests", "de"), "did you mean 'test'"),
        (remotes.treebank, ("latest", "German-GSD", "dev", "de"), "not a UD release"),
        (remotes.fasttext_vectors, ("la", 10, True), "fasttext_aligned has nothing for 'la'"),
        (remotes.alignment_matrix, ("nob",), "did you mean 'no'"),
        (remotes.udpipe_model, ("Wolof-WTB",), "udpipe has nothing for 'Wolof-WTB'"),
        (remotes.glove, (77, 10), "choose from 100d, 200d, 300d, 50d"),
        (remotes.parallel, ("europarl", "ko", 10), "europarl has nothing for 'ko'"),
        (remotes.parallel, ("europal", "de", 10), "did you mean 'europarl'"),
        (remotes.wikipedia_dump, ("de", "latest", 10), "YYYYMMDD"),
        (remotes.wikipedia_snapshot, ("../de", 10), "not a language code"),
    ],
)
def test_what_is_not_published_is_refused_when_planning(constructor, arguments, message):
    with pytest.raises(InputError, match=message):
        constructor(*arguments)


def test_a_treebank_without_a_published_tagger_gets_one_of_its_language():
    assert remotes.udpipe_model("Spanish-GSD") == remotes.udpipe_model("Spanish-AnCora")


def test_a_mirror_has_its_own_connection_limit():
    assert remotes.host_of(MODEL, {}) == ("raw.githubusercontent.com", 4)
    assert remotes.host_of(MODEL, {"udpipe": "http://127.0.0.1:81/a/"}) == ("127.0.0.1", 2)
    with pytest.raises(InputError, match="mirror of udpipe, '/models', is no http"):
        remotes.host_of(MODEL, {"udpipe": "/models"})


def test_the_summary_counts_what_is_transferred_once():
    wanted = [
        *remotes.treebank("2.2", "German-GSD", "train", "de"),
        *remotes.treebank("2.4", "Wolof-WTB", "dev", "wo"),
        *[remotes.fasttext_vectors("en", 200_000, False), remotes.berkeley_jar()] * 2,
    ]
    assert remotes.summary(wanted).splitlines() == [
        "source             files   about MB  licences",
        "fasttext_wiki          1      524.0  CC BY-SA 3.0",
        "berkeley               1        1.2  research and education only",
        "ud                     2       22.0  CC BY-NC-SA 3.0 US; see the treebank's LICENSE.txt",
        "total                  4      547.2",
    ]


def test_planning_imports_nothing_for_fetching():
    code = "import sys, treegraft.catalogue.remotes; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"requests", "pyarrow", "numpy"} & set(modules)


def test_every_source_can_be_sized_and_fetched(publishers, get):
    published = one_of_each(publishers)
    assert set(published) == set(publishers.mirrors) == set(remotes.source_names())
    for source, (remote, path) in published.items():
        assert remotes.size_of(remote) > 0
        assert remotes.host_of(remote, {})[0] in manifest().connections
        files = get(remote)
        if manifest().sources[source].format in ("file", "vec"):
            assert files[0].read_bytes() == publishers.files[path]


def test_a_real_treebank_has_the_manifests_checksum(publishers, get, shared):
    [file] = shared.rglob("fr_spoken-ud-dev.conllu.xz")
    content = lzma.decompress(file.read_bytes())
    publishers.treebank("2.2", "French-Spoken", "dev", "fr", content)
    [remote] = remotes.treebank("2.2", "French-Spoken", "dev", "fr")
    assert get(remote, checksums={})[0].read_bytes() == content
    assert remotes.size_of(remote) == len(content)


def test_a_snapshot_costs_only_its_first_row_groups(publishers, get):
    articles = noise(4000, 2000)
    first, second = publishers.snapshot("de", articles, shards=2, group_rows=50)
    [file] = get(remotes.wikipedia_snapshot("de", 150_000))
    table = pyarrow.parquet.read_table(file)
    assert table.column_names == ["id", "url", "title", "text"]
    assert table["text"].to_pylist() == articles[:100]
    assert 200_000 < publishers.sent(first) < len(publishers.files[first]) / 5
    assert publishers.sent(second) == 0
    assert {request.status for request in publishers.requests} == {200, 302, 206}


@pytest.mark.parametrize(("characters", "expected"), [(1250, 130), (10**6, 300)])
def test_a_snapshot_goes_on_to_later_shards(publishers, get, characters, expected):
    articles = [f"żółć {number:05}" for number in range(300)]
    publishers.snapshot("pl", articles, shards=3, group_rows=10)
    [file] = get(remotes.wikipedia_snapshot("pl", characters))
    assert pyarrow.parquet.read_table(file)["text"].to_pylist() == articles[:expected]


def pages(file):
    root = ElementTree.fromstring(bz2.decompress(file.read_bytes()))
    return [element.text for element in root.iterfind(".//{*}text")]


def test_a_dump_is_closed_early_and_stays_well_formed(publishers, get):
    articles = [f"{line}\n</page>\n</mediawiki>\n& more" for line in noise(2500, 2000)]
    path = publishers.dump("de", DATE, articles, stream_pages=10)
    [file] = get(remotes.wikipedia_dump("de", DATE, 56_000))
    assert pages(file) == articles[:25]
    assert publishers.sent() < len(publishers.files[path]) / 4


def test_a_short_dump_is_taken_whole(publishers, get):
    publishers.dump("la", DATE, ["Roma", "Gallia"])
    assert pages(get(remotes.wikipedia_dump("la", DATE, 10**6))[0]) == ["Roma", "Gallia"]


def test_only_the_first_vectors_are_transferred(publishers, get):
    words = ["</s>", "\u00a0", "a\u2028b", "\x85", *noise(4000, 2000)]
    path = publishers.vectors("de", {word: [0.5, -1] for word in words})
    [file] = get(remotes.fasttext_vectors("de", 5, aligned=False))
    assert file.read_bytes() == text(["5 2", *(f"{word} 0.5 -1 " for word in words[:5])])
    assert publishers.sent() < len(publishers.files[path]) / 8


def test_glove_costs_only_the_head_of_one_member(publishers, get):
    words = noise(1500, 2000)
    path = publishers.glove({size: {word: [size] for word in words} for size in (50, 100, 200)})
    [file] = get(remotes.glove(100, 3))
    assert file.read_bytes() == text(f"{word} 100" for word in words[:3])
    assert publishers.sent() < len(publishers.files[path]) / 20


@pytest.mark.parametrize("pairs", [None, 4, 100])
@pytest.mark.parametrize(
    ("corpus", "code"),
    [("europarl", "de"), ("opensubtitles", "no"), ("bible", "la"), ("hindencorp", "hi")],
)
def test_parallel_lines_are_kept_exactly_with_english_first(publishers, get, corpus, code, pairs):
    foreign = [f"ü {line}" for line in ODD_LINES]
    publishers.parallel(corpus, code, ODD_LINES, foreign)
    files = get(remotes.parallel(corpus, code, pairs))
    assert [file.suffix for file in files] == [".en", f".{code}"]
    assert [file.read_bytes() for file in files] == [text(ODD_LINES[:pairs]), text(foreign[:pairs])]


def test_an_archive_is_read_in_few_requests_and_no_further_than_needed(publishers, get):
    english, german = noise(2000, 2000, seed=1), noise(2000, 2000, seed=2)
    path = publishers.parallel("europarl", "de", english, german)
    files = get(remotes.parallel("europarl", "de", 10))
    assert [file.read_bytes() for file in files] == [text(english[:10]), text(german[:10])]
    assert publishers.sent() < len(publishers.files[path]) / 15

    publishers.requests.clear()
    assert [file.read_bytes() for file in get(EUROPARL)] == [text(english), text(german)]
    assert len(publishers.requests) < 20


@pytest.mark.parametrize(
    "fault",
    [
        {"cut_after": 150},
        {"ignore_range": True},
        {"ignore_range": True, "chunked": True},
        {"ignore_range": True, "cut_after": 150, "times": 3},
        {"status": 503, "times": 2},
    ],
    ids=str,
)
def test_a_poor_server_gives_the_same_files(publishers, get, fault):
    for remote, path in one_of_each(publishers).values():
        expected = [file.read_bytes() for file in get(remote)]
        publishers.fail(path, **fault)
        assert [file.read_bytes() for file in get(remote)] == expected


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"web_page": True}, "the server sent a web page"),
        ({"status": 404}, "the server answered 404 Not Found."),
        ({"status": 500}, "500 Internal Server Error; gave up after attempt 6"),
        ({"cut_at": 100}, "the connection was cut"),
        ({"cut_at": 100, "ignore_range": True, "chunked": True}, "the connection was cut"),
    ],
    ids=str,
)
def test_a_failure_names_its_source_and_url(publishers, refusal, tmp_path, fault, cause):
    for remote, path in one_of_each(publishers).values():
        publishers.fail(path, **fault)
        message = refusal(remote)
        assert cause in message
        assert f"{publishers.url}{path}: " in message
    assert not (tmp_path / "state" / "checksums").exists()


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda _: b"?", lambda _: b""]
)
def test_a_damaged_file_is_refused(publishers, refusal, damage):
    for remote, path in one_of_each(publishers).values():
        publishers.files[path] = damage(publishers.files[path])
        refusal(remote)


def test_a_cut_download_resumes_where_it_stopped(publishers, get):
    content = text(noise(100, 2000))
    publishers.udpipe("German-GSD", content)
    publishers.fail(cut_after=90_000)
    assert get(MODEL, attempts=2)[0].read_bytes() == content
    ranges = [request.headers.get("Range") for request in publishers.requests]
    assert ranges == [None, "bytes=90000-", "bytes=180000-"]


def test_a_file_that_changes_between_requests_is_not_spliced(publishers, refusal):
    path = publishers.udpipe("German-GSD", b"old model")
    publishers.fail(cut_after=3, times=1)
    publishers.fail(before=lambda: publishers.files.update({path: b"a newer model"}))
    assert "changed on the server" in refusal(MODEL, checksums={})


def test_only_a_gzip_file_may_arrive_gzipped(publishers, get, refusal):
    publishers.udpipe("German-GSD", gzip.compress(b"model"))
    publishers.parallel("hindencorp", "hi", ["water"], ["पानी"])
    publishers.fail(headers={"Content-Encoding": "gzip"})
    assert "compressed the file" in refusal(MODEL)
    assert get(remotes.parallel("hindencorp", "hi", None))[1].read_bytes() == text(["पानी"])


def test_retries_back_off_and_honour_retry_after(publishers, get, waits):
    publishers.udpipe("German-GSD", b"model")
    publishers.fail(status=502, times=2)
    publishers.fail(status=429, retry_after="17", times=1)
    publishers.fail(status=503, retry_after="soon", times=1)
    publishers.fail(status=503, retry_after=formatdate(time.time() + 600, usegmt=True), times=1)
    assert get(MODEL)[0].read_bytes() == b"model"
    assert waits[:4] == [1, 2, 17, 8]
    assert 300 < waits[4] <= 600


def test_a_rate_limit_is_waited_out(publishers, get, waits, monkeypatch):
    publishers.udpipe("German-GSD", b"model")
    publishers.fail(status=429, times=5)
    get(MODEL)
    assert sum(waits) > 3600  # GitHub counts anonymous requests by the hour

    waits.clear()
    monkeypatch.setattr(http, "time", lambda: 1000)
    github = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "3000"}
    publishers.fail(status=429, headers={"RateLimit": '"resolvers";r=0;t=255'}, times=1)
    publishers.fail(status=403, headers=github, times=1)
    publishers.fail(status=503, headers={"RateLimit": '"api";r=40;t=255'}, times=1)
    get(MODEL)
    assert waits == [256, 2001, 4]


def test_neither_a_missing_file_nor_a_long_ban_is_waited_for(publishers, refusal, waits):
    assert "404" in refusal(remotes.wikipedia_snapshot("xx", 1))
    publishers.fail(status=429, retry_after="7200")
    assert "left alone for 7,200 s" in refusal(MODEL)
    assert (len(publishers.requests), waits) == (2, [])


def test_a_server_that_never_answers_is_given_up(publishers, refusal, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.05)
    publishers.fail(before=(done := threading.Event()).wait)
    assert "cannot be reached (ReadTimeout); gave up after attempt 2" in refusal(MODEL, attempts=2)
    done.set()


@pytest.mark.parametrize(
    ("contact", "shown"),
    [(None, "no contact given"), ("Łucja <l@example.org>", "%C5%81ucja <l@example.org>")],
)
def test_the_user_agent_names_the_program_and_the_user(publishers, get, contact, shown):
    publishers.dump("la", DATE, ["Roma"])
    get(remotes.wikipedia_dump("la", DATE, 1), contact=contact)
    agent = publishers.requests[0].headers["User-Agent"]
    assert agent == f"treegraft/{version('treegraft')} ({shown})"


def test_wikimedias_refusal_asks_for_a_contact_address(publishers, refusal):
    publishers.fail(status=403)
    dump = remotes.wikipedia_dump("la", DATE, 1)
    assert "set downloads.contact" in refusal(dump)
    assert "set downloads.contact" in faults(publishers, [dump])[0].check.remedy
    assert "contact" not in refusal(dump, contact="me@example.org") + refusal(MODEL)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs OpenSSL")
@pytest.mark.parametrize("store", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_proxys_certificate_is_trusted_from_either_store(tmp_path, monkeypatch, waits, store):
    """The first names the system's store, which is the one that Hugging Face's client reads."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=proxy"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out proxy.pem"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "proxy.pem", tmp_path / "key.pem")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Publishers(tls) as server:
        server.udpipe("German-GSD", b"model")
        options = {"mirrors": server.mirrors, "checksums": server.checksums, "state": tmp_path}
        with pytest.raises(InputError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
            fetch(MODEL, tmp_path, **options)
        monkeypatch.setenv(store, str(tmp_path / "proxy.pem"))
        fetch(MODEL, tmp_path, **options)
    assert ((tmp_path / MODEL.name).read_bytes(), waits) == (b"model", [])


def test_the_users_checksum_overrides_the_manifests(publishers, get, refusal):
    jar = remotes.berkeley_jar()
    publishers.jar(b"jar")
    assert f"SHA-256 {sha256(b'jar')}, not the cf98ca885c" in refusal(jar, checksums={})
    assert "your checksums give" in refusal(jar, checksums={"berkeleyaligner.jar": "0" * 64})
    [file] = get(jar, checksums={"berkeleyaligner.jar": sha256(b"jar").upper()})
    assert file.read_bytes() == b"jar"


@pytest.mark.parametrize(
    ("remote", "publish"),
    [
        (MODEL, lambda server, word: server.udpipe("German-GSD", word)),
        (remotes.glove(50, 1), lambda server, word: server.glove({50: {word: [1]}})),
        (remotes.wikipedia_snapshot("de", 1), lambda server, word: server.snapshot("de", [word])),
    ],
)
def test_downloads_are_held_to_the_first(publishers, get, refusal, tmp_path, remote, publish):
    publish(publishers, "old")
    get(remote, checksums={})
    get(remote, checksums={})
    publish(publishers, "new")
    [record] = (tmp_path / "state").rglob("*.sha256")
    assert f"delete {record})" in refusal(remote, checksums={})
    record.unlink()
    get(remote, checksums={})


def test_each_part_of_a_file_has_its_own_checksum(publishers, get, tmp_path):
    publishers.vectors("de", {"a": [1], "b": [2]}, aligned=True)
    for words in (1, 2):
        get(remotes.fasttext_vectors("de", words, aligned=True))
    records = [path.read_text().strip() for path in sorted(tmp_path.rglob("*.sha256"))]
    assert records == [sha256(b"1 1\na 1\n"), sha256(b"2 1\na 1\nb 2\n")]


def test_an_archive_must_have_both_sides_of_equal_length(publishers, refusal):
    publishers.publish("europarl", "de-en.txt.zip", zipped({"Europarl.de-en.en": "a\n"}))
    assert "has no Europarl.de-en.de; it holds 'Europarl.de-en.en'" in refusal(EUROPARL)
    publishers.parallel("europarl", "de", ["a", "b"], ["c"])
    assert "two sides have 2 and 1 lines" in refusal(EUROPARL)


def test_an_archive_cannot_choose_where_to_write(publishers, get, tmp_path):
    names = [*EUROPARL.files, "../escaped", "../../escaped", str(tmp_path / "escaped")]
    publishers.publish("europarl", "de-en.txt.zip", zipped(dict.fromkeys(names, "a\n")))
    assert [file.read_text() for file in get(EUROPARL)] == ["a\n", "a\n"]
    assert not list(tmp_path.rglob("escaped"))


def test_hindencorp_must_have_five_columns(publishers, refusal):
    publishers.publish("hindencorp", "hindencorp05.plaintext.gz", gzip.compress(b"a\tb\n"), True)
    assert "line 1 has 2 columns" in refusal(remotes.parallel("hindencorp", "hi", None))


def test_jobs_keep_to_the_hosts_connection_limit(publishers, get):
    arrived, release = threading.Semaphore(0), threading.Event()
    publishers.udpipe("German-GSD", b"model")
    publishers.fail(before=lambda: (arrived.release(), release.wait()))
    # Each job opens the lock files itself, so threads exclude each other just as processes do.
    with ThreadPoolExecutor(5) as pool:
        jobs = [pool.submit(get, MODEL) for _ in range(5)]
        admitted = [arrived.acquire(timeout=seconds) for seconds in (60, 60, 0.5)]
        release.set()
    assert admitted == [True, True, False]
    assert [job.result()[0].read_bytes() for job in jobs] == [b"model"] * 5


def faults(publishers, wanted, **options):
    options = {"mirrors": publishers.mirrors, "checksums": publishers.checksums} | options
    return probe.run_checks([probe.file_check(remote, **options) for remote in wanted])


def test_asking_for_a_file_fetches_none_of_it(publishers):
    wanted, paths = zip(*one_of_each(publishers).values(), strict=True)
    assert not faults(publishers, wanted)
    assert {request.path for request in publishers.requests} >= set(paths)
    assert publishers.sent() == publishers.sent("/api/")  # the list of a snapshot's files

    publishers.requests.clear()
    publishers.fail(only_get=True)
    assert not faults(publishers, wanted)
    assert publishers.sent() - publishers.sent("/api/") == len(wanted)  # a byte of each


@pytest.mark.parametrize(
    ("fault", "cause", "certain"),
    [
        ({"status": 404}, "404 Not Found", True),
        ({"web_page": True}, "a web page", True),
        ({"status": 429}, "429 Too Many Requests", False),
    ],
    ids=str,
)
def test_asking_tells_a_missing_file_from_a_busy_host(publishers, waits, fault, cause, certain):
    published = one_of_each(publishers)
    for source in ("udpipe", "wikipedia_snapshot"):
        publishers.faults.clear()
        publishers.fail(published[source][1], **fault)
        (found,) = faults(publishers, [published[source][0], EUROPARL], by_hand=BY_HAND)
        assert (found.check.source, found.is_missing, waits) == (source, certain, [])
        assert cause in found.cause
        assert f"by hand at {BY_HAND}" in found.check.remedy


def test_asking_notices_another_size_than_the_manifests(publishers):
    publishers.jar(b"jar")
    (fault,) = faults(publishers, [remotes.berkeley_jar()], checksums={})
    assert fault.cause == "it has 3 bytes, not the 1,202,003 in the manifest"


def test_hosts_are_asked_side_by_side_and_a_silent_one_is_soon_left_alone(publishers, monkeypatch):
    publishers.udpipe("German-GSD", b"model")
    publishers.fail(before=threading.Barrier(4, timeout=60).wait, times=4)
    named = {"udpipe": publishers.mirrors["udpipe"].replace("127.0.0.1", "localhost")}
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    hosts = [publishers.mirrors, named] * 2  # each allows two connections
    assert not probe.run_checks([probe.file_check(MODEL, mirrors=each) for each in hosts])

    publishers.requests.clear()
    monkeypatch.setattr(probe, "TIMEOUT_SECONDS", 0.05)
    publishers.fail(before=(done := threading.Event()).wait)
    assert [fault.is_missing for fault in faults(publishers, [MODEL] * 50)] == [False] * 50
    assert len(publishers.requests) <= 2 * (probe.MAX_UNANSWERED + 1)
    done.set()
