"""The keyword index: SQLite FTS5, with what ranking needs to know about each entry."""

import _sqlite3 as sqlite3
import os
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.light import NamedTuple
from memtui.store.storage import database
from memtui.store.text import scripts, words
from memtui.store.text.plain import digest
from memtui.store.text.stemming import TOKENIZER

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS docs (n INTEGER PRIMARY KEY, folder, file, digest, id, scope, status,
    key, slot);
CREATE INDEX IF NOT EXISTS by_folder ON docs (folder);
CREATE INDEX IF NOT EXISTS by_id ON docs (id);
CREATE INDEX IF NOT EXISTS by_slot ON docs (slot);
CREATE VIRTUAL TABLE IF NOT EXISTS text USING fts5 (title, body, extra, said UNINDEXED,
    tokenize = "{TOKENIZER}");
CREATE TABLE IF NOT EXISTS links (n, kind, name);
CREATE INDEX IF NOT EXISTS from_doc ON links (n);
CREATE INDEX IF NOT EXISTS to_name ON links (kind, name);
CREATE TABLE IF NOT EXISTS spellings (word PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unstemmed (word PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS folders (name PRIMARY KEY, stamp, files, stamps) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS folder_stamps ON folders (name, stamp);
CREATE TABLE IF NOT EXISTS checked (what PRIMARY KEY, stamp) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS slots (key PRIMARY KEY, slot) WITHOUT ROWID
"""
# An identifier that more entries than this share says little about any two of them.
_MOST_SHARING = 8
_MOST_EMBEDDED = 5000


class WordList(StrEnum):
    """A table of the words that entries have, as they are spelled."""

    ALL = "spellings"
    UNSTEMMED = "unstemmed"
    """Those that do not seem to be English, whose forms the stemmer does not know."""


class Checked(StrEnum):
    """What has been held against the disk."""

    FILES = "files"
    """Every entry's file, under the stamp of git's index."""
    DOCUMENTS = "documents"
    """Every document, under a stamp of them all."""


class Doc(NamedTuple):
    """An entry's row in the index. `n` is its number, and `slot` is where its embedding starts."""

    n: int
    folder: str
    file: str
    digest: str
    id: str
    scope: str
    status: str
    key: str
    slot: int | None


class KeywordIndex:
    """The FTS5 index of entries and their links, in a file or in memory."""

    def __init__(self, path: str = ":memory:") -> None:
        self.db: sqlite3.Connection = database.connect(path, _SCHEMA)
        self._new_words: dict[WordList, set[str]] = {among: set() for among in WordList}

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "KeywordIndex":
        """Build an in-memory index of just these entries, numbered from 1 in their order."""
        index = cls()
        for entry in entries:
            index._add("", entry)
        index.flush()
        return index

    def replace(self, folder: str, entries: Sequence[Entry]) -> None:
        """Replace the folder's rows with these entries. Call `flush` afterwards."""
        db = self.db
        rows = db.execute("SELECT file, digest, n FROM docs WHERE folder = ?", (_safe(folder),))
        known = {(file, content): n for file, content, n in rows}
        for entry in entries:
            if known.pop((_safe(entry.file), entry.digest), None) is None and not entry.problem:
                self._add(folder, entry)
        if known:
            for table, column in (("docs", "n"), ("text", "rowid"), ("links", "n")):
                db.executemany(f"DELETE FROM {table} WHERE {column} = ?", zip(known.values()))

    def flush(self) -> None:
        """Write the words of newly added entries to the word lists."""
        for among, new in self._new_words.items():
            self.db.executemany(f"INSERT OR IGNORE INTO {among} VALUES (?)", zip(sorted(new)))
            new.clear()

    def size(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM docs").fetchone()[0])

    def frequency(self, term: str) -> int:
        """Return how many entries have the term."""
        query = "SELECT count(*) FROM text WHERE text MATCH ?"
        return int(self.db.execute(query, (_phrase(term),)).fetchone()[0])

    def matches(self, term: str, weight: float, floor: float = 0) -> dict[int, float]:
        """Each entry's BM25 score for one term."""
        query = "SELECT rowid, ? * max(?, -bm25(text, 1.5, 1, 0.6)) FROM text WHERE text MATCH ?"
        return dict(self.db.execute(query, (weight, floor, _phrase(term))))

    def spellings_near(self, word: str) -> list[str]:
        """Return the indexed words with the same first letter and nearly the same length.

        People seldom get the first letter wrong, which keeps this list short.
        """
        query = "SELECT word FROM spellings WHERE word >= ?1 AND word < ?1 || '{'"
        query += " AND length(word) BETWEEN ?2 - 1 AND ?2 + 1"
        return [row[0] for row in self.db.execute(query, (word[0], len(word)))]

    def words_from(self, among: WordList, start: str) -> list[str]:
        """Return the listed words that start so."""
        query = f"SELECT word FROM {among} WHERE word >= ?1 AND word < ?1 || char(1114111)"
        return [row[0] for row in self.db.execute(query, (start,))]

    def all_words(self, among: WordList) -> str:
        """Return the listed words, with spaces between them."""
        return self.db.execute(f"SELECT group_concat(word, ' ') FROM {among}").fetchone()[0] or ""

    def docs(self, column: str, values: Iterable[int | str]) -> list[Doc]:
        listed = list(values)
        query = f"SELECT * FROM docs WHERE {column} IN ({','.join('?' * len(listed))})"
        return [*map(Doc._make, self.db.execute(query, listed))]

    def within(self, scopes: Sequence[str], beneath: str) -> set[int]:
        """Return the row numbers of the entries in `scopes`, or in any scope under `beneath`."""
        query = f"SELECT n FROM docs WHERE scope IN ({','.join('?' * len(scopes))})"
        query += " OR (scope > ? || '/' AND scope < ? || '0')"
        return {n for (n,) in self.db.execute(query, [*map(_safe, (*scopes, beneath, beneath))])}

    def successors(self, id: str) -> list[Doc]:
        query = "SELECT n FROM links WHERE kind = 'supersedes' AND name = ?"
        return self.docs("n", (n for (n,) in self.db.execute(query, (id,))))

    def named_by(self, doc: Doc) -> list[Doc]:
        """Return the rows of the entries that this one supersedes or lists as related."""
        query = "SELECT name FROM links WHERE n = ? AND kind != 'shares'"
        return self.docs("id", (id for (id,) in self.db.execute(query, (doc.n,))))

    def with_linked(self, docs: Iterable[Doc]) -> list[Doc]:
        """Return these rows, those that they name or that replace them, and so on."""
        found = list({doc.n: doc for doc in docs}.values())
        seen = {doc.n for doc in found}
        for doc in found:
            for linked in (*self.successors(doc.id), *self.named_by(doc)):
                if linked.n not in seen:
                    seen.add(linked.n)
                    found.append(linked)
        return found

    def starting_with(self, prefix: str, most: int) -> list[Doc]:
        query = "SELECT * FROM docs WHERE id >= ?1 AND id < ?1 || '~' LIMIT ?2"
        return [*map(Doc._make, self.db.execute(query, (_safe(prefix), most)))]

    def filled_folders(self, ids: Sequence[str]) -> tuple[list[str], set[str]]:
        """Return the folders with files, and those with these ids or a side of a supersession."""
        query = "SELECT name FROM folders WHERE files IS NOT NULL"
        filled = [os.fsdecode(name) for (name,) in self.db.execute(query)]
        query = "SELECT folder FROM docs WHERE n IN (SELECT n FROM links WHERE kind = ?1)"
        query += " OR id IN (SELECT name FROM links WHERE kind = ?1)"
        linked = {folder for (folder,) in self.db.execute(query, ("supersedes",))}
        linked.update(doc.folder for doc in self.docs("id", ids))
        return filled, {folder for folder in filled if _safe(folder) in linked}

    def was(self, checked: Checked, stamp: int) -> bool:
        """Whether that was last checked under this stamp."""
        query = "SELECT 1 FROM checked WHERE what = ? AND stamp = ?"
        return bool(self.db.execute(query, (checked, stamp)).fetchall())

    def note(self, checked: Checked, stamp: int) -> None:
        """Note a check, unless the index is busy. Then the next reader checks again."""
        if not self.was(checked, stamp):
            with tolerating(sqlite3.OperationalError):
                self.db.execute("REPLACE INTO checked VALUES (?, ?)", (checked, stamp))

    def neighbours(self, doc: Doc) -> dict[int, str]:
        """Return the row numbers of linked entries, each with what links it."""
        found: dict[int, str] = {}
        sharing = "SELECT n FROM links WHERE kind = ? AND name = ? LIMIT ?"
        own = self.db.execute("SELECT kind, name FROM links WHERE n = ?", (doc.n,)).fetchall()
        for kind, name in own:
            if kind == "related":
                found |= {other.n: "related" for other in self.docs("id", [name])}
            elif kind == "shares":
                rows = self.db.execute(sharing, (kind, name, _MOST_SHARING + 1)).fetchall()
                found = {n: f"shares {name}" for (n,) in rows if len(rows) <= _MOST_SHARING} | found
        found |= {n: "related" for (n,) in self.db.execute(sharing, ("related", doc.id, 50))}
        found.pop(doc.n, None)
        return found

    def _add(self, folder: str, entry: Entry) -> None:
        said = said_by(entry)
        title, in_title = words.prepared(_safe(entry.context if entry.body_leads else entry.title))
        rest = (entry.body, entry.why, *entry.ruled_out, *entry.tags, *entry.when)
        body, in_body = words.prepared(_safe("\n".join(rest)))
        place = _place_words(entry.scope, entry.match)
        about = map(_safe, (folder, entry.file, entry.digest, entry.id, entry.scope, entry.status))
        query = (
            "INSERT INTO docs VALUES "
            "(NULL, ?, ?, ?, ?, ?, ?, ?7, (SELECT slot FROM slots WHERE key = ?7))"
        )
        n = self.db.execute(query, (*about, digest(said.encode()))).lastrowid
        query = "INSERT INTO text (rowid, title, body, extra, said) VALUES (?, ?, ?, ?, ?)"
        self.db.execute(query, (n, title, body, f"{in_title} {in_body} {place} {entry.id}", said))
        links = [(n, "shares", name) for name in words.links(_safe(entry.body))]
        links += [(n, "related", id) for id in entry.related]
        links += [(n, "supersedes", id) for id in entry.supersedes]
        if links:
            self.db.executemany("INSERT INTO links VALUES (?, ?, ?)", links)
        spelled = words.spelled(f"{title} {body}")
        if not words.is_english(spelled):
            self._new_words[WordList.UNSTEMMED] |= spelled
        elif not body.isascii():
            self._new_words[WordList.UNSTEMMED].update(w for w in spelled if not w.isascii())
        self._new_words[WordList.ALL] |= spelled
        if in_body:
            self._new_words[WordList.ALL].update(filter(str.isascii, words.spelled(in_body)))


@lru_cache(maxsize=16)
def _place_words(scope: str, match: tuple[str, ...]) -> str:
    return " ".join(words.prepared(" ".join((scope, *match))))


def said_by(entry: Entry) -> str:
    """Return the text of an entry that is embedded and reranked: its title, body and `why`."""
    title = entry.context if entry.body_leads else entry.title
    said = " ".join(filter(None, (title and f"{title}:", entry.body, entry.why)))
    return _safe(said[:_MOST_EMBEDDED])


def _phrase(term: str) -> str:
    """Quote a term for FTS5, so that no text is ever read as its query syntax."""
    is_short_piece = not term.isascii() and len(scripts.letters(term)) < scripts.piece_size(term)
    phrase = '"' + _safe(term).replace('"', '""') + '"'
    return f"{phrase}*" if is_short_piece else phrase


def _safe(text: str) -> str:
    """Replace the lone surrogates that a file name can hold, since SQLite refuses them."""
    return text if text.isascii() else text.encode(errors="replace").decode()
