"""Guesses from its wording that a person is correcting an agent. It reads English only.

Many corrections come as an aside or a question and are missed, so this may remind or mark, and
nothing more.
"""

import re

_MOST_READ = 600
"""A person's own words come first. What follows in a long message is mostly pasted."""
_QUOTED = r"(?ms)```.*?(?:```|\Z)|`[^`\n]*`|^>[^\n]*"
_CUES = (
    # It opens by objecting.
    r"\A\W*(?:no|nope|stop|wait|wrong|actually)[,.!:\s](?!.{0,20}\b(?:fine|good|great|worries)\b)",
    # It forbids something.
    r"(?:^|[.,;:!?-]\s+|\b(?:please|and|but|so|we|you)\s+)(?:don'?t|do not|never|no need to)\s"
    r"(?!mind|know|think|see|have|understand)",
    # It puts one way in place of another.
    r"\b(?:instead|rather than)\b",
    # It asks the agent to account for itself, or repeats itself.
    r"\b(?:why (?:did|do|are|would)(?:n'?t)? (?:you|we)|you (?:forgot|missed|broke|should)"
    r"|i (?:told you|said|asked)|that(?:'?s| is) (?:not|wrong))\b",
    # It says how things are done here.
    r"\b(?:(?<!can )(?<!could )we (?:always|never|use|prefer)|always (?:use|run)"
    r"|should (?:not|never)|make sure|from now on|going forward|in (?:the )?future)\b",
)


def sounds_like_correction(text: str) -> bool:
    """Whether a person's message seems to object to what the agent did, or to say how to do it."""
    said = re.sub(_QUOTED, " ", text[:_MOST_READ]).lower().replace("\u2019", "'")
    return any(re.search(cue, said, re.MULTILINE) for cue in _CUES)
