"""Loading a transformer from Hugging Face or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch

from treegraft.errors import InputError
from treegraft.settings import split_revision

_LOADED = ContextVar[dict[Any, Any] | None]("loaded", default=None)


@contextmanager
def reusing(loaded: dict[Any, Any]) -> Iterator[None]:
    """Keep in `loaded` what this thread loads, and copy it from there the next time."""
    token = _LOADED.set(loaded)
    try:
        yield
    finally:
        _LOADED.reset(token)


def load_pretrained(transformer: str, layers: int) -> tuple[Any, Any]:
    """The tokeniser, and the model cut after `layers`. What is cached needs no network."""
    if (loaded := _LOADED.get()) is None:
        return _load(transformer, layers)
    if (transformer, layers) not in loaded:
        loaded[transformer, layers] = _load(transformer, layers)
    tokenizer, model = loaded[transformer, layers]
    embeddings = model.get_input_embeddings().weight  # nothing trains them, so they are shared
    return tokenizer, deepcopy(model, {id(embeddings): embeddings})


def _load(transformer: str, layers: int) -> tuple[Any, Any]:
    import transformers  # takes seconds, so only parsers with a transformer pay for it

    transformers.logging.set_verbosity_error()  # it lists the layers that are left out
    transformers.logging.disable_progress_bar()
    name, revision = split_revision(transformer)

    def load(**options: Any) -> tuple[Any, Any]:
        options |= {"revision": revision or "main", "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **options)
        if layers > config.num_hidden_layers:
            raise InputError(
                f"it has {config.num_hidden_layers} layers, "
                f"but transformer_layers asks for layer {layers}"
            )
        config.num_hidden_layers = max(1, layers)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # what it makes of missing files
            raise OSError("its tokeniser has no vocabulary")
        # By default a model on CUDA fetches native kernels from the Hub, and fails offline.
        options |= {"config": config, "dtype": torch.float32, "use_kernels": False}
        if Path(name).is_dir():  # it may have come with a stranger's model
            options["use_safetensors"] = True
        return tokenizer, transformers.AutoModel.from_pretrained(name, **options)

    try:
        with suppress(OSError):
            return load(local_files_only=True)
        return load()
    except (OSError, ValueError) as error:
        where = "folder" if Path(name).is_dir() else "model on Hugging Face"
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot load the transformer {where} '{name}': {cause}") from None
