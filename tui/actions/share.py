"""The share action: shows what would be pushed, pushes it, and copies the link."""

from collections.abc import Sequence
from functools import partial

from memtui.store.curation.readiness import has_private_quotes
from memtui.store.entries.entry import Entry
from memtui.store.errors import HoldsSecret, Refusal, explain
from memtui.store.team.sending.share_plan import Shared, SharePlan
from memtui.store.text.plain import sentence
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import Announcement, Confirm
from memtui.tui.dialogs.share import ShareDialog


class Sharer:
    def __init__(self, performer: Performer, chosen: Sequence[Entry]) -> None:
        self._performer, self._memory, self._chosen = performer, performer.workspace.memory, chosen
        self._options = {"with_quotes": False, "keep_secret": False}

    def begin(self, **options: bool) -> None:
        self._options |= options
        self._performer.wait_for("Fetching the default branch", self._plan, self._review)

    def _plan(self) -> list[SharePlan] | Refusal:
        try:
            return self._memory.plan_share(*self._chosen, remote="", **self._options)
        except Refusal as refusal:
            return refusal

    def _review(self, plans: list[SharePlan] | Refusal) -> None:
        if isinstance(plans, HoldsSecret):
            question = f"{sentence(str(plans))} Share it all the same?"
            self._performer.open(
                Confirm("A secret", question, partial(self.begin, keep_secret=True))
            )
        elif isinstance(plans, Refusal):
            self._performer.open(Announcement("Not shared", sentence(explain(plans))))
        else:
            has_quotes = any(e.is_proposal and has_private_quotes(e) for e in self._chosen)
            switch = partial(self.begin, with_quotes=not self._options["with_quotes"])
            dialog = ShareDialog(plans, partial(self._push, plans), switch if has_quotes else None)
            self._performer.open(dialog)

    def _push(self, plans: list[SharePlan], message: str) -> None:
        def push(plan: SharePlan) -> Shared | Refusal:
            try:
                return self._memory.share(plan, message=message.strip())
            except Refusal as refusal:
                return refusal

        self._performer.wait_for("Pushing", lambda: [*map(push, plans)], self._tell)

    def _tell(self, results: list[Shared | Refusal]) -> None:
        said, links = [], []
        for result in results:
            if isinstance(result, Refusal):
                said.append(sentence(explain(result)))
                continue
            self._performer.show_outcome(result.outcome._replace(notes=[]))
            links.append(result.link)
            what = "link" if "://" in result.link and " " not in result.link else "command"
            opening = (
                f"{result.outcome.summary}.\nThis {what} for its pull request is on the clipboard:"
            )
            # On a line of its own, a command is short enough not to be broken.
            notes = "\n".join(result.outcome.notes).replace(": git ", ":\ngit ")
            said += [f"{opening}\n{result.link}", notes]
        self._performer.open(
            Announcement("Shared" if links else "Not shared", "\n\n".join(said).strip())
        )
        if links:
            self._performer.copy(
                "\n".join(links), "the link" if "://" in links[0] else "the command"
            )
