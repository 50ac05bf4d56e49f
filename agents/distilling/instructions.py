"""Finds the sentences that state a standing instruction in so many words. It reads English only.

Real conventions mostly come as an aside or a question. Those are left to a model or a person:
wider cues are wrong several times as often as they are right.
"""

import re
from collections.abc import Iterator

from memtui.agents.distilling.own_sentences import own_sentences
from memtui.agents.distilling.statements import Quote, Statement
from memtui.store.entries.kinds import EntryType
from memtui.store.text import markdown

LONGEST = 600
_OPENING = r"(?:(?:no|nope|yes|ok|okay|and|also|but|so|oh|btw|please|pls|actually)\b[\s,.:;!-]*)*"
_FROM_NOW_ON = r"(?:from now on|going forward|from here on(?: out)?)"
_A_CLAUSE = r"(?:.*?(?:[;:]| -| and| but|, so) +)"
_HERE = r"in this (?:repo|repository|project|codebase|service|package)"
# Not "never mind", nor a report such as "never tested" or "always got".
_AN_ORDER = r"(?!(?:mind|\w+[^e]ed|got|get|had|did|saw|seen|made|ran|wrote|been)\b)\S"
# Each form's `said` is the instruction, less the words that only announce it.
_FORMS = [
    re.compile(form, re.IGNORECASE | re.DOTALL)
    for form in (
        rf"{_A_CLAUSE}??{_OPENING}{_FROM_NOW_ON}[,:]?\s+{_OPENING}(?P<said>\S.*)",
        rf"{_OPENING}(?:for future reference[,:]?|remember(?: that|:))\s+{_OPENING}(?P<said>\S.*)",
        rf"{_OPENING}in (?:the )?future,? (?=please|always|never|don|do not){_OPENING}(?P<said>.*)",
        rf"{_OPENING}(?P<said>(?:(?:we )?(?:always|never)|don['’]?t ever) {_AN_ORDER}.*)",
        rf"{_OPENING}(?P<said>{_HERE},? (?:we|always|never) {_AN_ORDER}.*)",
        rf"{_OPENING}(?P<said>\S.*?),? {_FROM_NOW_ON}[.!]*",
    )
]
_HAS_A_CUE = re.compile(r"(?i)always|ever\b|from (?:now|here)|forward|future|remember|in this ")
_LEANS = re.compile(
    r"(?i)\b(?:do|doing|like) (?:it|that|this|so)\b|^(?!in )(?:\w+ )?(?:it|that|this)\b"
)
_FOR_NOW = re.compile(r"(?i)\b(?:for now|this (?:time|session|task|run|branch|pr|conversation))\b")
_WITHIN = re.compile(r"\b(?:in|under|inside) [`@]?([\w.-]+/[\w./-]*\w)")


def in_message(text: str, session: str, moment: int) -> Iterator[Statement]:
    """Yield a statement for each standing instruction in a person's message."""
    if not _HAS_A_CUE.search(text):
        return
    for sentence in own_sentences(text):
        if said := instruction(sentence):
            within = _WITHIN.findall(said)
            path = within[0] if len(within) == 1 else ""
            yield Statement(said, EntryType.RULE, [Quote(session, moment, sentence)], path=path)


def instruction(sentence: str) -> str:
    """Return the standing instruction that a sentence states, or "" if it states none plainly."""
    if len(sentence) > LONGEST or sentence.endswith(("?", ":")):
        return ""
    found = next(filter(None, (form.fullmatch(sentence) for form in _FORMS)), None)
    if not found or " " not in (said := found["said"]):
        return ""
    prose = markdown.without_code(said)
    if _LEANS.search(prose) or _FOR_NOW.search(prose):
        return ""
    if re.match(r"[a-z]+(?:['’]\w+)?,? ", said):  # A word: code keeps its case.
        said = said[0].upper() + said[1:]
    return f"{said}." if said[-1].isalnum() and "\n" not in said else said
