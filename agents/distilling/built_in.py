"""The default distiller: no model and no key, only how people word things."""

import re
from collections.abc import Iterator, Sequence

from memtui.agents.distilling import cues, own_words
from memtui.agents.distilling.statements import Statement
from memtui.store.claims import claim
from memtui.store.sessions import Moment
from memtui.store.text import fold, shorten

LONGEST = 400
_ENOUGH = 2
_LOOKING = (
    "ls",
    "cat",
    "cd",
    "grep",
    "rg",
    "find",
    "sed",
    "head",
    "tail",
    "echo",
    "git",
    "which",
    "test",
)
_MOST_BETWEEN = 6


def distil(moments: Sequence[Moment], start: int) -> Iterator[Statement]:
    for number in range(start, len(moments)):
        moment = moments[number]
        if moment.kind == "person":
            yield from from_words(moment.text, number)
        elif moment.kind == "command" and not moment.failure:
            yield from _from_commands(moments, number)


def from_words(text: str, moment: int = 0) -> Iterator[Statement]:
    sentences = own_words.sentences(own_words.typed(text))
    plain = [_plain(sentence) for sentence in sentences]
    weights = [_weight(sentence) for sentence in plain]
    # What makes one sentence passing, unreal or about the chat usually holds for its neighbours.
    doubt = sum(any(map(cue.search, plain)) for cue in (cues.FOR_NOW, cues.UNREAL, cues.ABOUT_TALK))
    start = 0
    while start < len(sentences):
        end = start
        while end < len(sentences) and weights[end] is not None:
            end += 1
        for run in _points(range(start, end), weights, sentences):
            if sum(weights[at] or 0 for at in run) - doubt >= _ENOUGH:
                yield from _statement([sentences[at] for at in run], moment)
        start = end + 1


def _plain(text: str) -> str:
    return re.sub("['’*]", "", fold(text).lower())


def _weight(sentence: str) -> float | None:
    """How much it sounds like something lasting. None if it asks for something instead."""
    if cues.QUESTION.search(sentence):
        return None
    weight: float = 0
    for cue, value in (
        *(
            (cues.DECISION, 2.5),
            (cues.LESSON, 2),
            (cues.STANDING, 2.5),
            (cues.ORDER, 2),
            (cues.NOTICE, 1.5),
        ),
        *((cues.GENERAL, 1), (cues.REASON, 0.5), (cues.FOR_NOW, -2), (cues.UNREAL, -4)),
        *((cues.ABOUT_TALK, -4), (cues.SYMPTOM, -2.5)),
    ):
        weight += value * bool(cue.search(sentence))
    weight += min(len(cues.SYSTEM.findall(sentence)), 2)
    if cues.REQUEST.match(sentence) and weight < _ENOUGH:
        return None
    return weight


def _points(
    run: range, weights: Sequence[float | None], sentences: Sequence[str]
) -> Iterator[list[int]]:
    """Neighbouring sentences are one point, until a new one is begun or there is no more room."""
    point: list[int] = []
    for at in run:
        is_strong = (weights[at] or 0) >= _ENOUGH and any(
            (weights[n] or 0) >= _ENOUGH for n in point
        )
        is_another = is_strong and re.match(
            r"(?i)(?:and )?(?:also|another|second|plus|btw|oh and)\b", sentences[at]
        )
        if point and (is_another or sum(len(sentences[n]) + 1 for n in (*point, at)) > LONGEST):
            yield point
            point = []
        point.append(at)
    yield point


def _statement(sentences: list[str], moment: int) -> Iterator[Statement]:
    kept = list(sentences)
    # An opening that only reacts to the agent means nothing outside the session.
    while (
        len(kept) > 1
        and len(claim(cues.FILLER.sub("", kept[0])).words) < 2
        and not re.search(r"(?i) (?:it is|won)\b", kept[0])
    ):
        del kept[0]
    quote = " ".join(sentences)
    text = (
        cues.FILLER.sub("", fold(" ".join(kept)), count=1)
        if not re.match(r"(?i)no \w+(?<!no)\b(?!,)", kept[0])
        else fold(" ".join(kept))
    )
    if len(claim(text).words) < 2 or len(text) > LONGEST:
        return
    plain = _plain(quote)
    kinds = (
        ("decision", cues.DECISION),
        ("lesson", cues.LESSON),
        ("fact", cues.NOTICE),
        ("rule", cues.STANDING),
        ("rule", cues.ORDER),
    )
    type = next((kind for kind, cue in kinds if cue.search(plain)), "fact")
    reason = re.search(r"(?i)\b(?:because|since|otherwise)\b.{8,}?(?=[.!]\s|$)", text)
    after = [sentence for sentence in kept[1:] if not _weight(_plain(sentence))]
    why = reason[0] if reason else after[0] if after else "A person said so in a session."
    others = re.findall(
        r"(?i)(?:instead of|rather than|ruled out|, not) ((?:a |the )?[\w./+#-]*\w)", text
    )
    is_word = text.partition(" ")[0].isalpha()
    text = (text[0].upper() + text[1:] if is_word else text) + "." * text[-1].isalnum()
    yield Statement(text[:LONGEST], type, quote, moment, why, others * (type == "decision"))


def _from_commands(moments: Sequence[Moment], number: int) -> Iterator[Statement]:
    """A command that failed, then passed with another spelling or after one step of set-up."""
    passed, steps = moments[number].text, []
    for earlier in reversed(moments[max(number - _MOST_BETWEEN, 0) : number]):
        if earlier.kind == "edit":  # Then the code was at fault, which teaches nothing lasting.
            return
        if earlier.kind != "command" or earlier.text.split()[0] in _LOOKING:
            continue
        old, new = set(earlier.text.split()), set(passed.split())
        if not earlier.failure:
            steps.append(earlier.text)
            continue
        if (
            max(len(passed), len(earlier.text)) > 120
            or "\n" in passed
            or "[memtui]" in earlier.failure
        ):
            return
        # Running fewer tests, or other files, is no fix.
        added = [
            word
            for word in new - old
            if not re.search(r"[/:]|\.\w+$|^-[kxvq]+$", word) or "=" in word
        ]
        error = shorten(earlier.failure, 120)
        if old == new and len(steps) == 1 and len(steps[0]) <= 120:
            text = f"Run `{steps[0]}` before `{passed}`."
        elif (
            added
            and not steps
            and len(old & new) >= len(old) / 2
            and passed.split()[0] not in _LOOKING
            and "-k" not in new - old
        ):
            text = f"Run `{passed}`, not `{earlier.text}`."
        else:
            return
        yield Statement(text, "lesson", error, number, f"Otherwise it fails: {error}")
        return
