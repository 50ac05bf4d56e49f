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
_FROM_NOW_ON = r"(?:from now on|going forward(?! with)|from here on(?: out)?)"
_A_CLAUSE = r"(?:.*?(?:[;:]| -| and| but|, so) +)"
_URGING = r"(?:(?:you (?:should|must)|make sure (?:you|to)|(?:remember|be sure) to) )?"
_HERE = r"in this (?:repo|repository|project|codebase|service|package)"
# An order has a plain verb. "Never mind", "never tested" and "always the same" have none.
_AN_ORDER = (
    r"(?!(?:\w+(?:[^e]ed|[^s]s)|\w{3,}ing|mind|got|get|had|have|did|saw|seen|made|ran|wrote|been"
    r"|the|an?|this|that|i|we)\b)\S"
)
# Each form's `said` is the instruction, less the words that only announce it.
_FORMS = [
    re.compile(form, re.IGNORECASE | re.DOTALL)
    for form in (
        rf"{_A_CLAUSE}??{_OPENING}{_FROM_NOW_ON}[,:]?\s+{_OPENING}(?P<said>\S.*)",
        rf"{_OPENING}(?:for future reference[,:]?|remember(?: that|:))\s+(?!i\b)(?P<said>\S.*)",
        rf"{_OPENING}in (?:the )?future, {_OPENING}(?!when|if|it|there)(?P<said>{_AN_ORDER}.*)",
        rf"{_OPENING}{_URGING}(?P<said>(?:(?:we )?(?:always|never)|don['’]?t ever) {_AN_ORDER}.*)",
        rf"{_OPENING}(?P<said>{_HERE},? (?:we|always|never) (?!are|need){_AN_ORDER}.*)",
        rf"{_OPENING}(?P<said>\S.*?),? {_FROM_NOW_ON}[.!]*",
    )
]
_HAS_A_CUE = re.compile(r"(?i)always|ever\b|from (?:now|here)|forward|future|remember|in this ")
_LEANS = re.compile(
    r"(?i)\b(?:do|doing|like) (?:it|that|this|so)\b|^(?!in )(?:\w+ )?(?:it|that|this)\b"
)
_FOR_NOW = re.compile(r"(?i)^until\b|\b(?:for now|this (?:time|session|task|run|branch|pr))\b")
_TAKES_BACK = re.compile(r"(?i)\b(?:scratch|scrap|forget) that\b")
_ABOUT_ME = re.compile(r"(?i)\b(?:me|my)\b")
_WITHIN = re.compile(r"\b(?:in|under|inside) [`@]?([\w.-]+/[\w./-]*\w)")


def in_message(text: str, session: str, moment: int) -> Iterator[Statement]:
    """Yield a statement for each standing instruction in a person's message."""
    if not _HAS_A_CUE.search(text):
        return
    for sentence in own_sentences(text):
        if (said := instruction(sentence)) and not _TAKES_BACK.search(text.partition(sentence)[2]):
            within = _WITHIN.findall(said)
            path, is_mine = within[0] if len(within) == 1 else "", bool(_ABOUT_ME.search(said))
            quotes = [Quote(session, moment, sentence)]
            yield Statement(said, EntryType.RULE, quotes, path=path, is_mine=is_mine)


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
