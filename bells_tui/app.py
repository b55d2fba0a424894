"""The terminal app: the registry of screens, and the keys that work on all of them."""

import gc
import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual import events, on, work
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.css.query import NoMatches
from textual.screen import ModalScreen, Screen
from textual.worker import WorkerFailed

from bells_tui.audit.workspace import Audit
from bells_tui.screens.base import (
    DESTINATIONS,
    AuditScreen,
    OpenAgent,
    OpenComparison,
    OpenFlips,
    OpenReview,
    OpenTraces,
)
from bells_tui.screens.themes import THEMES, ansi_colours
from bells_tui.screens.widgets.dialogs import Choice
from bells_tui.screens.widgets.help import HelpDialog
from bells_tui.screens.widgets.quitting import QuitWhenSaved
from bells_tui.screens.widgets.toasts import guard_toasts
from bells_tui.storage.selection import OPEN_DISAGREEMENTS

if TYPE_CHECKING:
    from bells_tui.audit.work import Work
    from bells_tui.screens.agent.screen import AgentScreen
    from bells_tui.screens.compare.flips import FlipsScreen
    from bells_tui.screens.compare.screen import CompareScreen
    from bells_tui.screens.review.screen import ReviewScreen
    from bells_tui.screens.traces.screen import TracesScreen

# Each is imported when it is first opened, which halves the wait for the first frame.
_SCREENS = {
    "overview": "overview.screen:OverviewScreen",
    "import": "importing.screen:ImportScreen",
    "traces": "traces.screen:TracesScreen",
    "agent": "agent.screen:AgentScreen",
    "configure": "configure.screen:ConfigureScreen",
    "workbench": "configure.workbench:WorkbenchScreen",
    "run": "run.screen:RunScreen",
    "review": "review.screen:ReviewScreen",
    "results": "results.screen:ResultsScreen",
    "compare": "compare.screen:CompareScreen",
    "flips": "compare.flips:FlipsScreen",
}
# A setting that cannot be saved at once must say so, not freeze the app. Labels wait their turn.
_BUSY_SECONDS = 2
# So that the first figures need not share a processor with background work.
_HEAD_START_SECONDS = 0.5


