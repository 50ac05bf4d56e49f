"""The keys that the Inbox suggests for each kind of row, most useful first."""

from memtui.store.entries.entry import Entry
from memtui.store.team.receiving.offer import Offer
from memtui.tui import keys
from memtui.tui.keys import EVERYWHERE, INBOX, Key
from memtui.tui.tabs.inbox_rows import Group, InboxRow, TeamGroup
from memtui.tui.views.rows import hint, steps
from memtui.tui.widgets.row_list import RowList

NOTHING_WAITS = hint(
    "Nothing is waiting. After ", "memtui install", ", agents' proposals arrive here."
)
WAYS_IN = steps(
    ("D", "finds what was said in agents' sessions"),
    ("I", "imports a file or folder"),
    ("F", "fetches what your teammates have shared"),
)
_LONGEST_TO_CUT = 20_000
"""Looking for the cuts in a longer text would hold up the cursor."""


def on_row(rows: RowList[InboxRow], *, is_focused: bool) -> list[Key]:
    row = rows.current
    if row is None:
        return [*keys.pick(EVERYWHERE, "distill", "import", "commit"), *keys.pick(INBOX, "fetch")]
    if isinstance(row, Group | TeamGroup) and row.is_folded:
        return [keys.entering("unfold")] * is_focused + keys.pick(INBOX, "fetch")
    onward = ["skip"] * (rows.cursor < len(rows.rows) - 1)
    if isinstance(row, Offer | TeamGroup):
        own = ("approve", "reject", "fetch", *onward * isinstance(row, Offer))
        return keys.pick(INBOX, *own, approve="use now", reject="dismiss")
    if rows.marks:
        own = ("approve", "reject", "merge", "set_keys", "rescope", "back")
        return keys.pick(INBOX, *own, back="unmark")
    if isinstance(row, Entry):
        return keys.pick(INBOX, *_on_proposal(row, onward))
    own = ("approve", "reject", "rescope", "set_keys", "fetch")
    return keys.pick(INBOX, *own, approve="approve all", reject="reject all")


def _on_proposal(proposal: Entry, onward: list[str]) -> list[str]:
    if proposal.problem:
        return ["edit_file", "reject", *onward]
    return [
        *("approve", "reject", *["for_team"] * proposal.is_mine, "edit", "rescope", "evidence"),
        *("share", "supersede", *["cut"] * (len(proposal.body) < _LONGEST_TO_CUT), *onward),
        *("approve_group", "set_keys", *["for_me"] * (not proposal.is_mine), "fetch"),
    ]
