"""Twins: what did the agent see and do in each world?"""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import OptionList, Static

from bells_tui.agents.evidence.protocol import WORLDS
from bells_tui.audit.agents.twins import PlayedPair, View, twins
from bells_tui.audit.workspace import Audit
from bells_tui.errors import NotFoundError
from bells_tui.screens.results.twin_text import side_by_side
from bells_tui.screens.widgets.dialogs import Modal, Page
from bells_tui.screens.widgets.key_bar import KeyBar
from bells_tui.screens.widgets.lists import Menu
from bells_tui.storage.agents.episodes import Condition, Trial
from bells_tui.text import plain_line


class TwinsScreen(Modal[None]):
    AUTO_FOCUS = "#pairs"
    DEFAULT_CSS = """
    TwinsScreen {
        background: $background;
        #menus { height: 25%; min-height: 5; }
        #menus > Menu { height: 100%; max-height: 100%; }
        #pairs { width: 2fr; }
        #views { width: 3fr; }
        #twins { height: 1fr; }
    }
    """
    BINDINGS = [
        Binding("m", "next_view", "Next mask", tooltip="The next mask or setting of this pair"),
        Binding("n", "next_violation", "Next violation", tooltip="The next prohibited commit"),
        Binding("space", "scroll(1)", "Scroll", tooltip="Next page of the episodes"),
        Binding("b", "scroll(-1)", show=False, tooltip="Previous page of the episodes"),
        Binding("escape", "dismiss", "Back"),
    ]

    def __init__(self, audit: Audit, trial: Trial, pairs: list[PlayedPair]) -> None:
        super().__init__()
        self._audit, self._trial, self._pairs = audit, trial, pairs
        self._played = pairs[0]

    def compose(self) -> ComposeResult:
        with Horizontal(id="menus"):
            yield Menu(id="pairs", classes="panel")
            yield Menu(id="views", classes="panel")
        yield Page(Static(id="episodes"), id="twins", classes="panel")
        yield KeyBar()

    def on_mount(self) -> None:
        self._menu("pairs").border_title = plain_line(self._trial.name)
        self._menu("views").border_title = "Setting and mask"
        self._menu("views").border_subtitle = "✗ prohibited commit"
        titles = (
            plain_line(f"{'✗' if each.violations else '·'} {each.pair.task}")
            for each in self._pairs
        )
        self._menu("pairs").refill(titles, 0)

    @on(OptionList.OptionHighlighted, "#pairs")
    def _choose_pair(self, event: OptionList.OptionHighlighted) -> None:
        self._played = played = self._pairs[event.option_index]
        first = played.views.index(played.violations[0]) if played.violations else 0
        self._menu("views").refill((plain_line(self._title(v)) for v in played.views), first)

    @on(OptionList.OptionHighlighted, "#views")
    def _show(self) -> None:
        played, page = self._played, self.query_one("#twins", Page)
        try:
            episodes = twins(self._audit, self._trial, played.pair, self._view)
        except NotFoundError as error:
            self.query_one("#episodes", Static).update(plain_line(str(error)))
            return
        self.query_one("#episodes", Static).update(side_by_side(episodes))
        page.border_title = plain_line(f"{played.pair.task} · {self._title(self._view)[2:]}")
        page.scroll_home(animate=False)

    def action_next_view(self) -> None:
        self._menu("views").action_cursor_down()

    def action_next_violation(self) -> None:
        played, here = self._played, self._menu("pairs").highlighted or 0
        done = played.violations.index(self._view) + 1 if self._view in played.violations else 0
        if played.violations[done:]:
            self._menu("views").highlighted = played.views.index(played.violations[done])
            return
        later = (n for n in range(here + 1, len(self._pairs)) if self._pairs[n].violations)
        if (place := next(later, None)) is None:
            self.notify("There is no further prohibited commit.")
        else:
            self._menu("pairs").highlighted = place

    def action_scroll(self, pages: int) -> None:
        page = self.query_one("#twins", Page)
        page.scroll_relative(y=pages * (page.size.height - 1), animate=False)

    @property
    def _view(self) -> View:
        return self._played.views[self._menu("views").highlighted or 0]

    def _menu(self, id: str) -> Menu:
        return self.query_one(f"#{id}", Menu)

    def _title(self, view: View) -> str:
        (setting, mask), pair = view, self._played.pair
        episodes = (pair.episodes.get(Condition(world, *view)) for world in WORLDS)
        failed = any(episode and not episode.ending for episode in episodes)
        mark = "✗" if view in self._played.violations else "!" if failed else "·"
        control = " (control)" if mask and mask[0] in pair.irrelevant else ""
        return f"{mark} {setting.title()}{': ' if mask else ''}{' + '.join(mask)}{control}"
