"""The one door to the store."""

from typing import TYPE_CHECKING

from memtui.store.storage.store import Store

if TYPE_CHECKING:
    from memtui.store.storage.change import Change


def open_store(path: str = ".") -> Store:
    store = Store.open(path)
    store.followers = [_follow_with_sync]
    return store


def _follow_with_sync(change: "Change") -> None:
    if change.store.sync_targets:
        from memtui.store.sync import syncing

        syncing.refresh(change)
