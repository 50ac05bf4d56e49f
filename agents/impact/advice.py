"""Suggests what to do about an entry, from its counts alone."""

from collections import Counter
from collections.abc import Iterator

from memtui.agents.impact.results import Advice, EntryImpact, Remedy
from memtui.store.entries.kinds import Enforcement
from memtui.store.text.plain import count

_FEWEST_SESSIONS, _LEAST_SHARE = 10, 0.01
_OFTEN = 2


def on(found: EntryImpact, all_tokens: int) -> Iterator[Advice]:
    entry, counts = found.entry, found.counts
    is_costly = counts.tokens >= all_tokens * _LEAST_SHARE and not entry.is_on_request
    is_judged = found.judged >= _FEWEST_SESSIONS and found.judged * 2 >= found.watched
    # A rule that had something to catch was relevant, whichever paths it names.
    is_used = counts.denied or counts.said_again or found.offences or found.is_touched_by_helpers
    if is_costly and is_judged and found.relevant == 0 and not is_used:
        verb = "reaches" if entry.scope or entry.match else "names"
        yield Advice(
            Remedy.NARROW,
            f"It cost {counts.tokens:,} tokens, and none of the {found.judged:,} captured sessions "
            f"that had it and read or edited files touched a path that it {verb}.",
        )
    # An echo's rule has its own advice, and former words have no rule to enforce.
    own = (offence for offence in found.offences if offence.rule and not offence.is_echo)
    broken = Counter(offence.rule for offence in own if offence.column == "broken")
    if broken.total() >= _OFTEN and not (entry.forbid and entry.enforce == Enforcement.BLOCK):
        reason = f"It was broken {count(broken.total(), 'time')}, and nothing blocks that."
        yield Advice(Remedy.ENFORCE, reason, broken.most_common(1)[0][0])
    if counts.said_again:
        yield Advice(Remedy.REWORD, f"A person said it again {count(counts.said_again, 'time')}.")
