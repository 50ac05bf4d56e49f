"""The default distiller: no model and no key, only how people word things."""

import re
from collections.abc import Iterator, Sequence

from memtui.agents.distilling import cues, wording
from memtui.agents.distilling.statements import Statement
from memtui.agents.distilling.taking_back import TAKES_BACK
from memtui.agents.transcripts import own_words
from memtui.store.entries.kinds import EntryType
from memtui.store.storage.sessions import Moment, MomentKind
from memtui.store.text.plain import fold, shorten
from memtui.store.text.similarity import claim

LONGEST = 400
SURE = 0.55
_MOST_SENTENCES = 30
_ANOTHER = re.compile(r"(?i)(?:and |oh,? )?(?:also|another|separately|btw|unrelated)\b")
_OUTRIGHT = re.compile("以后|一律|必须|永远不要|决定|今後|必ず|に決め|ことにし")
# The commonest corrections, which are too short for the model to judge.
_THIS_NOT_THAT = re.compile(
    r"(?:^|[.,] )(?:please |we |lets )?use (?:an? \w+ )?[\w`+#-]+"
    r"(?: (?:for|in) (?!this|that|now|it\b)[\w /-]{1,40})?,? (?:not|never) [\w`+#-]+\W*$"
    r"|^no\W+(?:we )?(?:always|never) (?:use|write|put|keep|run|call|import) "
)
_LOOKING = re.compile("ls|cat|cd|grep|rg|find|sed|head|tail|echo|git|which|test")
_MOST_BETWEEN = 6
_LONGEST_COMMAND = 120


def distil(moments: Sequence[Moment], start: int) -> Iterator[Statement]:
    for number in range(start, len(moments)):
        moment = moments[number]
        if moment.kind == MomentKind.PERSON:
            yield from from_words(moment.text, number)
        elif moment.kind == MomentKind.COMMAND and not moment.failure:
            yield from _from_commands(moments, number)


def from_words(text: str, moment: int = 0) -> Iterator[Statement]:
    for point in _points(own_words.sentences(own_words.typed(text))[:_MOST_SENTENCES]):
        chance, type = wording.kind_of("\n".join(point))
        kept = [sentence for sentence in point if not _only_asks(sentence)]
        # The model knows English alone; elsewhere an outright cue has to do.
        is_cued = not point[0].isascii() and _OUTRIGHT.search(" ".join(kept))
        if not kept:
            continue
        if chance >= SURE or is_cued:
            yield from _statement(kept, type, moment)
        elif _is_plain_correction(" ".join(kept)):
            yield from _statement(kept, EntryType.RULE, moment)
        elif TAKES_BACK.search(" ".join(kept)):
            for statement in _statement(kept, EntryType.DECISION, moment):
                yield statement._replace(only_takes_back=True)


def _only_asks(sentence: str) -> bool:
    plain = wording.plain(sentence)
    if cues.QUESTION.search(plain):
        return True
    if not cues.REQUEST.match(plain):
        return False
    return len(sentence.split()) < 4 or wording.kind_of(sentence)[0] < 0.4


def _is_plain_correction(text: str) -> bool:
    plain = wording.plain(text)
    is_passing = cues.FOR_NOW.search(plain) or cues.ABOUT_TALK.search(plain)
    return bool(_THIS_NOT_THAT.search(plain)) and not is_passing


def _points(sentences: Sequence[str]) -> Iterator[list[str]]:
    """Neighbouring sentences are one point, until another is begun or there is no more room."""
    point: list[str] = []
    for sentence in sentences:
        is_another = _ANOTHER.match(sentence) or (
            len(sentences) > 3
            and point
            and all(wording.kind_of(s)[0] > 0.8 for s in (point[0], sentence))
        )
        if point and (is_another or len(" ".join([*point, sentence])) > LONGEST):
            yield point
            point = []
        point.append(sentence)
    if point:
        yield point


def _statement(sentences: list[str], type: EntryType, moment: int) -> Iterator[Statement]:
    kept = list(sentences)
    # An opening that only reacts to the agent means nothing outside the session.
    while (
        len(kept) > 1
        and len(claim(cues.FILLER.sub("", kept[0])).words) < 2
        and wording.kind_of(kept[0])[0] < 0.3
    ):
        del kept[0]
    text = cues.FILLER.sub("", fold(" ".join(kept)), count=1)
    text = re.sub(r"(?i)^(?:scrap|scratch|forget) that\b[^:.,]{0,40}[:.,] ", "", text)
    if len(claim(text).words) < 2 or len(text) > LONGEST:
        return
    ruled_out = _alternatives(text) if type == EntryType.DECISION else []
    quote = " ".join(sentences)
    yield Statement(_as_sentence(text)[:LONGEST], type, quote, moment, _why(text), ruled_out)


def _why(text: str) -> str:
    reason = re.search(r"(?i)\b(?:because|since|otherwise)\b.{8,}?(?=[.!]\s|$)", text)
    if not reason:
        return ""
    return re.sub(r"(?i)^(?:because|since)\W+", "", reason[0])


def _alternatives(text: str) -> list[str]:
    return re.findall(
        r"(?i)(?:instead of|rather than|ruled out|, not| over) ((?:a |the )?[\w./+#-]*\w)", text
    )


def _as_sentence(text: str) -> str:
    if re.match(r"[^\W\d_]+(?:['’]\w+)?,? ", text):  # A word: code keeps its case.
        text = text[0].upper() + text[1:]
    return f"{text}." if text[-1].isalnum() else text


def _from_commands(moments: Sequence[Moment], number: int) -> Iterator[Statement]:
    """A command that failed, then passed with another spelling or after one step of set-up."""
    steps: list[str] = []
    for earlier in reversed(moments[max(number - _MOST_BETWEEN, 0) : number]):
        if (
            earlier.kind == MomentKind.EDIT
        ):  # Then the code was at fault, which teaches nothing lasting.
            return
        if earlier.kind != MomentKind.COMMAND or _only_looks(earlier.text):
            continue
        if not earlier.failure:
            steps.append(earlier.text)
            continue
        advice = _advice(earlier.text, steps, moments[number].text)
        if advice and "[memtui]" not in earlier.failure:
            error = shorten(earlier.failure, 120)
            why = f"Otherwise it fails: {error}"
            yield Statement(advice, EntryType.LESSON, error, number, why, is_exact=True)
        return


def _advice(failed: str, steps: list[str], passed: str) -> str:
    if max(map(len, (failed, passed, *steps))) > _LONGEST_COMMAND or "\n" in passed:
        return ""
    old, new = set(failed.split()), set(passed.split())
    if old == new and len(steps) == 1:
        return f"Run `{steps[0]}` before `{passed}`."
    # Running fewer tests, or other files, is no fix.
    is_fix = "-k" not in new - old and any(
        "=" in word or not re.search(r"[/:]|\.\w+$|^-[kxvq]+$", word) for word in new - old
    )
    # It must still do the same job: only the program and its options may be swapped.
    is_fix &= all(
        word in new or word.startswith("-") or word == "run" for word in failed.split()[1:]
    )
    if is_fix and not steps and len(old & new) >= len(old) / 2 and not _only_looks(passed):
        return f"Run `{passed}`, not `{failed}`."
    return ""


def _only_looks(command: str) -> bool:
    return bool(_LOOKING.fullmatch(command.split()[0]))
