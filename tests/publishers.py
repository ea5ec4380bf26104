"""A local HTTP server that lays out and serves files as the real publishers do.

The layouts are spelt out here, not taken from the catalogue, so that they can check it.
"""

import bz2
import gzip
import hashlib
import io
import json
import re
import socket
import threading
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

REVISION = "b04c8d1ceb2f5cd4588862100d08de323dccfbaa"
BASES = {
    "ud": "/github/UniversalDependencies",
    "udpipe": "/github/jwijffels/models",
    "alignment_matrices": "/github/babylonhealth/alignment_matrices",
    "berkeley": "/github/joshua-decoder/lib",
    "wikipedia_snapshot": "/huggingface",
    "glove": "/huggingface/stanfordnlp/glove/resolve/main",
    "wikipedia_dump": "/wikimedia",
    "fasttext_wiki": "/fasttext/vectors-wiki",
    "fasttext_aligned": "/fasttext/vectors-aligned",
    "europarl": "/opus/OPUS-Europarl/v8/moses",
    "opensubtitles": "/opus/OPUS-OpenSubtitles/v2018/moses",
    "bible": "/opus/OPUS-bible-uedin/v1/moses",
    "ntrex": "/github/MicrosoftTranslator/NTREX-128",
    "hindencorp": "/lindat/11858/00-097C-0000-0023-625F-0",
}
OPUS = {"europarl": "Europarl", "opensubtitles": "OpenSubtitles", "bible": "bible-uedin"}
RENAMED = {
    "Czech-PDT": "Czech-PDTC",
    "French-Spoken": "French-Rhapsodie",
    "Polish-SZ": "Polish-PDB",
}
WEB_PAGE = b"<!DOCTYPE html>\n<html><body>Please enable JavaScript.</body></html>\n"
CHUNK = 8192


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    status: int = 0
    sent: int = 0  # bytes of the body


