"""The meaning signal: each entry's embeddings, kept by content."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from memtui.store.debug import tolerating
from memtui.store.search.fts import KeywordIndex
from memtui.store.search.semantic.inference import Model, Vector
from memtui.store.text import scripts

_BATCH = 200
# The model was trained on short texts, and a long one blurs into the average of its subjects.
_PASSAGE = re.compile(r"(?s).{1,450}\Z|.{150,450}(?:\n|[.!?。] )|.{1,450}")


class Vectors:
    """Stores embeddings in a memory-mapped file: a row for each passage of each text ever seen.

    A row is a vector and then its distance from the text's first row, which is the text's slot.
    """

    def __init__(self, model: Model, path: str, home: KeywordIndex, *, is_english: bool) -> None:
        self.model, self._path, self._db = model, path, home.db
        self._is_english = is_english
        self._row_bytes = self._rows_for("a").nbytes

    def fill(self, index: KeywordIndex, most: int, progress: Callable[[int, int], None]) -> int:
        """Compute up to `most` of the index's missing vectors. Returns how many are left."""
        self._forget_if_lost()
        query = "SELECT key, min(n) FROM docs WHERE slot IS NULL GROUP BY key"
        missing = index.db.execute(query).fetchall()
        if index.db is not self._db:
            missing = [(key, n) for key, n in missing if not self._adopt(index, key, n)]
        wanted, saying = missing[:most], "SELECT said FROM text WHERE rowid = ?"
        for start in range(0, len(wanted), _BATCH):
            rows = []
            for key, n in wanted[start : start + _BATCH]:
                # Another process may have dropped the entry meanwhile.
                for (said,) in index.db.execute(saying, (n,)).fetchall():
                    rows.append((key, self._rows_for(said)))
                progress(start + len(rows), len(wanted))
            self._append(index, rows)
        return len(missing) - len(wanted)

    def similarities(self, text: str) -> Vector:
        """Return, at each entry's slot, the cosine of the text with its nearest passage."""
        size = self._rows_on_disk()
        # To an English model, all text in another script means much the same.
        if not size or (self._is_english and not scripts.is_latin(text)):
            return np.zeros(0, np.float32)
        query = np.append(self.model.vector(text), np.float32(0))
        # Mapped only for this call: Windows cannot delete or resize a file while it is mapped.
        matrix = np.memmap(self._path, np.float32, "r", shape=(size, len(query)))
        cosines: Vector = np.asarray(matrix @ query)
        distances = np.asarray(matrix[:, -1], np.int64)
        later = np.flatnonzero(distances)
        np.maximum.at(cosines, later - distances[later], cosines[later])
        cosines[later] = cosines.mean()
        return cosines

    def _rows_for(self, said: str) -> Vector:
        passages = _PASSAGE.findall(said) or [""]
        rows = [
            np.append(self.model.vector(text), np.float32(n)) for n, text in enumerate(passages)
        ]
        return np.array(rows, np.float32)

    def _adopt(self, index: KeywordIndex, key: str, n: int) -> bool:
        found = self._db.execute("SELECT slot FROM slots WHERE key = ?", (key,)).fetchone()
        if found:
            index.db.execute(
                "UPDATE docs SET slot = ? WHERE slot IS NULL AND key = ?", (found[0], key)
            )
        return bool(found)

    def _append(self, index: KeywordIndex, rows: Sequence[tuple[str, Vector]]) -> None:
        if not rows:
            return
        db = self._db
        db.execute("BEGIN IMMEDIATE")  # Which also keeps other processes off the file.
        with db, open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666), "r+b") as file:
            first = self._rows_on_disk()
            file.seek(first * self._row_bytes)
            file.write(b"".join(vector.tobytes() for _, vector in rows))
            file.flush()
            starts = accumulate((len(vectors) for _, vectors in rows), initial=first)
            slots = [(key, start) for (key, _), start in zip(rows, starts, strict=False)]
            db.executemany("REPLACE INTO slots VALUES (?, ?)", slots)
            by_key = "UPDATE docs SET slot = (SELECT slot FROM slots WHERE slots.key = docs.key)"
            db.execute(f"{by_key} WHERE slot IS NULL")
        if index.db is not db:
            index.db.executemany("UPDATE docs SET slot = ?2 WHERE key = ?1", slots)

    def _rows_on_disk(self) -> int:
        return os.path.getsize(self._path) // self._row_bytes if os.path.exists(self._path) else 0

    def _forget_if_lost(self) -> None:
        """Drop every stored vector if the index points past the end of the file.

        The file can be deleted or cut short at any moment, and a new model starts a new one.
        """
        (last,) = self._db.execute("SELECT max(slot) FROM slots").fetchone()
        if last is not None and last >= self._rows_on_disk():
            self._db.executescript("BEGIN; DELETE FROM slots; UPDATE docs SET slot = NULL; COMMIT")
            for stale in Path(self._path).parent.glob("vectors-*"):
                with tolerating(OSError):  # If it is in use, new rows go after the old ones.
                    stale.unlink()
