"""Checks that the hosts have a study's downloads, and fetches none of their content."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from time import monotonic
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import quote

from treegraft.catalogue import formats
from treegraft.catalogue.fetch import MALFORMED, remedy
from treegraft.catalogue.http import Client, DownloadError, TransientError, require_success
from treegraft.catalogue.remotes import Remote, base_url, host_of, limit_at, source_of, url_of
from treegraft.settings import split_revision

TIMEOUT_SECONDS = 10
DEADLINE_SECONDS = 75  # after which no check starts
MAX_UNANSWERED = 3  # checks in a row, after which a host is left alone
# A transformer needs one file of each of these.
TRANSFORMER_FILES = (
    ("config.json",),
    (
        "model.safetensors",
        "pytorch_model.bin",
        "model.safetensors.index.json",
        "pytorch_model.bin.index.json",
    ),
    ("tokenizer.json", "vocab.txt", "vocab.json", "sentencepiece.bpe.model", "spiece.model"),
)


@dataclass(frozen=True)
class Check:
    """An availability check of one download. `run` raises what the download itself would."""

    source: str
    url: str
    host: tuple[str, int]  # with its limit of connections
    run: Callable[[Client], object]
    remedy: str
    contact: str | None = None


class Failure(NamedTuple):
    check: Check
    cause: str
    is_missing: bool  # false if the host gave no answer


def run_checks(checks: Sequence[Check]) -> list[Failure]:
    """Run the checks and return the failures, all hosts in parallel within their limits."""
    deadline, unanswered = monotonic() + DEADLINE_SECONDS, Counter[tuple[str, int]]()

    def run(check: Check) -> Failure | None:
        if unanswered[check.host] >= MAX_UNANSWERED or monotonic() > deadline:
            return Failure(
                check, "not checked, since its host is too slow or does not answer", False
            )
        failure = None
        try:
            with Client(check.url, check.contact, attempts=1, timeout=TIMEOUT_SECONDS) as client:
                check.run(client)
        except TransientError as error:
            unanswered[check.host] += 1
            return Failure(check, str(error), False)
        except DownloadError as error:
            failure = Failure(check, str(error), True)
        except MALFORMED as error:
            failure = Failure(check, f"the answer is damaged ({error})", True)
        unanswered[check.host] = 0
        return failure

    with ExitStack() as stack:
        hosts = {check.host for check in checks}
        pools = {host: stack.enter_context(ThreadPoolExecutor(host[1])) for host in hosts}
        futures = [pools[check.host].submit(run, check) for check in checks]
    return [failure for future in futures if (failure := future.result())]


def file_check(
    remote: Remote,
    *,
    mirrors: Mapping[str, str],
    checksums: Mapping[str, str] = MappingProxyType({}),
    contact: str | None = None,
    by_hand: str | None = None,
) -> Check:
    """Build the availability check of a download. The options are those of `fetch`."""
    source, url = source_of(remote), url_of(remote, mirrors)
    if source.format == "snapshot":
        url = formats.listing_of(base_url(remote, mirrors), remote)
    exact = None if remote.name in checksums else source.exact.get(remote.path)

    def run(client: Client) -> None:
        if source.format != "snapshot":
            _require_file(client, url, exact.bytes if exact else None)
        elif shards := formats.shards_of(client, base_url(remote, mirrors), remote):
            _require_file(client, shards[0])
        else:
            raise DownloadError("the snapshot lists no articles")

    way_round = remedy(remote, by_hand, contact)
    return Check(remote.source, url, host_of(remote, mirrors), run, way_round, contact)


def transformer_check(transformer: str, endpoint: str | None) -> Check:
    """Build the availability check of a transformer. Cached files count as available."""
    from huggingface_hub import constants, try_to_load_from_cache
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    name, revision = split_revision(transformer)
    base = (endpoint or constants.ENDPOINT).rstrip("/")
    url = f"{base}/{name}/resolve/{quote(revision or 'main', safe='')}"

    def run(client: Client) -> None:
        for files in TRANSFORMER_FILES:
            cached = map(partial(try_to_load_from_cache, name, revision=revision), files)
            if any(isinstance(path, str) for path in cached):
                continue
            if constants.HF_HUB_OFFLINE:
                raise DownloadError(f"its {files[0]} is not cached, and HF_HUB_OFFLINE is set")
            _require_any(client, url, files, build_hf_headers())  # with the token, if there is one

    way_round = (
        f"Name a mirror of transformers, copy {name} into Hugging Face's cache, "
        "or give its folder in place of its name"
    )
    return Check("transformers", url, limit_at(base), run, way_round)


def _require_any(client: Client, url: str, files: Sequence[str], headers: dict[str, str]) -> None:
    causes = []
    for file in files:
        try:
            return _require_file(client, f"{url}/{file}", headers=headers)
        except TransientError:
            raise
        except DownloadError as error:
            causes.append(f"{file}: {error}")
    raise DownloadError(causes[0])


def _require_file(
    client: Client, url: str, size: int | None = None, headers: Mapping[str, str] | None = None
) -> None:
    response = client.head(url, headers=headers, allow_redirects=True)
    found = response.headers.get("Content-Length", "")
    if response.status_code in (403, 405, 501):  # some servers and signed URLs take only GET
        first_byte = {**(headers or {}), "Range": "bytes=0-0"}
        with client.get(url, headers=first_byte, stream=True) as response:
            found = response.headers.get("Content-Range", "").partition("/")[2]
    require_success(response)
    if response.headers.get("Content-Type", "").startswith("text/html"):
        raise DownloadError("the server has a web page in place of the file")
    if size and found.isdecimal() and int(found) not in (0, size):  # some say 0 to any HEAD
        raise DownloadError(f"it has {int(found):,} bytes, not the {size:,} in the manifest")
