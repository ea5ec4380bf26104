"""Downloading a transformer into Hugging Face's cache, whose own client does not resume."""

import hashlib
import io
import re
from pathlib import Path

from treegraft.settings import split_revision
from treegraft.support.errors import InputError
from treegraft.support.files import atomic
from treegraft.support.progress import track

ATTEMPTS = 6
MEGABYTE = 1_000_000


def is_path(transformer: str) -> bool:
    """Whether `transformer` is a local path rather than the name of a model on Hugging Face."""
    name = split_revision(transformer)[0]
    return Path(name).is_dir() or not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name)


def _repository(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")


def cached_folder(transformer: str) -> Path | None:
    """Return a transformer's local or cached folder, which may lack some files, or None."""
    name, revision = split_revision(transformer)
    if is_path(transformer):
        return Path(name) if Path(name).is_dir() else None
    reference = _repository(name) / "refs" / (revision or "main")
    commit = reference.read_text().strip() if reference.is_file() else revision
    folder = _repository(name) / "snapshots" / (commit or "main")
    return folder if folder.is_dir() else None


def has_weights(transformer: str) -> bool:
    """Whether a transformer's weights, which are nearly all of its download, are on disk."""
    folder = cached_folder(transformer)
    return bool(folder and [*folder.glob("*.safetensors"), *folder.glob("*.bin")])


def forget(transformer: str, file: str) -> None:
    """Drop a damaged file from the cache."""
    if not is_path(transformer) and (folder := cached_folder(transformer)):
        (folder / file).resolve().unlink(missing_ok=True)
        (folder / file).unlink(missing_ok=True)


def download(transformer: str, file: str) -> None:
    """Download one file of a model into the cache, resuming any earlier attempt.

    Nothing is done if the file is cached, or if the model has no such file.
    """
    import huggingface_hub as hub
    from filelock import FileLock

    from treegraft.catalogue.http import Client, DownloadError, RemoteFile

    if (folder := cached_folder(transformer)) and (folder / file).is_file():
        return
    name, revision = split_revision(transformer)
    url = hub.hf_hub_url(name, file, revision=revision or None)
    try:
        known = hub.get_hf_file_metadata(url)
    except hub.errors.EntryNotFoundError:
        return
    except Exception as error:  # its client has no common class of errors
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"cannot download {url}: {cause}") from None
    if not re.fullmatch(r"[0-9a-f]{40}", commit := known.commit_hash or ""):
        raise InputError(f"cannot download {url}: the server is not Hugging Face; is it a proxy?")
    path = _repository(name) / "snapshots" / commit / file
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{file}.incomplete")
    with FileLock(path.with_name(f".{file}.lock")), Client(url, None, ATTEMPTS) as client:
        if not path.is_file():
            if token := hub.get_token():
                client.headers["Authorization"] = f"Bearer {token}"
            try:
                remote = io.BufferedReader(RemoteFile(client, url, known.size))
                with remote, partial.open("ab") as copy:
                    left = (known.size or 0) - remote.seek(copy.tell())
                    blocks = iter(lambda: remote.read(MEGABYTE), b"")
                    copy.writelines(track(blocks, f"MB of {name}", -(-left // MEGABYTE)))
            except DownloadError as error:
                again = "The same command will go on from there"
                raise InputError(f"cannot download {url}: {error}. {again}") from None
            if not _is_intact(partial, known.size, known.etag or ""):
                partial.unlink()
                raise InputError(f"{url}: it arrived damaged; run the command again")
            partial.replace(path)
    if revision != commit:
        with atomic(_repository(name) / "refs" / (revision or "main")) as reference:
            reference.write_text(commit)


def _is_intact(path: Path, size: int | None, etag: str) -> bool:
    """Check a file's size, and for a large file its ETag, which is its SHA-256."""
    if size not in (None, path.stat().st_size):
        return False
    with path.open("rb") as file:
        return len(etag) != 64 or hashlib.file_digest(file, "sha256").hexdigest() == etag
