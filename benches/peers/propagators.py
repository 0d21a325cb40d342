#!/usr/bin/env python3
"""Times each constraint in arcwise and in Gecode, with the same variable and value order.

Gecode gets the fastest of its propagation levels and copy distances. The trees are the same where both prune
alike, which the node counts show. Times are the CPU time of the process.
"""

import argparse
import itertools
import shlex
import statistics
import sys
from pathlib import Path

from propagator_workloads import WORKLOADS
from sets import INSTANCES
from solvers import PEER_CAP_SECONDS, RUNNER_PACKAGE, Finished, cargo_binary, command, run

TUNINGS = [f"gecode {level} first {it}" for it, level in itertools.product([1, 8], ["bnd", "val", "dom"])]
ROUND_COUNT = 3


def run_fastest(commands: list[list[str]]) -> tuple[list[str], Finished]:
    """Each run is cut off at the best time so far."""
    best: tuple[list[str], Finished] | None = None
    for words in commands:
        outcome = run(words, best[1].cpu_seconds if best else PEER_CAP_SECONDS)
        if isinstance(outcome, Finished) and (best is None or outcome.cpu_seconds < best[1].cpu_seconds):
            best = words, outcome
    return best or sys.exit(f"no run of {shlex.join(commands[0])} finished")


def compare_workload(name: str, file: Path, runner: list[str]) -> float:
    """Prints a row of the table, and returns the speed-up."""
    file.write_text(WORKLOADS[name]().text())
    tuned, _ = run_fastest([command(tuning, file) for tuning in TUNINGS])
    (_, peer), (_, ours) = (run_fastest([words] * ROUND_COUNT) for words in (tuned, [*runner, str(file)]))
    if ours.answer != peer.answer:
        sys.exit(f"{name}: arcwise counts {ours.answer} solutions, and Gecode {peer.answer}")
    speed_up = peer.cpu_seconds / ours.cpu_seconds
    cells = [f"{it.node_count:,} | {it.cpu_seconds * 1e3:.0f} ms" for it in (peer, ours)]
    print(f"| {name} | `{tuned[2]} {tuned[4]}` | {' | '.join(cells)} | {speed_up:.2f}x |", flush=True)
    return speed_up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(WORKLOADS)}")
    parser.add_argument("--runner", type=shlex.split, help="another build of runner/")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(WORKLOADS):
        parser.error(f"unknown workloads: {', '.join(sorted(unknown))}")
    runner = arguments.runner or [str(cargo_binary(RUNNER_PACKAGE))]
    INSTANCES.mkdir(exist_ok=True)
    print("| constraint | Gecode's tuning | its nodes | its time | arcwise's nodes | its time | speed-up |")
    print("|---|---|--:|--:|--:|--:|--:|")
    names = arguments.names or WORKLOADS
    speed_ups = [compare_workload(name, INSTANCES / f"propagator-{name}.csp", runner) for name in names]
    print(f"\nThe geometric mean is {statistics.geometric_mean(speed_ups):.2f}x.")


if __name__ == "__main__":
    main()
