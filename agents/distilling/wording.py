"""How much a message sounds like lasting knowledge: a small linear model over its wording.

`scripts/train_distiller.py` makes the weights.
"""

import json
import math
import re
from collections.abc import Container
from functools import cache
from importlib.resources import files
from itertools import pairwise

from memtui.agents.distilling import cues
from memtui.agents.transcripts import own_words
from memtui.store.entries.kinds import EntryType
from memtui.store.text.plain import fold

KINDS = ("no", "rule", "decision", "lesson", "fact")
PRIOR = 0.5
_CUES = {name: cue for name, cue in vars(cues).items() if isinstance(cue, re.Pattern)}


def plain(text: str) -> str:
    return re.sub("['’*]", "", fold(text).lower())


def words_of(sentence: str) -> list[str]:
    return re.findall(r"[\w./@-]*\w(?:\(\))?|[?,:]", plain(sentence))


def features(text: str, common: Container[str]) -> set[str]:
    """Uncommon words count only by their shape, so that no subject matter is learnt."""
    found: set[str] = set()
    for sentence in own_words.sentences(text):
        shapes = [word if word in common else _shape(word) for word in words_of(sentence)]
        words = ["^", *shapes, "$"]
        found.update(shapes, map(" ".join, pairwise(words)))
        found.update(f"{one} _ {other}" for one, other in zip(words, words[2:], strict=False))
        found.update(name for name, cue in _CUES.items() if cue.search(plain(sentence)))
    return found | {f"LENGTH {min(len(text.split()) // 6, 5)}"}


def kind_of(text: str) -> tuple[float, EntryType]:
    """The chance that it is lasting, and the type of entry that it would be."""
    weights = _weights()
    own = [weights[name] for name in features(text, weights) if name in weights]
    scale = len(own) ** -0.25 if own else 0
    odds = [
        math.exp(bias + scale * sum(column))
        for bias, *column in zip(weights["BIAS"], *own, strict=True)
    ]
    # The examples are few, so what the cues are known to mean counts beside what was learnt.
    lasting = sum(odds[1:]) * math.exp(PRIOR * (cues.weight(plain(text)) - 1))
    return lasting / (lasting + odds[0]), EntryType(KINDS[odds.index(max(odds[1:]), 1)])


def _shape(word: str) -> str:
    if not word.isalpha():
        return "NUMBER" if word[0].isdigit() else "CODE"
    return next((f"-{end}" for end in ("ing", "ed", "ly", "s") if word.endswith(end)), "WORD")


@cache
def _weights() -> dict[str, list[float]]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes()))
