"""The main screen: wires the tabs, the bars and the watcher together."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, cast

from textual.app import App, ComposeResult
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen

from memtui.store.api.watcher import News, Watcher
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage import user_config
from memtui.store.text.plain import sentence
from memtui.tui import bar_contents, keys
from memtui.tui.actions.actions import Actions
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.dialog import Dialog
from memtui.tui.state.checkup import Checkup
from memtui.tui.state.jobs import Jobs
from memtui.tui.state.workspace import Workspace
from memtui.tui.tabs.browse import Browse
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.widgets.bars import LineBar, key_parts
from memtui.tui.widgets.chrome import Notice
from memtui.tui.widgets.row_list import RowList
from memtui.tui.widgets.status_line import StatusLine

if TYPE_CHECKING:
    from memtui.store.storage.outcome import Outcome
    from memtui.tui.tabs.log import Log

_LOOKING = {key.action for key in (*keys.MOVING, *keys.PANES)} | {"app.quit", "help"}


class MainScreen(Screen[None]):
    class Noticed(Message):
        """Posted when the watcher has queued news of a change."""

    BINDINGS = keys.bindings(keys.EVERYWHERE)
    TABS = bar_contents.TABS

    def __init__(self, app: App[int], workspace: Workspace, at: str = "") -> None:
        super().__init__()
        self._first_at = at
        self.workspace = workspace
        self.jobs = Jobs(self.run_worker, partial(self.say, style="error"))
        self.checkup = Checkup(
            workspace,
            self.jobs,
            later=self.call_later,
            show_findings=self.show_findings,
            show_sessions=self.show_bars,
            show_offers=self._show_offers,
        )
        self._performer = Performer(
            app, workspace, self.jobs, show_outcome=self.show_outcome, say=self.say
        )
        self._actions = Actions(self._performer)
        self.status = StatusLine(lambda: bar_contents.welcome(workspace, self.tab), self._clicked)
        # On the app's queue, so that each has happened before the next key is handled.
        self._frame = Frame(
            self.show_bars,
            partial(app.call_next, self.go_to),
            partial(app.call_next, self.show_moment),
            partial(app.call_next, self.action_tab),
            self.status.just_approved,
        )
        self.tab: Tab = Browse(self._actions, self._frame)
        self._tabs = {"Browse": self.tab}
        self._header = LineBar("header", self._clicked)
        self._footer = LineBar("footer", self._clicked)
        workspace.tell = partial(self.call_later, self._tell)
        self._watcher = Watcher(
            workspace.memory, lambda: self.post_message(self.Noticed()), self._loaded
        )
        self.once_read: Callable[[], object] = lambda: None
        """Called from the watcher's thread when the whole store has been read."""

    def compose(self) -> ComposeResult:
        yield self._header
        yield Container(self.tab, id="tabs")
        yield self.status
        yield self._footer

    def on_mount(self) -> None:
        self.tab.reload()
        self.tab.action_pane(1)
        self.call_after_refresh(self._watcher.begin)

    def on_unmount(self) -> None:
        self.checkup.stop()
        self._watcher.end()

    def prepare_for(self, action: str) -> None:
        """Wait for the first full read if needed.

        A key can be quicker than that read, which any action but looking around needs.
        """
        if action != "share":
            self.status.move_on()
        while not self.workspace.is_complete and action not in _LOOKING:
            self._watcher.begin()
            news = self._watcher.news.get()
            self._take(news)
            if news.problem:
                self._watcher.news.put(News(problem=news.problem))
                raise Refusal(news.problem)

    def require(self, action: str) -> None:
        """Refuse an action that does not apply now. The footer leaves out what this refuses."""
        if self.workspace.at and action in keys.CHANGING:
            raise Refusal("the past is read-only; T returns to the present")
        if action == "import" and not self.workspace.originals:
            raise Refusal("found no AGENTS.md or other instruction file; I imports one by name")
        self.tab.require(action)

    def on_main_screen_noticed(self) -> None:
        for _ in range(self._watcher.news.qsize()):
            news = self._watcher.news.get()
            self._take(news)
            if news.problem:
                self.say(sentence(news.problem), "error")
                if not self.workspace.is_complete:
                    self._watcher.news.put(news)

    def show_outcome(self, done: "Outcome") -> None:
        self.workspace.wrote(done.folders)
        undo = ("z", "undoes", "undo") if done.undoable else None
        is_inbox = self.tab.label == "Inbox"
        approved = [e for e in done.entries if is_inbox and not (e.is_proposal or e.borrowed)]
        self.status.report(Notice(f"{done.summary}.", "success", undo, approved), done.notes)
        for pane in self.tab.panes:
            if isinstance(pane, RowList):
                pane.marks = set()
        # A section that is confirmed or accepted does not change, so it would not seem outdated.
        touched = {entry.file for entry in done.entries}
        self.workspace.drop_findings(lambda found: any(e.file in touched for e in found.entries))
        self.checkup.again()
        self.tab.reload_after_action()
        self.show_bars()

    def show_findings(self) -> None:
        if self.tab.label == "Health":
            self.tab.reload()
        for pane in self.tab.panes:
            pane.refresh()
        self.show_bars()

    async def show_moment(self, session: str, number: int) -> None:
        came_from = self.tab.label
        await self.action_tab("Log")
        cast("Log", self.tab).show_moment(session, number, came_from)

    def say(self, text: str, style: str = "") -> None:
        self.status.say(text, style)
        self.show_bars()
        if style == "error":
            self._say_in_dialog(text)

    def _tell(self, text: str) -> None:
        self.status.add_notes([text])
        self._say_in_dialog(text)

    def _say_in_dialog(self, text: str) -> None:
        """Show the text in the open dialog, if any, since a dialog hides the status line."""
        if self.is_running and isinstance(self.app.screen, Dialog):
            self.app.screen.complain(text)

    def show_bars(self) -> None:
        self._header.show((header := bar_contents.header(self.workspace, self.tab)).parts, header)
        self.status.update()
        own, always = bar_contents.footer(self.workspace, self.tab, self.require)
        self._footer.show(partial(key_parts, own + always, always=len(always)), own + always)

    async def run(self, action: str) -> None:
        """Run an action of the current tab, or else of this screen."""
        is_tabs = action == "go_in" or any(key.action == action for key in self.tab.KEYS)
        await self.app.run_action(action, self.tab if is_tabs else self)

    async def go_to(self, place: Entry | RepoPath) -> None:
        is_proposal = isinstance(place, Entry) and place.is_proposal
        await self.action_tab("Inbox" if is_proposal else "Browse")
        self.tab.go_to(place)

    async def action_tab(self, name: str) -> None:
        if name not in self._tabs:
            # Built on first use, so that the first frame waits for Browse alone.
            module = import_module(f"memtui.tui.tabs.{name.lower()}")
            kind = getattr(module, "ImpactTab" if name == "Impact" else name)
            self._tabs[name] = kind(self._actions, self._frame)
            await self.query_one("#tabs").mount(self._tabs[name])
        if name == "Inbox":  # Git may have fetched meanwhile.
            self.checkup.read_offers()
        self.tab.leave()
        self.tab = self._tabs[name]
        pane = self.tab.pane_number
        for tab in self._tabs.values():
            tab.display = tab is self.tab
        self.tab.reload()
        self.tab.action_pane(pane + 1)
        self.show_bars()

    async def action_turn(self, by: int) -> None:
        current = self.TABS.index(self.tab.label)
        await self.action_tab(self.TABS[(current + by) % len(self.TABS)])

    def action_find(self) -> None:
        self.tab.find()

    def action_undo(self) -> None:
        self._actions.curator.replay(self.tab.point_at, backwards=True)

    def action_redo(self) -> None:
        self._actions.curator.replay(self.tab.point_at, backwards=False)

    def action_import(self) -> None:
        self._actions.adopter.import_found(self._show_filed)

    def action_import_named(self) -> None:
        self._actions.adopter.import_named(self._show_filed)

    def action_split(self) -> None:
        self._actions.adopter.split()

    def action_sync(self) -> None:
        self._actions.adopter.sync()

    def action_distill(self) -> None:
        from memtui.tui.actions.learn import Learning

        Learning(self._performer, self._show_filed).begin()

    def action_source(self, verb: str) -> None:
        from memtui.tui.actions.sources import SourceActions

        getattr(SourceActions(self._performer), verb)()

    def action_travel(self) -> None:
        from memtui.tui.actions import time_travel

        if self.workspace.at:
            self.workspace.come_back()
            self.tab.reload()
            self.say("Back in the present.")
        else:
            time_travel.ask(self._performer, self._show_past)

    def action_commit(self) -> None:
        self._actions.committer.begin()

    def action_help(self) -> None:
        from memtui.tui.dialogs.help import Help

        sections = {name: keys.SECTIONS[name] for name in (*self.tab.sections(), "Everywhere")}
        title = f"Help: {self.tab.label}"
        self.app.push_screen(Help(title, self.tab.PURPOSES[self.tab.pane_number], sections))

    def action_toggle_mouse(self) -> None:
        is_on = not user_config.read()["mouse"]
        user_config.remember("mouse", is_on)
        self.say(f"The mouse will be {'on' if is_on else 'off'} from the next start.")

    def _loaded(self) -> None:
        Actions.preload()
        self.once_read()

    def _show_offers(self) -> None:
        if self.tab.label == "Inbox":
            self.tab.reload()
        self.show_bars()

    def _show_filed(self, done: "Outcome") -> None:
        if done.entries:
            self._frame.show_tab("Inbox")

    def _show_past(self) -> None:
        way_back = ("T", "returns", "travel")
        self.status.report(Notice("Read-only: this is the past.", "warning", way_back))
        self._frame.show_tab("Browse")

    def _take_remote(self, is_there: bool) -> None:
        self.workspace.has_remote = is_there
        self.show_bars()

    def on_descendant_focus(self) -> None:
        self.show_bars()

    def _clicked(self, action: str) -> None:
        self.app.call_later(self.run, action)

    def _take(self, news: News) -> None:
        is_first = not self.workspace.is_complete
        if changed := self.workspace.take(news):
            self.checkup.again()
        if changed or (news.folders and self.tab.follows(news.folders)):
            self.tab.reload()
        if self.workspace.is_complete and (is_first or layout.SESSIONS in (news.folders or ())):
            self.checkup.count_sessions()
        if self.workspace.is_complete and is_first:
            self.jobs.in_background(self.workspace.memory.team.has_remote, self._take_remote)
        if self.workspace.is_complete and is_first and self._first_at:
            from memtui.tui.actions import time_travel

            time_travel.go(self._performer, self._first_at, self._show_past)
        self.show_bars()
