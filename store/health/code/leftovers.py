"""Drops from a tree the files that sync wrote in folders whose own files have all gone."""

from functools import cache

from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.formats import host_text, managed_block
from memtui.store.formats.discovery import FileKind, recognise
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository


def without_leftovers(repository: Repository, tree: Tree) -> Tree:
    @cache
    def is_emptied(folder: str) -> bool:
        files = tree.beneath(folder)
        return all(map(_may_be_synced, files)) and all(_is_only_block(repository, f) for f in files)

    left = {
        path for path in tree.files if path.endswith(".md") and is_emptied(pathname.parent(path))
    }
    return Tree([path for path in tree.files if path not in left]) if left else tree


def _may_be_synced(path: str) -> bool:
    original = recognise(path) if path.endswith(".md") else None
    return original is not None and original.kind == FileKind.INSTRUCTIONS


def _is_only_block(repository: Repository, path: str) -> bool:
    with tolerating(Refusal, OSError):
        return managed_block.is_all_of(host_text.text_of(repository, path))
    return False
