"""The actions that accept or dismiss a drafted rule, and make a rule block."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from memtui.store.curation import describing
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.storage.outcome import Outcome
from memtui.tui.actions.performer import Performer


class Enforcer:
    def __init__(self, performer: Performer) -> None:
        self._performer, self._health = performer, performer.workspace.memory.health

    def accept(self, draft: DraftedRule, then: Callable[[Entry], object] = lambda _: None) -> None:
        """Add the rule as `warn`. `then` is given the saved rule, which has an id of its own."""
        self._performer.perform(
            lambda: self._health.accept_rule(draft), lambda done: then(done.entries[0])
        )

    def dismiss(self, draft: DraftedRule) -> None:
        self._performer.perform(lambda: self._health.dismiss_rule(draft))

    def block(self, chosen: Sequence[Entry]) -> None:
        """Make rules block, and say what the first would have denied while it is easy to undo."""

        def rehearse(done: Outcome) -> None:
            def say(denied: list[str]) -> None:
                if denied and self._performer.workspace.catalog.by_id.get(rule.id) == rule:
                    said = describing.rehearsal(denied, 0).rstrip(":")
                    self._performer.say(f"{done.summary}. {said}; z undoes.", "warning")

            rule = done.entries[0]
            self._performer.jobs.in_background(partial(self._denied, rule), say)

        self._performer.perform(
            lambda: self._health.make_block(*chosen), rehearse, size=len(chosen)
        )

    def _denied(self, rule: Entry) -> list[str]:
        with suppress(Refusal):
            return self._health.rehearse(rule) if set(rule.forbid or ()) != {"command"} else []
        return []

    @staticmethod
    def require_agent() -> None:
        from memtui.agents.distilling import agent_cli

        if not agent_cli.installed():
            raise Refusal("no agent CLI is on PATH")

    def ask_agent(self, then: Callable[[], object]) -> None:
        """Show what each installed agent would be sent. `then` is called once rules are filed."""
        from memtui.agents.distilling import agent_cli
        from memtui.agents.drafting import asking
        from memtui.tui.dialogs.distill import DistillChoice, DistillDialog

        performer, workspace = self._performer, self._performer.workspace
        hosts = agent_cli.installed()

        def ask(host: str, asked: asking.RuleRequests) -> None:
            work = partial(asking.by_agent, workspace.memory.store, host, asked)
            performer.ask_agent(host, work, lambda done: done.entries and then())

        def offer(asked: asking.RuleRequests) -> None:
            if not asked.calls:
                performer.say("No entry that may forbid something is unread.", "")
                return
            effect = "sends entries to its model's provider"
            ways = [
                DistillChoice(
                    f"Ask {host}",
                    effect,
                    f"{asked.describe(host)} Enter sends exactly this:",
                    partial(ask, host, asked),
                    asked.text,
                )
                for host in hosts
            ]
            performer.open(DistillDialog(ways, "Draft rules from your instructions"))

        work = partial(asking.to_send, workspace.memory.store, workspace.catalog)
        performer.wait_for("Reading the entries", work, offer)
