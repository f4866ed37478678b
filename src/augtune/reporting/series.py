"""Charts with one marker for each of several series: training sizes, or data sets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from augtune.core.gain import Gain
from augtune.reporting.charts import Chart
from augtune.reporting.forest import signed_tick
from augtune.reporting.style import INK, WASH, WIDTH, safe_labels, style

# Blue and orange mean gain and loss elsewhere, so the first series keep clear of them.
_COLOURS = ("#1b7f6b", "#7b3fa0", "#a87900", "#c2407e", INK, "#3d8fd1", "#8a5a3c")
_MARKERS = ("o", "s", "D", "P", "X", "*")
_COLUMNS = 3
_TITLE_LETTERS = 21
_LEAST_REACH = 2.0


@dataclass(frozen=True)
class Trace:
    """One series in one panel. Both parts map a position on the x axis to a gain."""

    measured: Mapping[float, Gain]
    fitted: Mapping[float, Gain] | None = None


def panels_chart(
    name: str,
    panels: Mapping[str, Mapping[str, Trace]],
    series: Sequence[str],
    *,
    axis: str,
    description: str,
) -> Chart:
    """Markers are measured. A trace with a fit gets its line and band, any other error bars."""
    columns = min(_COLUMNS, len(panels))
    rows = math.ceil(len(panels) / columns)
    fitted = any(trace.fitted for traces in panels.values() for trace in traces.values())
    with style():
        figure = Figure(
            (WIDTH * (columns + 1) / (_COLUMNS + 1), 1.85 * rows + 0.6), layout="constrained"
        )
        grid = figure.subplots(rows, columns, squeeze=False, sharey=not fitted).flatten()
        titles = safe_labels(list(panels), _TITLE_LETTERS)
        for axes, title, traces in zip(grid, titles, panels.values(), strict=False):
            axes.set_title(title, loc="left", fontsize="medium", weight="bold")
            axes.axhline(0, color=INK, linewidth=0.8, zorder=1)
            axes.grid(axis="y")
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_formatter(FuncFormatter(signed_tick))
            axes.update_datalim([(0, -_LEAST_REACH), (0, _LEAST_REACH)], updatex=False)
            for place, (label, trace) in enumerate(traces.items()):
                _draw(axes, trace, _look(series.index(label)), place - (len(traces) - 1) / 2)
            if not fitted:
                ticks = sorted({x for trace in traces.values() for x in trace.measured})
                axes.set_xscale("log")
                axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
                axes.minorticks_off()
                axes.margins(x=0.15)
        for unused in grid[len(panels) :]:
            unused.remove()
        figure.supxlabel(axis, fontsize="medium")
        figure.supylabel("Gain (points)", fontsize="medium")
        _legend(figure, series, {label for traces in panels.values() for label in traces})
        return Chart.of(figure, name, description)


def markers_chart(
    name: str, rows: Mapping[str, Mapping[str, Gain]], series: Sequence[str], *, axis: str
) -> Chart:
    """For each row, every series' gain with its interval."""
    present = [label for label in series if any(label in row for row in rows.values())]
    with style():
        height = len(rows) * (0.16 + 0.11 * len(present)) + 0.9 + 0.2 * len(present) / _COLUMNS
        figure = Figure((WIDTH, height), layout="constrained")
        axes = figure.subplots()
        for position, row in enumerate(rows.values()):
            if position % 2 == 0:
                axes.axhspan(position - 0.5, position + 0.5, color=WASH, linewidth=0, zorder=0)
            for label, gain in row.items():
                look = _look(series.index(label))
                y = position - 0.5 + (present.index(label) + 1) / (len(present) + 1)
                axes.plot([gain.low, gain.high], [y, y], color=look["color"], linewidth=1.1)
                axes.plot(gain.gain, y, **look)
        axes.set_yticks(range(len(rows)), safe_labels(list(rows)))
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=axis)
        axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
        axes.grid(axis="x")
        axes.xaxis.set_major_formatter(FuncFormatter(signed_tick))
        _legend(figure, series, set(present))
        return Chart.of(figure, name, f"{axis}, with 95% intervals")


def _look(index: int) -> dict[str, Any]:
    colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4.5, "linestyle": "none"}


def _draw(axes: Axes, trace: Trace, look: dict[str, Any], nudge: float) -> None:
    gains, colour = trace.measured.values(), look["color"]
    if trace.fitted:
        x, points = list(trace.fitted), trace.fitted.values()
        lows, highs = [p.low for p in points], [p.high for p in points]
        axes.fill_between(x, lows, highs, color=colour, alpha=0.14, linewidth=0)
        axes.plot(x, [p.gain for p in points], color=colour, linewidth=1.2)
        x, look = list(trace.measured), look | {"markersize": 3.5}
    else:
        x = [position * 1.04**nudge for position in trace.measured]
        axes.vlines(x, [g.low for g in gains], [g.high for g in gains], colour, linewidth=1.1)
        look = look | {"linestyle": ":", "linewidth": 0.9}
    axes.plot(x, [g.gain for g in gains], **look)


def _legend(figure: Figure, series: Sequence[str], present: set[str]) -> None:
    shown = {label: _look(index) for index, label in enumerate(series) if label in present}
    if len(series) > 1:
        handles = [Line2D([], [], **look) for look in shown.values()]
        # Matplotlib hides a label that starts with an underscore.
        labels = [f" {label}" for label in safe_labels(list(shown))]
        figure.legend(handles, labels, loc="outside upper center", ncols=_COLUMNS, handletextpad=0)
