"""A rule that has been drafted from an entry's words, and is not saved yet."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from memtui.store.entries.entry import DRAFTED_FROM, Entry
from memtui.store.entries.kinds import Enforcement, EntryType, Status
from memtui.store.entries.origin import MINE, STORE
from memtui.store.repo.place import Place
from memtui.store.text import titles
from memtui.store.text.plain import digest, fold

if TYPE_CHECKING:
    from memtui.store.entries.draft import Draft

_UNCHECKED = "The pattern cannot check"
LEFT_OUT = "The pattern leaves out"


def is_exact(rule: Entry) -> bool:
    """Whether a match surely breaks a rule. A drafted one's reason says if it may not."""
    return not (rule.drafted_words and rule.why.startswith(_UNCHECKED))


def _row_in_words(head: str, row: str) -> str:
    """Return a table's cells as a sentence, each after its column's name if that is given."""
    names, cells = (
        [cell.strip() for cell in re.findall(r"(?:\\.|`[^`]*`|[^|])+", text)]
        for text in (head, row)
    )
    if not names:
        return ": ".join(filter(None, cells))
    pairs = zip(chain(names, repeat("")), cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


class DraftedRule(NamedTuple):
    rule: Entry
    """It has no file. Its id depends on what it forbids, where and for whom."""
    source: Entry
    """The entry, section or proposal that has the words."""
    words: str

    @classmethod
    def of(
        cls,
        source: Entry,
        words: str,
        forbid: dict[str, Any],
        place: Place,
        lead_in: str = "",
        unchecked: str = "",
        left_out: Sequence[str] = (),
        whole: str = "",
    ) -> "DraftedRule":
        """Draft a rule that warns.

        `lead_in` is what makes a prohibition of a list's item, or a row's head. `unchecked` is the
        words that narrow it in a way that no pattern can, and `left_out` the names in them that it
        does not forbid. The rule's reason says both. `whole` is the item or paragraph that has the
        words. It becomes the rule's text, and they its title.
        """
        is_row = any(words in fold(row) for row in re.findall(r"(?m)^ *\|.*", source.body))
        sentence, body = (
            _row_in_words(lead_in, own) if is_row else f"{lead_in} {own}".strip()
            for own in (words, whole or words)
        )
        headline = titles.headline(sentence)
        what = repr((sorted(forbid.items()), tuple(place), source.is_mine))
        caveats = (
            f"{_UNCHECKED} “{unchecked}”, so it may match what is allowed." * bool(unchecked),
            f"{LEFT_OUT} {', '.join(f'`{n}`' for n in left_out)}." * bool(left_out),
        )
        rule = Entry(
            "d" + digest(what.encode())[:7],
            file="",
            digest="",
            scope=place.scope,
            match=place.match,
            origin=(MINE if source.is_mine else STORE).name,
            body=body,
            title=headline * (body != sentence),
            headline=headline,
            agents=() if source.in_file else source.agents,
            forbid=forbid,
            why=" ".join(filter(None, caveats)),
            sources=({"resource": DRAFTED_FROM + source.id, "quote": words},),
            status=Status.PROPOSED,
            type=EntryType.RULE,
            enforce=Enforcement.WARN,
        )
        return cls(rule, source, words)

    @property
    def to_save(self) -> "Draft":
        """What to add or propose."""
        from memtui.store.entries.draft import Draft  # A repeated check needs no parser.

        rule, keys = self.rule, ("type", "agents", "forbid", "why", "enforce", "sources")
        fields = {key: getattr(rule, key) for key in keys}
        fields |= {"title": rule.title} if rule.title else {}
        return Draft(rule.body, fields, rule.place, mine=rule.is_mine)
