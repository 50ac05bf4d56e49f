"""The action that captures agents' sessions, and distils them into proposals."""

from collections.abc import Callable
from functools import partial

from memtui.agents.distilling import agent_cli, distill, requests
from memtui.agents.distilling.requests import Requests
from memtui.agents.transcripts import capturing, published, sources
from memtui.store.storage import sessions
from memtui.store.storage.outcome import Outcome
from memtui.store.text.plain import count
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.distill import DistillChoice, DistillDialog

_MORE = "Shows how much it would take to send as many as twenty calls can hold, and asks again."
_PLAIN = (
    "Files a sentence that states a standing instruction in so many words, and a failure that "
    "three sessions met and cured in one way. Other likely moments are marked in the Log."
)


class Learning:
    def __init__(self, performer: Performer, then: Callable[[Outcome], object]) -> None:
        """`then` is called once proposals have been filed."""
        self._performer, self._then = performer, then
        self._store = performer.workspace.memory.store

    def begin(self, ref: str = "") -> None:
        """Capture this machine's sessions, or those published on `ref`, and ask how to go on."""
        self._performer.wait_for("Reading agents' sessions", partial(self._ways, ref), self._offer)

    def _widen(self) -> None:
        ways = partial(self._ways, "", requests.ALL_BYTES)
        self._performer.wait_for("Reading agents' sessions", ways, self._offer)

    def _ways(self, ref: str, most_bytes: int = requests.MOST_BYTES) -> list[DistillChoice]:
        store, repository = self._store, self._store.repository
        if ref:
            with published.opened(repository, ref) as in_ref:
                capturing.capture(repository, in_ref.transcripts, progress=store.progress)
            if in_ref.absent:
                lacking = count(in_ref.absent, "file")
                self._performer.workspace.tell(f"Left out {lacking} that this clone lacks.")
        else:
            found = sources.discover(repository, sessions.oldest_kept())
            capturing.capture(repository, found, progress=store.progress)
        ways = []
        if (hosts := agent_cli.installed()) and (
            asked := requests.to_send(store, most_bytes)
        ).calls:
            used = [note.host for note in sessions.notes(repository)]
            ways += [
                self._asking(host, asked) for host in sorted(hosts, key=lambda h: -used.count(h))
            ]
            if asked.left and most_bytes < requests.ALL_BYTES:
                effect = f"{asked.left:,} more are unread"
                ways.append(DistillChoice("More at once", effect, _MORE, self._widen))
        ways.append(
            DistillChoice("Without a model", "sends nothing, finds less", _PLAIN, self._plainly)
        )
        others = [self._reading(name) for name in published.refs(repository) if not ref]
        return ways + others if sessions.notes(repository) else others or ways

    def _offer(self, ways: list[DistillChoice]) -> None:
        if [way.run for way in ways] == [self._plainly]:
            self._plainly()
        else:
            self._performer.open(DistillDialog(ways))

    def _asking(self, host: str, asked: Requests) -> DistillChoice:
        effect = f"sends {count(asked.sessions, 'session')} to its model's provider"
        explanation = f"{asked.describe(host)} Enter sends exactly this:"
        return DistillChoice(
            f"Ask {host}", effect, explanation, partial(self._ask, host, asked), asked.text
        )

    def _reading(self, ref: str) -> DistillChoice:
        explanation = (
            f"{ref} holds sessions that people have published with this repository. They are "
            "read into private notes, and then you choose how to distil them."
        )
        return DistillChoice(f"Read {ref}", "sends nothing", explanation, partial(self.begin, ref))

    def _plainly(self) -> None:
        work = partial(distill.without_a_model, self._store)
        self._performer.perform(work, self._then, title="Distilling")

    def _ask(self, host: str, asked: Requests) -> None:
        work = partial(distill.by_agent, self._store, host, asked, agent_cli.SECONDS)
        self._performer.ask_agent(host, work, self._then)
