"""Counts subgraphs of grids with arcwise and with Graphillion, and compares their CPU times.

Run it as `graphillion_counts.py PROGRAM [KIND:ROWSxCOLUMNS ...]`, with this package's release build.
Graphillion gets the fastest of several edge orders, and its time leaves out setting up the universe.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

os.environ["OMP_NUM_THREADS"] = "1"

from graphillion import GraphSet

Cell = tuple[int, int]

DEFAULT_CASES = [
    *(f"paths:{shape}" for shape in ["4x4", "6x6", "9x9", "11x11", "12x12", "8x40", "40x8"]),
    *(f"cycles:{shape}" for shape in ["4x4", "6x6", "9x9", "11x11", "7x60"]),
    *(f"trees:{shape}" for shape in ["4x4", "6x6", "8x8", "9x9", "30x7"]),
    *(f"spanning:{shape}" for shape in ["4x4", "6x6", "8x8", "10x10", "7x30"]),
    *(f"regions:{shape}" for shape in ["4x4", "6x6", "8x8", "6x30"]),
]
# A run shorter than this is repeated, and the fastest counts.
MIN_SECONDS = 0.2

# Each gives the sort key of an edge from its two cells, in a grid whose rows are the short side.
EDGE_ORDERS: list[Callable[[Cell, Cell], tuple[int, ...]]] = [
    lambda first, second: (*first, *second),
    lambda first, second: (sum(first), *first, *second),
]


def time_graphillion(kind: str, row_count: int, column_count: int, order: int) -> tuple[int, float]:
    height, width = max(row_count, column_count), min(row_count, column_count)
    cells = [(row, column) for row in range(height) for column in range(width)]
    nodes = {cell: index + 1 for index, cell in enumerate(cells)}
    pairs = [((r, c), other) for r, c in cells for other in [(r, c + 1), (r + 1, c)] if other in nodes]
    pairs.sort(key=lambda pair: EDGE_ORDERS[order](*pair))
    GraphSet.set_universe([(nodes[first], nodes[second]) for first, second in pairs], traversal="as-is")
    builders: dict[str, Callable[[], GraphSet]] = {
        "paths": lambda: GraphSet.paths(1, len(nodes)),
        "cycles": GraphSet.cycles,
        "trees": lambda: GraphSet.trees(is_spanning=True),
        "spanning": lambda: GraphSet.connected_components(list(nodes.values())),
        "regions": GraphSet.induced_graphs,
    }
    start = time.process_time()
    count = builders[kind]().len()
    # Graphillion's induced subgraphs have an edge, which leaves out single cells and the empty region.
    return count + (len(nodes) + 1 if kind == "regions" else 0), time.process_time() - start


def run_fastest(command: list[str]) -> tuple[int, float]:
    """Runs a command that prints a count and its seconds. A new process has no cached results."""
    runs: list[tuple[int, float]] = []
    while len(runs) < 3 and sum(seconds for _, seconds in runs) < MIN_SECONDS:
        count, seconds = subprocess.check_output(command, text=True).split()
        runs.append((int(count), float(seconds)))
    return min(runs)


def compare(program: str, cases: list[str]) -> None:
    ratios = []
    for case in cases:
        kind, shape = case.split(":")
        arguments = [kind, *shape.split("x")]
        count, seconds = run_fastest([program, "subgraphs", *arguments])
        command = [sys.executable, __file__, "--rival", *arguments]
        rivals = [run_fastest([*command, str(order)]) for order in range(len(EDGE_ORDERS))]
        if any(rival_count != count for rival_count, _ in rivals):
            sys.exit(f"{case}: arcwise counts {count}, but Graphillion has {rivals}")
        ratios.append(min(rivals)[1] / seconds)
        rival_times = " or ".join(f"{rival[1]:.4f} s" for rival in rivals)
        print(f"{case:16} arcwise {seconds:.4f} s, Graphillion {rival_times}: {ratios[-1]:.1f}x", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}x, minimum {min(ratios):.1f}x")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--rival", kind, row_count, column_count, order]:
            print(*time_graphillion(kind, int(row_count), int(column_count), int(order)))
        case [program, *cases]:
            compare(program, cases or DEFAULT_CASES)
        case _:
            sys.exit(__doc__)
