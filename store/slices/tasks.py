"""Which kinds of task a prompt names, for entries that have `when`."""

import re
import zlib
from collections.abc import Iterable


class NamedTasks:
    """The tasks that prompts have named. It keeps only digests of words, so it can be stored."""

    def __init__(self, digests: Iterable[int] = ()) -> None:
        self.digests = set(digests)

    def hear(self, prompt: str) -> "NamedTasks":
        """Add a prompt's words to those seen so far, and return this object."""
        self.digests.update(_digests(prompt[:4000]))
        return self

    def __contains__(self, task: object) -> bool:
        wanted = _digests(str(task)) if self.digests else []
        return bool(wanted) and self.digests.issuperset(wanted)


def _digests(text: str) -> list[int]:
    """A digest of each word's stem, so that `reviewing` and `reviews` both name `review`."""
    if not text.strip():
        return []
    from memtui.store.text.stemming import stems

    words = re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", text.lower())
    return [zlib.crc32(stem.encode()) for stem in stems(words)]
