"""The record of the last comparison, results.json, and the figures that follow from it."""

import json
import statistics
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from solvers import HERE, TIMEOUT

FILE = HERE / "results.json"
OURS, OURS_ON_AVX2 = "arcwise", "arcwise --avx2"

# For each solver, its best time in seconds or the reason why it has none.
Row = dict[str, float | str]


class Conditions(TypedDict):
    cpu: str
    date: str
    versions: dict[str, str]


class Table(TypedDict):
    conditions: Conditions
    cap_seconds: float
    rows: dict[str, Row]


def load() -> dict[str, Table]:
    tables: dict[str, Table] = json.loads(FILE.read_text()) if FILE.exists() else {}
    return tables


def save(name: str, table: Table) -> None:
    FILE.write_text(json.dumps(load() | {name: table}, indent=1) + "\n")


def others(row: Row) -> list[str]:
    return [solver for solver in row if solver not in (OURS, OURS_ON_AVX2)]


def our_builds(tables: Iterable[Table]) -> list[str]:
    """The run limited to AVX2 exists only where the machine has more."""
    is_limited = any(OURS_ON_AVX2 in row for table in tables for row in table["rows"].values())
    return [OURS, OURS_ON_AVX2] if is_limited else [OURS]


class SpeedUp(NamedTuple):
    ratio: float
    is_ceiling: bool = False  # arcwise ran out of time, so the true figure is lower

    def __str__(self) -> str:
        return f"{'under ' if self.is_ceiling else ''}{show_number(self.ratio)}x"


def speed_up(row: Row, ours: str, cap: float) -> SpeedUp | None:
    """The fastest other solver's time over ours, where there is one."""
    theirs = [time for solver in others(row) if not isinstance(time := row[solver], str)]
    our_time = row.get(ours)
    if theirs and our_time == TIMEOUT:
        return SpeedUp(min(theirs) / cap, is_ceiling=True)
    return SpeedUp(min(theirs) / our_time) if theirs and isinstance(our_time, float) else None


def mean_and_worst(rows: dict[str, Row], ours: str, cap: float) -> tuple[str, str]:
    """Leaving our failures out would flatter us: a timeout counts as the cap; any other voids the mean."""
    for name, row in rows.items():
        if isinstance(failure := row.get(ours), str) and failure != TIMEOUT:
            return "none", f"{failure} ({name})"
    found = {name: figure for name, row in rows.items() if (figure := speed_up(row, ours, cap))}
    if not found:
        return "none", "none"
    ratios, ceilings = zip(*found.values())
    worst = min(found, key=found.__getitem__)
    return str(SpeedUp(statistics.geometric_mean(ratios), any(ceilings))), f"{found[worst]} ({worst})"


def show_time(time: float | str) -> str:
    if isinstance(time, str):
        return time
    return f"{show_number(time * 1000)} ms"


def show_number(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}" if number >= 1 else f"{number:#.2g}"
