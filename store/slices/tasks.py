"""Which kinds of task a prompt names, for entries that have `when`."""

import re
import zlib
from collections.abc import Iterable


class NamedTasks:
    """The tasks that prompts have named. It keeps only digests of words, so it can be stored."""

    def __init__(self, digests: Iterable[int] = ()) -> None:
        self.digests = set(digests)

    def hear(self, prompt: str) -> "NamedTasks":
        self.digests.update(_digests(prompt[:4000]))
        return self

    def __contains__(self, task: object) -> bool:
        wanted = _digests(str(task))
        return bool(wanted) and self.digests.issuperset(wanted)


def _digests(text: str) -> list[int]:
    """`reviewing`, `reviewed` and `reviews` all name `review`."""
    words = re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", text.lower())
    stems = (re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in words)
    return [zlib.crc32(stem.encode()) for stem in stems]
