"""The files that sync wrote in a folder whose own files have all gone."""

from contextlib import suppress
from functools import cache

from memtui.store import layout
from memtui.store.errors import Refusal
from memtui.store.formats import blocks, native
from memtui.store.formats.discovery import recognise
from memtui.store.repository import Repository
from memtui.store.tree import Tree


def without_leftovers(repository: Repository, tree: Tree) -> Tree:
    @cache
    def is_emptied(folder: str) -> bool:
        files = tree.beneath(folder)
        return all(map(_may_be_synced, files)) and all(_is_only_block(repository, f) for f in files)

    left = {path for path in tree.files if path.endswith(".md") and is_emptied(layout.parent(path))}
    return Tree([path for path in tree.files if path not in left]) if left else tree


def _may_be_synced(path: str) -> bool:
    original = recognise(path) if path.endswith(".md") else None
    return original is not None and original.kind == "instructions"


def _is_only_block(repository: Repository, path: str) -> bool:
    with suppress(Refusal, OSError):
        text = native.text_of(repository, path)
        return native.BEGIN in text and not blocks.blanked(text).strip()
    return False