@dataclass
class Fault:
    """Spoils the next `times` requests (None: all) whose path contains `match`."""

    match: str = ""
    times: int | None = None
    status: int | None = None
    retry_after: str | None = None
    web_page: bool = False
    ignore_range: bool = False
    cut_after: int | None = None  # bytes of each response
    cut_at: int | None = None  # an offset in the file, which no response gets past
    chunked: bool = False  # so without Content-Length
    headers: dict[str, str] | None = None  # sent with the file, or with the status
    only_get: bool = False
    before: Callable[[], object] | None = None  # runs first, and may block


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def _lines(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def _rows(vectors, end=""):
    return [f"{word} {' '.join(map(str, vector))}{end}" for word, vector in vectors.items()]


class Publishers:
    """`mirrors` and `checksums` make treegraft fetch and accept what is published here.

    Each publishing method gives the path that it filled, which is the file's key in `files`.
    """

    def __init__(self, tls=None):
        """With `tls`, an `ssl.SSLContext`, it serves HTTPS."""
        self.tls = tls
        self.files: dict[str, bytes] = {}
        self.checksums: dict[str, str] = {}
        self.requests: list[Request] = []
        self.faults: list[Fault] = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.publishers = self
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.mirrors = {source: self.url + base for source, base in BASES.items()}
        self.hub = f"{self.url}/hub"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, match="", **how):
        """Inject a `Fault`. `faults.clear()` ends them all."""
        self.faults.append(Fault(match, **how))

    def sent(self, match=""):
        return sum(request.sent for request in self.requests if match in request.path)

    def publish(self, source, path, content, whole=False):
        """`whole`: treegraft takes all of this file, so the manifest may hold its checksum."""
        content = content.encode() if isinstance(content, str) else content
        if whole:
            self.checksums[path.rpartition("/")[2]] = hashlib.sha256(content).hexdigest()
        self.files[f"{BASES[source]}/{path}"] = content
        return f"{BASES[source]}/{path}"

    def treebank(self, release, name, split, code, content):
        """`split` may name a part, as in "train-c"."""
        file = f"{code}_{name.split('-')[1].lower()}-ud-{split}.conllu"
        path = f"UD_{RENAMED.get(name, name)}/r{release}/{file}"
        return self.publish("ud", path, content, whole=True)

    def snapshot(self, language, texts, shards=1, group_rows=1000):
        """Gives the shards' paths."""
        import pyarrow
        import pyarrow.parquet

        articles = [
            {"id": str(n), "url": f"/wiki/{n}", "title": f"Article {n}", "text": text}
            for n, text in enumerate(texts, 1)
        ]
        repository, folder = "datasets/wikimedia/wikipedia", f"20231101.{language}"
        size, listing, paths = -(-len(articles) // shards), [], []
        for index in range(shards):
            table = pyarrow.Table.from_pylist(articles[index * size : (index + 1) * size])
            pyarrow.parquet.write_table(table, data := io.BytesIO(), row_group_size=group_rows)
            name, shard = f"{folder}/train-{index:05}-of-{shards:05}.parquet", data.getvalue()
            lfs = {"oid": hashlib.sha256(shard).hexdigest(), "size": len(shard)}
            listing.append({"type": "file", "path": name, "size": len(shard), "lfs": lfs})
            path = f"{repository}/resolve/{REVISION}/{name}"
            paths.append(self.publish("wikipedia_snapshot", path, shard))
        tree = f"api/{repository}/tree/{REVISION}/{folder}"
        self.publish("wikipedia_snapshot", tree, json.dumps(listing))
        return paths

    def dump(self, language, date, texts, stream_pages=100):
        """`texts` are the articles' wikitext. The header and the closing tag are streams too."""
        head = (
            '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" '
            f'xml:lang="{language}">\n  <siteinfo>\n    <dbname>{language}wiki</dbname>\n'
            '    <namespaces>\n      <namespace key="0" case="first-letter" />\n'
            "    </namespaces>\n  </siteinfo>\n"
        )
        pages = [
            f"  <page>\n    <title>Article {n}</title>\n    <ns>0</ns>\n    <id>{n}</id>\n"
            f"    <revision>\n      <model>wikitext</model>\n      <format>text/x-wiki</format>\n"
            f'      <text xml:space="preserve">{escape(text)}</text>\n    </revision>\n  </page>\n'
            for n, text in enumerate(texts, 1)
        ]
        body = ["".join(pages[n : n + stream_pages]) for n in range(0, len(pages), stream_pages)]
        data = b"".join(bz2.compress(part.encode(), 1) for part in [head, *body, "</mediawiki>\n"])
        path = f"{language}wiki/{date}/{language}wiki-{date}-pages-articles-multistream.xml.bz2"
        return self.publish("wikipedia_dump", path, data)

    def udpipe(self, treebank, content):
        name = f"{treebank.lower()}-ud-2.2-conll18-180430.udpipe"
        return self.publish("udpipe", name, content, whole=True)

    def vectors(self, language, vectors, aligned=False):
        """`vectors` maps each word to its numbers, the most frequent word first."""
        header = f"{len(vectors)} {len(next(iter(vectors.values())))}"
        if aligned:
            content = _lines([header, *_rows(vectors)])
            return self.publish("fasttext_aligned", f"wiki.{language}.align.vec", content)
        content = _lines([header, *_rows(vectors, end=" ")])
        return self.publish("fasttext_wiki", f"wiki.{language}.vec", content)

    def matrix(self, language, rows):
        content = _lines(" ".join(f"{value:.18e}" for value in row) for row in rows)
        return self.publish("alignment_matrices", f"{language}.txt", content, whole=True)

    def glove(self, tables):
        """`tables` maps each size to its vectors."""
        members = {f"glove.6B.{size}d.txt": _lines(_rows(rows)) for size, rows in tables.items()}
        return self.publish("glove", "glove.6B.zip", zipped(members))

    def parallel(self, corpus, language, english, foreign):
        """An OPUS archive in Moses format, or HindEnCorp's table, from two lists of lines."""
        if corpus == "hindencorp":
            pairs = zip(english, foreign, strict=True)
            data = gzip.compress(_lines(f"tides\t1-1\tmanual\t{a}\t{b}" for a, b in pairs), mtime=0)
            return self.publish(corpus, "hindencorp05.plaintext.gz", data, whole=True)
        sides = dict(sorted({"en": english, language: foreign}.items()))
        pair = "-".join(sides)
        members = {f"{OPUS[corpus]}.{pair}.{code}": _lines(side) for code, side in sides.items()}
        others = {"README": "A corpus.", "LICENSE": "A licence.", f"{OPUS[corpus]}.{pair}.xml": ""}
        return self.publish(corpus, f"{pair}.txt.zip", zipped(members | others))

    def jar(self, content):
        return self.publish("berkeley", "berkeleyaligner.jar", content, whole=True)

    def ntrex(self, name, lines):
        """`name` is such as "src.eng" or "ref.deu"."""
        return self.publish("ntrex", f"newstest2019-{name}.txt", _lines(lines), whole=True)

    def transformer(self, name, folder):
        """A model on the Hub, whose address for Hugging Face's client is `hub`."""
        for path in folder.iterdir():
            for revision in ("main", REVISION):
                self.files[f"/hub/{name}/resolve/{revision}/{path.name}"] = path.read_bytes()

    def _next_fault(self, path):
        with self._lock:
            for fault in self.faults:
                if fault.match in path and fault.times != 0:
                    fault.times = fault.times and fault.times - 1
                    return fault
        return Fault()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        # With the default buffer, megabytes that the client never reads would count as sent.
        self.request.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * CHUNK)
        super().setup()

    def handle(self):
        with suppress(ConnectionError):  # a client hangs up once it has enough
            super().handle()

    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        publishers = self.server.publishers
        self.record = Request(self.path, dict(self.headers))
        publishers.requests.append(self.record)
        path = self.path.partition("?")[0].removeprefix("/cdn")
        agent = self.headers.get("User-Agent", "")
        if path.startswith("/wikimedia") and not re.match(r"\S+/\S+ \(.+\)", agent):
            return self._answer(403, b"Please set a user-agent.")
        if path in publishers.files and re.match("/huggingface/.*/resolve/", self.path):
            return self._answer(302, b"", {"Location": f"/cdn{path}?Expires=1&Signature=x"})

        fault = publishers._next_fault(path)
        if fault.before:
            fault.before()
        if fault.status:
            headers = {"Retry-After": fault.retry_after} if fault.retry_after else {}
            return self._answer(fault.status, WEB_PAGE, headers | (fault.headers or {}))
        if fault.only_get and self.command != "GET":
            return self._answer(405, b"")
        if fault.web_page:
            return self._answer(200, WEB_PAGE, {"Content-Type": "text/html"})
        hub = {"X-Repo-Commit": REVISION} if path.startswith("/hub/") else {}
        if path not in publishers.files:
            return self._answer(
                404, b"404: Not Found", hub and hub | {"X-Error-Code": "EntryNotFound"}
            )

        data = publishers.files[path]
        status, start, end, headers = 200, 0, len(data), dict(fault.headers or {})
        if hub:
            headers |= hub | {"ETag": hashlib.sha256(data).hexdigest()}
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if span and not fault.ignore_range:
            status, start, end = 206, int(span[1]), min(end, int(span[2] or end) + 1)
            if start >= end:
                return self._answer(416, b"", {"Content-Range": f"bytes */{len(data)}"})
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(data)}"
        cut = fault.cut_after if fault.cut_at is None else max(0, fault.cut_at - start)
        return self._answer(status, data[start:end], headers, cut, fault.chunked)

    def _answer(self, status, body, headers=None, cut=None, chunked=False):
        self.record.status = status
        self.send_response(status)
        length = {"Transfer-Encoding": "chunked"} if chunked else {"Content-Length": len(body)}
        for name, value in (length | (headers or {})).items():
            self.send_header(name, str(value))
        kept = b"" if self.command == "HEAD" else body[:cut]
        # A client that reads only the headers may be done before this thread goes on.
        self.record.sent = len(kept[:CHUNK])
        self.end_headers()
        if self.command == "HEAD":  # the client may use the connection again, so it stays open
            return
        for start in range(0, len(kept), CHUNK):
            chunk = kept[start : start + CHUNK]
            self.record.sent = start + len(chunk)
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk) if chunked else chunk)
        if len(kept) < len(body):
            self.close_connection = True
        elif chunked:
            self.wfile.write(b"0\r\n\r\n")
