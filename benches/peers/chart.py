"""Draws each workload's speed-up as a bar, with one panel for each set."""

import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.typing import RcKeyType

from results import OURS, OURS_ON_AVX2, SpeedUp, Table, mean_and_worst, our_builds, speed_up

FASTER, SLOWER, INK, GRID = "#5b9bd5", "#e8924a", "#1f2328", "#d8dee4"
STYLE: dict[RcKeyType, object] = {
    "font.size": 10,
    "text.color": INK,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",  # text stays text, which keeps the file small
    "svg.hashsalt": "arcwise",  # the same results give the same bytes
}


def figures(table: Table, ours: str) -> dict[str, SpeedUp]:
    rows = table["rows"].items()
    return {name: figure for name, row in rows if (figure := speed_up(row, ours, table["cap_seconds"]))}


def panel(axes: Axes, title: str, table: Table, decades: range, height: int) -> None:
    bars = dict(sorted(figures(table, OURS).items(), key=lambda item: item[1], reverse=True))
    on_avx2 = figures(table, OURS_ON_AVX2)
    for y, (name, figure) in enumerate(bars.items()):
        # Bars grow from 1x, the only natural origin on a log scale.
        axes.barh(y, figure.ratio - 1, left=1, height=0.7, color=FASTER if figure.ratio >= 1 else SLOWER)
        tick = on_avx2.get(name, figure).ratio
        if name in on_avx2:
            axes.vlines(tick, y - 0.35, y + 0.35, color=INK, linewidth=1.4)
        axes.text(max(figure.ratio, tick, 1) * 1.15, y, str(figure), va="center", fontsize=9)
    mean, _ = mean_and_worst(table["rows"], OURS, table["cap_seconds"])
    axes.set_title(f"{title}: geometric mean {mean}", loc="left", fontsize=10.5, fontweight="bold")
    axes.set_xscale("log")
    axes.set_xlim(10.0 ** decades[0], 10.0 ** decades[-1] * 2)
    axes.set_xticks(
        [10.0**power for power in decades], [f"{10.0**power:,g}x" for power in decades], fontsize=9
    )
    axes.set_ylim(height - 0.4, -0.6)
    axes.set_yticks(range(len(bars)), list(bars))
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.set_axisbelow(True)
    axes.grid(axis="x", color=GRID)
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set_frame_on(False)


def draw(tables: dict[str, Table], file: Path) -> None:
    ratios = [
        f.ratio
        for table in tables.values()
        for ours in (OURS, OURS_ON_AVX2)
        for f in figures(table, ours).values()
    ]
    decades = range(math.floor(math.log10(min([1, *ratios]))), math.ceil(math.log10(max([10, *ratios]))) + 1)
    # A set and its untuned companion share a row.
    families: dict[str, list[str]] = {}
    for name in tables:
        families.setdefault(name.removesuffix("-more"), []).append(name)
    heights = [max(1, *(len(figures(tables[name], OURS)) for name in family)) for family in families.values()]

    with matplotlib.rc_context(STYLE):
        # An opaque background reads the same on light and dark pages.
        size = (9.5, 0.9 + 0.6 * len(heights) + 0.22 * sum(heights))
        figure = Figure(figsize=size, layout="constrained", facecolor="white")
        grid = figure.add_gridspec(
            len(heights), max(map(len, families.values())), height_ratios=heights, hspace=0.06
        )
        for row, family in enumerate(families.values()):
            for column, name in enumerate(family):
                panel(figure.add_subplot(grid[row, column]), name, tables[name], decades, heights[row])
        figure.suptitle(
            "arcwise's speed-up over the fastest tuned peer, on one thread (log scale)", fontsize=13
        )
        keys = [
            Patch(color=FASTER, label="arcwise is faster"),
            Patch(color=SLOWER, label="the peer is faster"),
            Line2D(
                [],
                [],
                color=INK,
                marker="|",
                markersize=11,
                markeredgewidth=1.4,
                linestyle="",
                label="limited to AVX2",
            ),
        ]
        if OURS_ON_AVX2 not in our_builds(tables.values()):
            keys.pop()
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
        figure.savefig(file, metadata={"Date": None})
