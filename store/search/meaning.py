"""The meaning signal: MiniLM vectors, kept by content, and the optional cross-encoder."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from memtui.store.errors import Refusal
from memtui.store.search.index import KeywordIndex

Vector = NDArray[np.float32]
_MOST_TOKENS = 256
_BATCH = 200
# The model was trained on short texts, and a long one blurs into the average of its subjects.
_PASSAGE = re.compile(r"(?s).{1,450}\Z|.{150,450}(?:\n|[.!?。] )|.{1,450}")


class Model:
    def __init__(self, weights: str, tokenizer: str) -> None:
        options = onnxruntime.SessionOptions()
        # Optimising the graph costs more at each start than it saves on a few short texts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        except Exception as error:  # Neither library has an exception of its own to catch.
            raise Refusal(f"the model at {weights} cannot be loaded ({error})") from None
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def vector(self, text: str) -> Vector:
        """One at a time: in a quantised model, a batch's other texts would change the result."""
        mean: Vector = self._run(text).mean(axis=0)
        return mean / (np.linalg.norm(mean) or np.float32(1))

    def relevance(self, query: str, text: str) -> float:
        """For a cross-encoder."""
        return float(self._run(query, text).flat[0])

    def _run(self, *texts: str) -> Any:
        clean = [text.encode(errors="replace").decode() for text in texts]
        encoded = self._tokenizer.encode(
            clean if len(clean) > 1 else clean[0], padding=None, truncation=Truncation(_MOST_TOKENS)
        )
        given = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        return self._session.run(None, {n: np.array([given[n]], np.int64) for n in self._inputs})[
            0
        ][0]


class Vectors:
    """A row for each passage of each text ever seen, in a file that a query maps, not reads.

    A row is a vector and then its distance from the text's first row, which is the text's slot.
    """

    def __init__(self, model: Model, path: str, home: KeywordIndex) -> None:
        self.model, self._path, self._db = model, path, home.db
        self._matrix: Vector = np.zeros((0, 0), np.float32)
        self._distances = np.zeros(0, np.int64)

    def fill(self, index: KeywordIndex, most: int, progress: Callable[[int, int], None]) -> int:
        """Compute up to `most` of the index's missing vectors. Returns how many are left."""
        self._forget_if_lost()
        query = "SELECT key, min(n) FROM docs WHERE slot IS NULL GROUP BY key"
        missing = index.db.execute(query).fetchall()
        if index.db is not self._db:
            missing = [(key, n) for key, n in missing if not self._adopt(index, key, n)]
        wanted = missing[:most]
        for start in range(0, len(wanted), _BATCH):
            rows = []
            for key, n in wanted[start : start + _BATCH]:
                for (said,) in index.db.execute(
                    "SELECT said FROM text WHERE rowid = ?", (n,)
                ).fetchall():
                    rows.append((key, self._rows_for(said)))
                progress(start + len(rows), len(wanted))
            self._append(index, rows)
        return len(missing) - len(wanted)

    def similarities(self, text: str) -> Vector:
        """At each slot, the cosine of the text with that entry's nearest passage."""
        query = np.append(self.model.vector(text), np.float32(0))
        size = os.path.getsize(self._path) // query.nbytes if os.path.exists(self._path) else 0
        if not size:
            return np.zeros(0, np.float32)
        if size != len(self._matrix):
            self._matrix = np.memmap(self._path, np.float32, "r", shape=(size, len(query)))
            self._distances = self._matrix[:, -1].astype(np.int64)
        cosines: Vector = np.asarray(self._matrix @ query)
        later = np.flatnonzero(self._distances)
        np.maximum.at(cosines, later - self._distances[later], cosines[later])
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
            width = rows[0][1][0].nbytes
            first = file.seek(0, os.SEEK_END) // width
            file.seek(first * width)
            file.write(b"".join(vector.tobytes() for _, vector in rows))
            file.flush()
            starts = accumulate((len(vectors) for _, vectors in rows), initial=first)
            slots = [(key, start) for (key, _), start in zip(rows, starts, strict=False)]
            db.executemany("REPLACE INTO slots VALUES (?, ?)", slots)
            by_key = "UPDATE docs SET slot = (SELECT slot FROM slots WHERE slots.key = docs.key)"
            db.execute(f"{by_key} WHERE slot IS NULL")
        if index.db is not db:
            index.db.executemany("UPDATE docs SET slot = ?2 WHERE key = ?1", slots)

    def _forget_if_lost(self) -> None:
        """The file can be deleted at any moment, like every index."""
        if not os.path.exists(self._path) and self._db.execute("SELECT 1 FROM slots").fetchone():
            self._db.executescript("BEGIN; DELETE FROM slots; UPDATE docs SET slot = NULL; COMMIT")
