#!/usr/bin/env python3
"""Turns results.json into the tables of docs/benchmarks.md and the chart docs/speed.svg.

Each table replaces what lies between <!-- NAME --> and <!-- /NAME -->, where NAME is a set,
`summary` or `rivals`.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import chart
import results
import rivals
import sets
from results import OURS, OURS_ON_AVX2, Row, Table, mean_and_worst, show_time, speed_up
from solvers import HERE, TIMEOUT


def markdown(heading: Sequence[str], alignment: str, rows: Iterable[Sequence[str]]) -> str:
    """`alignment` has < or > for each column."""
    rule = ["---:" if side == ">" else "---" for side in alignment]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heading, rule, *rows])


def measured_on(tables: dict[str, Table]) -> str:
    """One sentence for each day and machine, so that figures of different runs never pass for one."""
    runs: dict[tuple[str, str], dict[str, Table]] = defaultdict(dict)
    for name, table in tables.items():
        runs[table["conditions"]["date"], table["conditions"]["cpu"]][name] = table
    sentences = []
    for (date, cpu), run in runs.items():
        versions = sorted(
            {pair for table in run.values() for pair in table["conditions"]["versions"].items()}
        )
        subject = "Measured" if len(runs) == 1 else f"{', '.join(f'`{name}`' for name in run)}: measured"
        sentences.append(f"{subject} on {date} on {cpu}, with {', '.join(map(' '.join, versions))}.")
    return "\n".join(sentences)


def set_table(table: Table) -> str:
    builds = results.our_builds([table])

    def cells(name: str, row: Row) -> list[str]:
        peers = results.others(row)
        peer = [f"`{peers[0]}`", show_time(row[peers[0]])] if peers else ["none finishes", ""]
        ours = [
            [show_time(row.get(solver, "")), str(speed_up(row, solver, table["cap_seconds"]) or "")]
            for solver in builds
        ]
        return [name, *peer, *chain(*ours)]

    heading = ["workload", "fastest peer", "its time", "arcwise", "speed-up"]
    heading += ["on AVX2", "speed-up"] if OURS_ON_AVX2 in builds else []
    return markdown(heading, "<<>" + ">>" * len(builds), (cells(*item) for item in table["rows"].items()))


def summary(tables: dict[str, Table]) -> str:
    builds = results.our_builds(tables.values())

    def cells(name: str, table: Table) -> list[str]:
        figures = (mean_and_worst(table["rows"], solver, table["cap_seconds"]) for solver in builds)
        return [f"`{name}`", str(len(table["rows"])), *(cell for pair in figures for cell in pair)]

    heading = ["set", "workloads", "geometric mean", "worst"]
    heading += ["mean on AVX2", "worst on AVX2"] if OURS_ON_AVX2 in builds else []
    body = markdown(heading, "<>" + "><" * len(builds), (cells(*item) for item in tables.items()))
    return f"{body}\n\n{measured_on(tables)}"


def rivals_table(table: Table) -> str:
    cap = table["cap_seconds"]

    def cell(row: Row, rival: str) -> str:
        if row[rival] == TIMEOUT and isinstance(ours := row[OURS], float):
            return f"{TIMEOUT} (over {results.SpeedUp(cap / ours)})"
        figure = speed_up({OURS: row[OURS], rival: row[rival]}, OURS, cap)
        return show_time(row[rival]) + (f" ({figure})" if figure else "")

    rows = (
        [name, show_time(row[OURS]), *(cell(row, rival) for rival in results.others(row))]
        for name, row in table["rows"].items()
    )
    legend = f"In brackets is the crate's time over arcwise's. A timeout is {cap:g} s."
    body = markdown(["workload", OURS, *rivals.SETTINGS], "<>" + ">" * len(rivals.SETTINGS), rows)
    return f"{body}\n\n{legend}\n{measured_on({'rivals': table})}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, default=HERE.parents[1] / "docs", metavar="DIR")
    docs = parser.parse_args().docs
    recorded = results.load()
    by_set = {name: recorded[name] for name in sets.SETS if name in recorded}
    if not by_set:
        sys.exit(f"{results.FILE} holds no set; run compare.py first")
    parts = {name: set_table(table) for name, table in by_set.items()} | {"summary": summary(by_set)}
    if "rivals" in recorded:
        parts["rivals"] = rivals_table(recorded["rivals"])

    page = docs / "benchmarks.md"
    if not page.is_file():
        sys.exit(f"{page} does not exist")
    text, unplaced = page.read_text(encoding="utf-8"), []
    for name, part in parts.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        text, count = re.subn(
            f"{start}.*?{end}", lambda _: f"{start}\n\n{part}\n\n{end}", text, flags=re.DOTALL
        )
        unplaced += [] if count else [name]
    page.write_text(text, encoding="utf-8")
    chart.draw(by_set, docs / "speed.svg")
    if unplaced:
        sys.exit(f"{page} has no pair of markers for {', '.join(unplaced)}")


if __name__ == "__main__":
    main()