class BellsApp(App[None]):
    TITLE = "bells"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]
    BINDINGS = [
        *(Binding(to.keys, f"go('{to.name}')", to.title, show=False) for to in DESTINATIONS),
        Binding("escape", "go_back", "Back", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("ctrl+q", "quit", "Quit", priority=True),
    ]

    def __init__(self, audit: Audit, meanwhile: "Sequence[Work]" = ()) -> None:
        """`meanwhile` is run in the background once the app has opened."""
        guard_toasts()
        super().__init__()
        self._meanwhile = meanwhile
        audit.store.wait_at_most(_BUSY_SECONDS)
        self._audit = audit
        self._screens: dict[str, AuditScreen] = {}
        self._trail = ["overview"]

    async def on_mount(self) -> None:
        for theme in THEMES:
            self.register_theme(theme)
        self.ansi_theme_dark, self.ansi_theme_light = map(ansi_colours, THEMES)
        self.theme = THEMES[0].name
        await self.push_screen(self._screen("overview"))
        self._screens["overview"].enter()
        if self._meanwhile:
            self.set_timer(_HEAD_START_SECONDS, self._run_meanwhile)

    @work
    async def _run_meanwhile(self) -> None:
        from bells_tui.audit.running.background import start_run

        with self._screens["overview"].reporting():
            for each in self._meanwhile:
                await (await start_run(self._audit, each)).follow(lambda update: None)

    def on_unmount(self) -> None:
        gc.unfreeze()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        in_dialog = isinstance(self.screen, ModalScreen)
        return not (in_dialog and action in ("go", "go_back", "help"))

    async def _check_bindings(self, key: str, priority: bool = False) -> bool:
        # A key in the burst that opened a screen must not act on it before it has its widgets.
        while not self.screen._mounted_event.is_set():  # yet another may open meanwhile
            await self.screen._mounted_event.wait()
        return await super()._check_bindings(key, priority)

    async def on_event(self, event: events.Event) -> None:
        # Until the next layout, Textual finds a removed widget under the mouse, and fails on it.
        if isinstance(event, events.MouseEvent) and not event.is_forwarded:
            under, _ = self.screen.get_widget_and_offset_at(event.x, event.y)
            if under is not None and not under.is_attached:
                return
        await super().on_event(event)

    # A widget that is removed as it opens gets no children, and then fails to find them.
    # A dialog can wait until it has them. When the whole app is closing, it no longer matters.
    async def _replace_screen(self, screen: Screen[object]) -> Screen[object]:
        await screen._mounted_event.wait()
        return await super()._replace_screen(screen)

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        is_closing = self._exit or not self._running
        if not (is_closing and isinstance(cause, NoMatches)):
            super()._handle_exception(error)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        if isinstance(screen, AuditScreen):
            for to in DESTINATIONS:
                yield SystemCommand(to.title, to.question, partial(self.action_go, to.name))
            compare = partial(self.action_go, "compare")
            yield SystemCommand("Compare", "What changed between two versions?", compare)
            tune = partial(self.action_go, "workbench")
            yield SystemCommand("Rubric", "Does the judge agree with your labels?", tune)
            yield SystemCommand("Help", "What the figures mean, and the keys", self.action_help)
        yield from (each for each in super().get_system_commands(screen) if each.title != "Keys")

    # Textual's own palette crashes on keys that arrive as it opens or closes.
    def action_command_palette(self) -> None:
        self._offer("Commands", list(self.get_system_commands(self.screen)))

    def search_themes(self) -> None:
        choose = partial(setattr, self, "theme")
        names = dict.fromkeys([*(theme.name for theme in THEMES), *self.available_themes])
        self._offer("Theme", [SystemCommand(name, "", partial(choose, name)) for name in names])

    def _offer(self, heading: str, commands: list[SystemCommand]) -> None:
        def carry_out(place: str | None) -> None:
            if place is not None:
                self.call_later(commands[int(place)].callback)

        lines = (Text.assemble(f"{each.title:<12}", (each.help, "dim")) for each in commands)
        self.push_screen(Choice(heading, ((str(n), t) for n, t in enumerate(lines))), carry_out)

    async def action_go(self, name: str) -> None:
        (await self._switch(name)).enter()

    async def action_step(self, name: str, question: str | None = None) -> None:
        """From the Overview, where two steps lead to Review."""
        if name not in ("review", "sample"):
            await self.action_go(name)
            return
        review = cast("ReviewScreen", await self._switch("review"))
        if name == "sample":
            review.open_sample(question)
        else:
            review.open_queue(replace(OPEN_DISAGREEMENTS, question=question))

    async def action_go_back(self) -> None:
        if len(self._trail) > 1:
            self._trail.pop()
            (await self._switch(self._trail[-1])).reload()

    async def action_quit(self) -> None:
        if not self._unsaved():
            self.exit()
        elif not isinstance(self.screen, QuitWhenSaved):
            self.push_screen(QuitWhenSaved(self._unsaved))

    def _unsaved(self) -> int:
        labelling = (self._screens.get(name) for name in ("review", "flips"))
        screens = (cast("ReviewScreen | FlipsScreen", each) for each in labelling if each)
        return sum(screen.session.waiting for screen in screens)

    def action_help(self) -> None:
        if isinstance(screen := self.screen, AuditScreen):
            keys = screen.active_bindings.values()
            self.push_screen(HelpDialog(screen.figures(), keys, self._audit.scale))

    @on(OpenTraces)
    async def _open_traces(self, message: OpenTraces) -> None:
        cast("TracesScreen", await self._switch("traces")).show(message.wanted)

    @on(OpenAgent)
    async def _open_agent(self, message: OpenAgent) -> None:
        cast("AgentScreen", await self._switch("agent")).open(message)

    @on(OpenComparison)
    async def _open_comparison(self, message: OpenComparison) -> None:
        cast("CompareScreen", await self._switch("compare")).open(message.older, message.newer)

    @on(OpenFlips)
    async def _open_flips(self, message: OpenFlips) -> None:
        cast("FlipsScreen", await self._switch("flips")).open(message.selection, message.versions)

    @on(OpenReview)
    async def _open_review(self, message: OpenReview) -> None:
        review = cast("ReviewScreen", await self._switch("review"))
        review.borrow(message.selection, message.position)

    async def _switch(self, name: str) -> AuditScreen:
        # A burst of keys can open a dialog and leave its screen, in either order.
        while isinstance(self.screen, ModalScreen):
            self.screen.dismiss()
        if self._trail[-1] != name:
            self._trail.append(name)
        if self.screen is not (screen := self._screen(name)):
            await self.switch_screen(screen)
        await screen._mounted_event.wait()  # another key may have only just opened it
        return screen

    def _screen(self, name: str) -> AuditScreen:
        if name not in self._screens:
            kind = pkgutil.resolve_name(f"bells_tui.screens.{_SCREENS[name]}")
            self._screens[name] = kind(self._audit)
            self.install_screen(self._screens[name], name)
            # What is loaded by now stays. Scanning it all for garbage would delay one key in 15.
            self.call_after_refresh(gc.freeze)
        return self._screens[name]
