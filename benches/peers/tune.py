#!/usr/bin/env python3
"""Finds each workload's fastest peer and tuning, and the answer on which the peers agree."""

import argparse
import itertools
import math
import sys
from pathlib import Path

import rivals
import sets
from solvers import PEER_CAP_SECONDS, PYTHON_PEERS, Finished, command, run

# The usual winners come first, so that the cut-off falls early.
LEVELS = ("val", "dom", "bnd")
ORDERS = ("afc", "size", "first")
COPY_DISTANCES = (2, 4, 8)
CAP_SECONDS = 3.0
# A Python peer's own clock leaves out its imports and encoding, but the cut-off cannot.
PYTHON_ALLOWANCE_SECONDS = 0.7


class Sweep:
    """The best run so far on one file. Every later run is cut off when it can no longer win."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.peer = ""
        self.answer: int | None = None
        self.seconds = math.inf

    def attempt(self, peer: str, first_cap: float = CAP_SECONDS) -> None:
        in_python = peer in PYTHON_PEERS
        cap = (first_cap if self.answer is None else self.seconds) + (
            PYTHON_ALLOWANCE_SECONDS if in_python else 0
        )
        outcome = run(command(peer, self.file), cap)
        if not isinstance(outcome, Finished):
            return
        if self.answer not in (None, outcome.answer):
            sys.exit(f"{self.file}: {peer} answered {outcome.answer}, but another peer {self.answer}")
        self.answer = outcome.answer
        seconds = outcome.seconds if in_python else outcome.cpu_seconds
        if seconds < self.seconds:
            self.peer, self.seconds = peer, seconds


def sweep(file: Path, favourite: str) -> Sweep:
    best = Sweep(file)
    # Restarts apply only to a search for one solution.
    endings = ("", " restart") if "count 1" in file.read_text().splitlines() else ("",)
    grid = itertools.product(endings, ORDERS, LEVELS)
    gecodes = [f"gecode {level} {order} 1{ending}" for ending, order, level in grid]
    if favourite:
        best.attempt(favourite, PEER_CAP_SECONDS)
    for peer in [*gecodes, *PYTHON_PEERS]:
        if peer != favourite:
            best.attempt(peer)
    if best.peer.startswith("gecode"):
        words = best.peer.split()
        for distance in COPY_DISTANCES:
            best.attempt(" ".join([*words[:3], str(distance), *words[4:]]))
    return best


def tune_peers(workload: sets.Workload, file: Path) -> str:
    best = sweep(file, workload.peer)
    if best.answer is None:
        return f"no peer finishes in {CAP_SECONDS:g} s"
    remark = "" if best.answer == workload.answer else f", but sets.py has {workload.answer}"
    return f"{best.seconds:6.3f} s  {best.peer:26} answer {best.answer}{remark}"


def tune_rivals(workload: sets.Workload, file: Path) -> str:
    """For each crate, the quickest setting that gives the right answer."""
    best = {}
    for crate, settings in rivals.SETTINGS.items():
        cap = rivals.CAP_SECONDS
        for setting in settings:
            outcome = run(command(f"{crate} {setting}", file), cap)
            if (
                isinstance(outcome, Finished)
                and outcome.answer == workload.answer
                and outcome.cpu_seconds < cap
            ):
                best[crate], cap = setting, outcome.cpu_seconds
    return str(best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sets.add_arguments(parser)
    parser.add_argument("--rivals", action="store_true", help="tune the other Rust crates instead")
    arguments = parser.parse_args()
    tune, every_set = (tune_rivals, rivals.SETS) if arguments.rivals else (tune_peers, tuple(sets.SETS))
    for workload, file in sets.chosen(arguments.names or list(every_set), arguments.sudoku):
        print(f"{workload.name:16} {tune(workload, file)}", flush=True)


if __name__ == "__main__":
    main()
