"""The ids of a document's sections."""

from memtui.store.entries import entry_file


def of(path: str, anchor: str = "") -> str:
    """Return the id of the section with this anchor in the file, or of the whole file."""
    return entry_file.derived_id(f"{path}\n{anchor}")
