"""Reduces words to their stems with SQLite's Porter stemmer, as the search index does."""

import _sqlite3 as sqlite3
from _thread import allocate_lock
from collections.abc import Iterable
from functools import cache

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* M* N*'"
_MOST_REMEMBERED = 100_000
_known: dict[str, str] = {}
_lock = allocate_lock()


def stems(words: Iterable[str]) -> list[str]:
    """The stem of each lower-case word. One that is not all ASCII letters is its own stem."""
    words = list(words)
    with _lock:
        if len(_known) > _MOST_REMEMBERED:
            _known.clear()
        if new := [w for w in set(words).difference(_known) if w.isascii() and w.isalpha()]:
            db = _database()
            db.execute("INSERT INTO words VALUES (?)", (" ".join(new),))
            _known.update(
                (new[at], stem) for at, stem in db.execute("SELECT offset, term FROM stems")
            )
            db.rollback()
        return [_known.get(word, word) for word in words]


@cache
def _database() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute(f'CREATE VIRTUAL TABLE words USING fts5 (text, content="", tokenize="{TOKENIZER}")')
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, instance)")
    return db
