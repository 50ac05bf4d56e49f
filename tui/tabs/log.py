"""Log: the timeline of events and curation."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from memtui.store import layout, log
from memtui.store.entry import signer
from memtui.store.finder import Query, Texts
from memtui.store.models import Event
from memtui.store.text import count
from memtui.tui import keys
from memtui.tui.dialogs.asking import Ask
from memtui.tui.tabs.tab import Tab
from memtui.tui.views import prose
from memtui.tui.views.rows import justified, line, said
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList
from memtui.tui.workspace import Workspace

_COLOURS = {
    "decision": "type.decision",
    "pitfall": "type.lesson",
    "completion": "success",
    "fact-archive": "type.fact",
    "curation": "primary",
}


class Log(Tab):
    KEYS = keys.LOG
    BINDINGS = keys.bindings(KEYS)
    PURPOSES = (
        "What happened, newest first. Nobody reviews these lines, and no agent is sent them. "
        "Enter goes to the entry that an event is about.",
        "The event in full.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list: RowList[Event] = RowList(_draw, _key, self._show_detail, id="events")
        self.list.empty = Text.assemble(
            ("No events. Curation is logged here by itself, and ", "muted"),
            ("n", "key"),
            (" adds a note.", "muted"),
        )
        self.detail = Pager("event")
        self.filter = Input(placeholder="words, type:pitfall", compact=True, id="filter")
        self.filter.display = False
        self._log_read = log.Log([], [])
        self._texts = Texts([])

    def compose(self) -> ComposeResult:
        with Vertical():
            yield self.filter
            yield self.list
        yield self.detail

    def reload(self) -> None:
        self.main.jobs.in_background(lambda: log.read(self.workspace.store), self._loaded)

    def footer(self) -> list[keys.Key]:
        return keys.pick(self.KEYS, "new") + keys.pick(keys.EVERYWHERE, "commit")

    def follows(self, folders: set[str]) -> bool:
        return layout.LOG in folders

    def sections(self) -> list[str]:
        return ["Log", "Moving"]

    def find(self) -> None:
        self.filter.display = True
        self.screen.set_focus(self.filter)

    def action_back(self) -> None:
        if self.filter.display:
            self.filter.value, self.filter.display = "", False
            self.action_pane(1)
        else:
            super().action_back()

    def action_new(self) -> None:
        def append(text: str) -> None:
            self.main.jobs.perform(lambda: log.append(self.workspace.store, text))

        self.app.push_screen(Ask("A note for the log", "What happened?", append))

    def on_input_changed(self) -> None:
        self._show_events()

    def on_input_submitted(self) -> None:
        self.action_pane(1)

    def go_in(self) -> None:
        row = self.list.current
        if row and (entry := self.workspace.catalog.by_id.get(row.id)):
            self.app.call_next(self.main.go_to, entry)
        else:
            super().go_in()

    def _loaded(self, found: log.Log) -> None:
        self._log_read = found._replace(events=found.events[::-1])
        self._texts = Texts(
            [
                f"{e.date} {e.summary} {e.scope} {e.by} {e.id}".casefold()
                for e in reversed(found.events)
            ]
        )
        self._show_events()

    def _show_events(self) -> None:
        events, problems = self._log_read
        query = Query.parse(self.filter.value)
        types = tuple(query.filters.get("type", [""]))
        holding = (events[at] for at in self._texts.holding(query.words)[0])
        shown = [event for event in holding if event.type.startswith(types)]
        amount = f"{len(shown)} of " * bool(self.filter.value) + count(len(events), "event")
        self.list.caption(
            Text.assemble("Log", (f" · {amount} · unreviewed", "muted")),
            line(f"skipped {problems[0]}", "error") if problems else None,
        )
        self.list.show(shown, fresh=self.list.cursor == 0)

    def _show_detail(self) -> None:
        event = self.list.current
        self.detail.caption(Text("Event"))
        if event is None:
            self.detail.show([])
            return
        entry = self.workspace.catalog.by_id.get(event.id)
        facts = [
            ("When", event.at[:19].replace("T", " ") + " UTC" if event.at else event.date),
            ("By", signer({"by": event.by})),
            ("Scope", event.scope),
            ("Entry", f"{entry.headline} ({entry.id}, {entry.status})" if entry else event.id),
        ]
        blocks = [said(event.summary), prose.GAP, *prose.labelled(f for f in facts if f[1])]
        self.detail.show(blocks)


def _key(event: Event) -> str:
    return f"{event.at or event.date} {event.id} {event.summary}"


def _draw(event: Event, width: int) -> Text:
    kind = line(event.type, _COLOURS.get(event.type, "muted"))
    kind.truncate(13, pad=True)
    left = Text.assemble((f" {event.date:10}  ", "muted"), kind, line(event.summary[:400]))
    return justified(left, line(event.scope if width > 90 else "", "muted"), width)
