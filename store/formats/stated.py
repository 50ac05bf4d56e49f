"""Tells exactly whether an instruction file states an entry in its own text, outside the block."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.text.plain import digest, fold

if TYPE_CHECKING:
    from memtui.store.formats.candidate import Candidate


class Stated:
    """One file's passages. `names` are the file's paths: its own, and that of a link to it."""

    def __init__(self, names: Collection[str], passages: Mapping[str, bool]) -> None:
        self._names, self._passages = names, passages

    def __contains__(self, entry: Entry) -> bool:
        """Whether a passage has the entry's headings and words, and is known to mean the same.

        It does if the entry was imported from this file, or if nothing leads in to the passage.
        """
        if not self._passages:
            return False
        stands_alone = self._passages.get(_key(entry.title, entry.body, entry.why, entry.ruled_out))
        sources = (cited_file(s.get("resource", "")) for s in entry.sources if is_import(s))
        return stands_alone is not None and (stands_alone or any(s in self._names for s in sources))


def passages(text: str, candidates: Sequence["Candidate"]) -> dict[str, bool]:
    """Return a key for each passage of the text, and whether nothing leads in to it."""
    is_clear = [True]  # For each line: between it and its heading there are only list items.
    for line in text.split("\n"):
        is_item = not line[:1].strip() or line[:2] in ("- ", "* ", "+ ")
        is_clear.append(line.startswith("#") or (is_clear[-1] and is_item))
    found: dict[str, bool] = {}
    for candidate in candidates:
        title, why = (str(candidate.fields.get(name) or "") for name in ("title", "why"))
        key = _key(title, candidate.body, why, candidate.fields.get("ruled_out") or ())
        found[key] = found.get(key, False) or is_clear[candidate.first - 1]
    return found


def _key(title: str, body: str, why: str, ruled_out: Sequence[str]) -> str:
    # Formatters wrap lines anew, which changes nothing that is said.
    return digest("\n".join(map(fold, (title, body, why, *ruled_out))).encode(errors="replace"))
