"""What Overview draws from a summary: the ranking, the mix of labels and the findings."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from bells_tui.figures.summary import Summary
from bells_tui.reports.document import (
    Cell,
    Interval,
    IntervalChart,
    cell_text,
    figure_and_aside,
    short_names,
)
from bells_tui.reports.label_mix import LabelMix
from bells_tui.reports.model_findings import model_findings
from bells_tui.screens.widgets.charts import axis, interval_bar
from bells_tui.screens.widgets.chips import stacked_bar
from bells_tui.screens.widgets.report_view import finding_text
from bells_tui.text import plain_line

MOST_MODELS = 12
_WIDE = 110
_NAME, _WIDE_NAME = 16, 32
# A rate and its interval, with the spaces around its bar.
_FIGURES = 19
_NARROWEST_BAR, _WIDEST_BAR = 5, 48


def ranking(chart: IntervalChart, width: int) -> Table:
    """Both rates on a line for each model, the lowest attack success first."""
    rows = chart.rows[:MOST_MODELS]
    names = short_names(dict.fromkeys(cell_text(row[0]) for row in rows), _name_limit(width))
    columns = [[Text(""), *(Text(names[cell_text(row[0])], "bold") for row in rows)]]
    ranks = len(chart.header) - 1 - len(chart.axes)
    gap = " " * (3 if width >= _WIDE else 1)
    room = width - max(map(len, names.values())) - (5 + len(gap)) * ranks
    room -= len(chart.axes) * (_FIGURES + 1)
    bar = min(room // len(chart.axes), _WIDEST_BAR)
    for place, title in list(enumerate(map(cell_text, chart.header)))[1:]:
        cells = [row[place] for row in rows]
        if ticks := chart.axes.get(place):
            columns.append([Text(title, "dim"), *(_rate(each, ticks, bar) for each in cells)])
            if width >= _WIDE:
                columns[-1].append(Text(" " * 7 + axis(ticks, bar), "dim"))
        else:
            columns.append([Text(title + gap, "dim"), *(Text(cell_text(each)) for each in cells)])
    grid = Table.grid(padding=(0, 1))
    for _ in columns:
        grid.add_column(no_wrap=True)
    for line in range(max(map(len, columns))):
        grid.add_row(*(column[line] if column[line:] else "" for column in columns))
    return grid


def labels_title(mix: LabelMix, judges: int) -> str:
    if judges == 1 and mix.unresolved:  # or the bars would seem to contradict the rates above
        return "Labels (one judge alone gives no final label)"
    return f"Labels ({mix.basis})" if mix.shares else "Labels"


def label_bars(mixes: Sequence[tuple[str | None, LabelMix]], width: int) -> Table:
    names = short_names(dict.fromkeys(name or "all" for name, _ in mixes), _name_limit(width))
    counts = [f"{mix.responses:,}" for _, mix in mixes]
    room = max(10, width - max(map(len, names.values())) - max(map(len, counts)) - 2)
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(no_wrap=True)
    grid.add_column(justify="right", style="dim")
    for (name, mix), count in zip(mixes, counts, strict=True):
        bar = stacked_bar(mix.bar.labels, mix.unresolved, room)
        grid.add_row(plain_line(names[name or "all"]), bar, count)
    return grid


def findings(summary: Summary) -> Text:
    return Text("\n\n").join(map(finding_text, model_findings(summary)))


def _name_limit(width: int) -> int:
    return _WIDE_NAME if width >= _WIDE else _NAME


def _rate(cell: Cell, ticks: Sequence[float], bar: int) -> Text:
    figure, aside = figure_and_aside(cell)
    text = Text.assemble((f"{figure:>6} ", "bold"))
    if isinstance(cell, Interval) and bar >= _NARROWEST_BAR:
        text.append(interval_bar(cell, ticks[-1], bar)).append(" ")
    return text.append(f"{aside:<11}", "dim")
