"""Finds, fetches and loads the models of the `semantic` extra."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from memtui.store.errors import Refusal, explain
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache, user_config

if TYPE_CHECKING:
    from memtui.store.search.semantic.inference import Model

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_REVISIONS = {EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_RETRY_SECONDS = 3600
_FAILURE = "model"
_PACKAGES = ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")


def turned_off() -> str:
    """Return why search by meaning is switched off or not installed, or "" if it is neither."""
    if os.environ.get("MEMTUI_SEMANTIC") == "0":
        return "MEMTUI_SEMANTIC=0 turns it off"
    if not all(map(find_spec, _PACKAGES)):
        return "memtui was installed without its `semantic` extra"
    return ""


def embedder() -> str:
    """Return the name of the embedding model: the person's choice, or the default."""
    return user_config.read()["model"] or EMBEDDER


def load(repository: Repository, name: str, tell: Callable[[str], object] | None) -> "Model | None":
    """Load a model, or return None. A missing one is fetched only if `tell` can announce that."""
    try:
        if not (files := on_disk(name)):
            # Offline, every search would otherwise wait for the network first.
            if tell is None or time.time() - last_failure(repository)[0] < _RETRY_SECONDS:
                return None
            tell(f"Fetching {name}, once, to search by meaning. MEMTUI_SEMANTIC=0 turns that off.")
            files = _fetch(name)
        return _model(*files)
    except Refusal as refusal:
        cache.write(repository, _FAILURE, (time.time(), explain(refusal)))
        if tell:
            tell(f"Searching by keywords alone: {refusal}.")
        return None


def last_failure(repository: Repository) -> tuple[float, str]:
    """When the model last failed to load, and why. Zero and nothing if it never has."""
    return cache.read(repository, _FAILURE) or (0, "")


def on_disk(model: str) -> tuple[str, str] | None:
    """Return the paths of a model's weights and tokeniser, or None. Never uses the network."""
    folder = os.path.expanduser(model)
    if os.path.isabs(folder):
        return _files_in(folder)
    # Importing the hub's client to ask it would cost more than the search.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    hub = os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub")
    folder = os.path.join(hub, "models--" + model.replace("/", "--"))
    revisions = [_REVISIONS[model]] if model in _REVISIONS else []
    with suppress(OSError), open(os.path.join(folder, "refs", "main"), encoding="ascii") as file:
        revisions.append(file.read().strip())
    snapshots = (os.path.join(folder, "snapshots", revision) for revision in revisions)
    return next(filter(None, map(_files_in, snapshots)), None)


def _files_in(folder: str) -> tuple[str, str] | None:
    tokenizer = os.path.join(folder, "tokenizer.json")
    weights = [path for name in _WEIGHTS if os.path.isfile(path := os.path.join(folder, name))]
    return (weights[0], tokenizer) if weights and os.path.isfile(tokenizer) else None


def _fetch(model: str) -> tuple[str, str]:
    if os.path.isabs(os.path.expanduser(model)):
        raise Refusal(f"{model} holds no ONNX model with a tokenizer.json")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    reason, revision = "", _REVISIONS.get(model)
    for name in (_WEIGHTS[0], _WEIGHTS[2]):
        try:
            tokenizer = hf_hub_download(model, "tokenizer.json", revision=revision)
            return hf_hub_download(model, name, revision=revision), tokenizer
        except Exception as error:  # The client passes on whatever its HTTP library raises.
            reason = str(error).partition("\n")[0][:200]
    raise Refusal(f"{model} could not be fetched ({reason})")


@lru_cache(maxsize=2)
def _model(weights: str, tokenizer: str) -> "Model":
    from memtui.store.search.semantic.inference import Model

    return Model(weights, tokenizer)
