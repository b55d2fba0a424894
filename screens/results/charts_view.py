"""A page of Results that draws sections of the report, and opens the traces behind each figure."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import OptionList, Static

from bells_tui.figures.summary import Summary
from bells_tui.reports.document import (
    Block,
    Findings,
    HeatMap,
    IntervalChart,
    Scatter,
    Table,
    short_names,
)
from bells_tui.reports.section import Blocks
from bells_tui.screens.base import OpenTraces
from bells_tui.screens.results.views import ResultView
from bells_tui.screens.widgets.charts import point_letters, scattered
from bells_tui.screens.widgets.dialogs import Page
from bells_tui.screens.widgets.figure_table import FigureTable, fitted, reveal, step_out
from bells_tui.screens.widgets.lists import Menu
from bells_tui.screens.widgets.report_view import finding_text, render_blocks
from bells_tui.storage.selection import TraceFilter

_WIDE = 120
_LEGEND_NAME, _WIDEST_PLOT = 22, 90

_Piece = Table | Scatter | Findings | list[Block]


class FindingList(Menu):
    DEFAULT_CSS = """
    FindingList {
        height: auto;
        max-height: 1000;
        border: none;
        padding: 0 1;
        margin-bottom: 1;
        background: $background;
        &:focus { border: none; background-tint: transparent; }
    }
    """
    BINDINGS = [Binding("enter", "select", "Traces", tooltip="Open the traces that show this")]

    def show(self, findings: Findings, base: TraceFilter) -> None:
        self._filters = [
            f.traces and replace(f.traces, dataset=base.dataset) for f in findings.items
        ]
        self.refill(part for each in findings.items for part in (finding_text(each), None))

    def action_cursor_down(self) -> None:
        self._move(1)

    def action_cursor_up(self) -> None:
        self._move(-1)

    def _move(self, step: int) -> None:
        place = (self.highlighted or 0) + step
        if place not in range(self.option_count):
            step_out(self, step)
            return
        self.highlighted = place
        if place in self._index_to_line:  # not until it has room
            reveal(self, self._index_to_line[place], self._heights[place])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if wanted := self._filters[event.option_index]:
            self.post_message(OpenTraces(wanted))


class ScatterView(Horizontal):
    DEFAULT_CSS = """
    ScatterView { height: auto; margin-bottom: 1; Static, FigureTable { width: auto; } }
    """

    def compose(self) -> ComposeResult:
        yield Static()
        yield FigureTable()

    def show(self, scatter: Scatter, base: TraceFilter) -> None:
        names = short_names(scatter.points, _LEGEND_NAME)
        room = min(_WIDEST_PLOT, self.screen.size.width - _LEGEND_NAME - 12)
        self.query_one(Static).update(Text("\n").join(scattered(scatter, room)))
        rows = [
            (Text(letter, "bold cyan"), [(Text(names[name]), replace(base, model=name))])
            for name, letter in point_letters(scatter).items()
        ]
        legend = self.query_one(FigureTable)
        legend.fill([Text("Model")], rows)
        legend.border_subtitle = "* several"


class ChartsView(ResultView):
    DEFAULT_CSS = """
    ChartsView {
        Page > Static { padding: 0 1; }
        Page > FigureTable { max-height: 1000; }
    }
    """

    def __init__(self, title: str, *sections: Blocks, empty: str = "") -> None:
        super().__init__(title)
        self._sections, self._empty = sections, empty

    def compose(self) -> ComposeResult:
        yield Page()

    def focus_first(self) -> None:
        page = self.query_one(Page)
        usable = [each for each in page.query("*") if each.focusable]
        page.can_focus = not usable
        [*usable, page][0].focus(scroll_visible=False)

    @work(exclusive=True)
    async def show(self, summary: Summary, base: TraceFilter) -> None:
        self._fill(await self.blocks(self._sections, summary), base)

    # Each waits its turn. To cancel a removal halfway would also end the app's own task.
    @work(group="fill")
    async def _fill(self, blocks: Sequence[Block], base: TraceFilter) -> None:
        width, page = self.screen.size.width, self.query_one(Page)
        pieces = list(_pieces(blocks or [self._empty], width))
        kinds = [_widget(piece) for piece in pieces]
        async with page.batch():
            # Where they fit the widgets stay, and with them the cursor's place.
            if kinds != [type(child) for child in page.children]:
                await asyncio.shield(page.remove_children())  # the app may quit meanwhile
                await page.mount_all(kind() for kind in kinds)
            for widget, piece in zip(page.children, pieces, strict=True):
                _draw(widget, piece, base, width)
        if self.display and not any(each.has_focus for each in page.query("*")):
            self.focus_first()


class QuestionsView(ChartsView):
    def applies(self, summary: Summary) -> bool:
        return bool(summary.questions)


def _pieces(blocks: Sequence[Block], width: int) -> Iterator[_Piece]:
    """Each chart, cut to fit the width, and each run of text between them."""
    for is_chart, run in groupby(blocks, _opens_traces):
        group = list(run)
        if not is_chart:
            yield group
        for block in group:
            if isinstance(block, HeatMap):
                yield from fitted(block, width)
            elif isinstance(block, IntervalChart) and width < _WIDE:
                yield from block.parts()
            elif is_chart and isinstance(block, Table | Scatter | Findings):
                yield block


def _opens_traces(block: Block) -> bool:
    if isinstance(block, Table):
        return any(getattr(cell, "traces", None) for row in block.rows for cell in row)
    return isinstance(block, Scatter | Findings)


def _widget(piece: _Piece) -> type[Widget]:
    if isinstance(piece, Table):
        return FigureTable
    if isinstance(piece, Scatter):
        return ScatterView
    return FindingList if isinstance(piece, Findings) else Static


def _draw(widget: Widget, piece: _Piece, base: TraceFilter, width: int) -> None:
    match widget, piece:
        case FigureTable() as table, IntervalChart([rows, first, *_]) as chart:
            if len(chart.axes) == 1:
                table.show(f"{first} by {str(rows).lower()}", chart.untitled(), base)
            else:
                table.show(f"By {str(rows).lower()}", chart, base)
        case FigureTable() as table, Table(header) as figures:
            table.show(str(header[0]), figures, base)
        case ScatterView() as view, Scatter() as scatter:
            view.show(scatter, base)
        case FindingList() as menu, Findings() as findings:
            menu.show(findings, base)
        case Static() as static, list(text):
            static.update(render_blocks(text, width))
