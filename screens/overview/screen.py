"""Overview: where does this audit stand, and what is the next step?"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.widgets import OptionList, Static
from textual.worker import Worker

from bells_tui.audit.workspace import Audit
from bells_tui.errors import BellsError
from bells_tui.figures.summary import Summary
from bells_tui.reports import measures
from bells_tui.reports.findings import caveats
from bells_tui.reports.label_mix import label_mixes
from bells_tui.reports.sections.models import ranking_chart
from bells_tui.scale import Label
from bells_tui.screens.base import AuditScreen, OpenComparison
from bells_tui.screens.overview import panels
from bells_tui.screens.summaries import LOADING, current_summary
from bells_tui.screens.widgets.charts import progress_bar
from bells_tui.screens.widgets.chips import chip
from bells_tui.screens.widgets.dialogs import Page
from bells_tui.screens.widgets.lists import Menu
from bells_tui.screens.widgets.report_view import bullets
from bells_tui.screens.widgets.tiles import HEADLINES, Headlines
from bells_tui.text import plain_line

if TYPE_CHECKING:
    from bells_tui.audit.checklist import Step

_LOOK_SECONDS = 1
# While another program keeps writing to a large audit, the figures take a fifth of the time.
_REST_PER_SECOND = 4
# A panel's border and padding, and the page's scrollbar.
_FRAME = 5
_PROGRESS_CELLS = 12
_FAILED = "The figures could not be worked out. Press o to try again."
_WELCOME = (
    "This audit is empty.\n\nPress Enter to import a file of prompts and responses.\n"
    "To look around first, quit with Ctrl+Q and run: bells demo"
)


class OverviewScreen(AuditScreen):
    NAME = "overview"
    DEFAULT_CSS = """
    OverviewScreen {
        #steps { height: auto; min-height: 8; max-height: 12; }
        #page { height: 1fr; }
        #ranking, #behaviour, #findings { height: auto; }
        #notes { padding: 0 2; }
        .-absent { display: none; }
    }
    """
    FIGURES = (*HEADLINES, "Rank", "Regression", "Unresolved", "Disagreement", "Sample")
    _summary: Summary | None = None
    _todo: "Sequence[Step]" = ()
    _updating: Worker[None] | None = None
    _revision: object = None
    _rest_until = 0.0

    def body(self) -> ComposeResult:
        menu = Menu(id="steps", classes="panel")
        menu.border_title = "This audit"
        yield menu
        with Page(id="page"):
            yield Headlines(classes="-absent")
            yield Static(id="ranking", classes="panel -absent")
            behaviour = Static(id="behaviour", classes="panel -absent")
            behaviour.border_subtitle = Text.assemble(
                "refuses ", *map(chip, Label), " complies   ··· unresolved"
            )
            yield behaviour
            findings = Static(id="findings", classes="panel -absent")
            findings.border_title = "Findings"
            yield findings
            yield Static(id="notes", classes="muted")

    def on_mount(self) -> None:
        self.set_interval(_LOOK_SECONDS, self._notice_changes)

    def reload(self) -> None:
        self._updating = self._update(keep_place=False)

    def on_resize(self) -> None:
        if self._summary is not None:
            self._show(self._summary)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        step = self._todo[event.option_index]
        if step.versions:
            self.post_message(OpenComparison(*step.versions))
        else:
            self.app.call_later(self.app.run_action, f"step({step.name!r}, {step.question!r})")

    def _notice_changes(self) -> None:
        is_idle = self._updating is not None and self._updating.is_finished
        if is_idle and self.app.screen_stack[-1:] == [self] and time.monotonic() > self._rest_until:
            with suppress(BellsError):
                if self.audit.store.revision() != self._revision:
                    self._updating = self._update(keep_place=True)

    @work(exclusive=True)
    async def _update(self, keep_place: bool) -> None:
        menu, started = self.query_one(Menu), time.monotonic()
        has_figures = bool(self._summary and self._summary.traces)
        with self.reporting(), self.waiting(LOADING, keep=has_figures):
            self._revision = self.audit.store.revision()
            summary, steps = await asyncio.gather(current_summary(self), self.fetch(_checklist))
            self._list(steps(summary), keep_place)
            self._summary = summary
            self._show(summary)
            menu.border_subtitle = "▶ is next · Enter goes to the step"
            self._rest_until = time.monotonic() + _REST_PER_SECOND * (time.monotonic() - started)
            return
        menu.border_subtitle = "out of date" if self._summary else ""
        self.query_one("#notes", Static).update(_FAILED)

    def _list(self, todo: "Sequence[Step]", keep_place: bool) -> None:
        menu = self.query_one(Menu)
        following = next(place for place, step in enumerate(todo) if step.is_next)
        # A cursor that the auditor has moved stays where it is.
        on_next = menu.highlighted is None or self._todo[menu.highlighted].is_next
        if todo != self._todo:
            self._todo = todo
            menu.refill(map(_line, todo))
        if on_next or not keep_place:
            menu.highlighted = following

    def _show(self, summary: Summary) -> None:
        width, chart = self.size.width - _FRAME, ranking_chart(summary)
        is_ranked = chart is not None and len(summary.models) > 1
        headlines = self.query_one(Headlines)
        headlines.set_class(not summary.traces, "-absent").show(summary)
        self._panel("findings", chart is not None).update(panels.findings(summary))
        ranking = self._panel("ranking", is_ranked)
        if chart and is_ranked:
            rows = [row for row in chart.rows if row[0] in summary.models]
            ranking.set_class(not rows, "-absent")
            if rows:
                ranking.update(panels.ranking(replace(chart, rows=rows), width))
            ranked = (each for _, claims in measures.measured(summary) for each in claims.ranking)
            bases = ", ".join(dict.fromkeys(measures.BASES[each.basis] for each in ranked))
            ranking.border_title = f"Ranking ({bases})"
            is_cut = len(summary.models) > panels.MOST_MODELS
            ranking.border_subtitle = "e lists more · " * is_cut + "lower is better · 95% intervals"
        *models, everything = label_mixes(summary).items()
        behaviour = self._panel("behaviour", bool(summary.traces))
        behaviour.border_title = panels.labels_title(everything[1], len(summary.pair))
        behaviour.update(panels.label_bars([everything, *models[: panels.MOST_MODELS]], width))
        notes = bullets(caveats(summary)) if summary.traces else _WELCOME
        self.query_one("#notes", Static).set_class(not summary.traces, "notice").update(notes)

    def _panel(self, id: str, is_shown: bool) -> Static:
        return self.query_one(f"#{id}", Static).set_class(not is_shown, "-absent")


def _checklist(audit: Audit) -> "Callable[[Summary], list[Step]]":
    """Off the app's loop, so that the first frame does not wait for every grader's module."""
    from bells_tui.audit.checklist import backlog, steps

    return partial(steps, due=backlog(audit))


def _line(step: "Step") -> Text:
    mark = ("✓ ", "green") if step.done else ("▶ ", "bold") if step.is_next else ("· ", "dim")
    if step.versions and not step.is_next:
        mark = ("! ", "bold red")
    title = (f"{'Question' if step.question else step.name.title():<11}", "bold")
    line = Text.assemble(mark, title)
    if step.progress is not None:
        line.append(progress_bar(step.progress, _PROGRESS_CELLS)).append(" ")
    return line.append(plain_line(step.state))
