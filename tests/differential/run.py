#!/usr/bin/env python3
"""Compares arcwise with Gecode on seeded random models that are too large for brute force.

usage: PYTHONPATH=benches/peers tests/differential/run.py FIRST_SEED END_SEED ['RUNNER']

RUNNER is a build of benches/peers/runner with any options; without it, one is built. A model on which the two
differ is kept in a file, and the exit status is then 1. Gecode needs g++ and libgecode-dev.
"""

import shlex
import sys
from collections import Counter
from pathlib import Path

import planted
import planted_expressions
from planted import Planted
from sets import INSTANCES
from solvers import RUNNER_PACKAGE, TIMEOUT, Finished, cargo_binary, command, run
from workloads import flat

KINDS = planted.KINDS + planted_expressions.KINDS
DECLARING_KINDS = planted.DECLARING_KINDS + planted_expressions.DECLARING_KINDS
# At level `dom`, the global cardinality constraint of Gecode 6.2 loses solutions.
GECODE = "gecode bnd afc 8"
# Gecode lists what it counts, so a model is tightened until it has fewer solutions than this.
MOST_LISTED = 5000
GECODE_SECONDS = 1
OUR_SECONDS = 10
SEEDS_PER_REPORT = 20


def answer(words: list[str], seconds: int) -> int | str:
    """The answer, or why there is none."""
    outcome = run(words, seconds)
    return outcome.answer if isinstance(outcome, Finished) else outcome


class Comparison:
    def __init__(self, ours: list[str]) -> None:
        self.ours = ours
        self.agreed: Counter[str] = Counter()
        self.unanswered: Counter[str] = Counter()
        self.differences = 0

    def __str__(self) -> str:
        return f"{self.differences} differ; agreed {dict(self.agreed)}; unanswered {dict(self.unanswered)}"

    def ask(self, file: Path, model: Planted, goal: str, our_goal: str | None = None) -> int | None:
        """Puts one goal to both, and returns Gecode's answer if they agree."""
        file.write_text(f"{model.text()}{goal}\n")
        theirs = answer(command(GECODE, file), GECODE_SECONDS)
        if isinstance(theirs, str):
            self.unanswered[f"Gecode: {theirs}"] += 1
            return None
        file.write_text(f"{model.text()}{our_goal or goal}\n")
        ours = answer([*self.ours, str(file)], OUR_SECONDS)
        if ours == TIMEOUT:
            self.unanswered[f"arcwise: {ours}"] += 1
            print(f"{file.stem}: arcwise took over {OUR_SECONDS} s for {our_goal or goal}", flush=True)
        elif ours != theirs:
            self.differences += 1
            kept = file.rename(file.with_stem(f"{file.stem}-difference-{self.differences}"))
            print(f"{kept}: arcwise {ours}, Gecode {theirs}", flush=True)
        return theirs if ours == theirs else None

    def tally(self, kind: str, agreed: int | None) -> None:
        self.agreed[kind] += agreed is not None

    def try_seed(self, seed: int) -> None:
        model, file = Planted(seed, KINDS, DECLARING_KINDS), INSTANCES / f"seed-{seed}.csp"
        model.constrain(model.var_count // 2)
        found = self.ask(file, model, f"count {MOST_LISTED}")
        while found == MOST_LISTED:
            self.tally("counts up to a limit", found)
            model.tighten()
            found = self.ask(file, model, f"count {MOST_LISTED}")
        if found is not None:
            self.tally("exact counts", self.ask(file, model, f"count {MOST_LISTED}", "count 0"))
            self.try_givens(file, model)
            self.try_objective(file, model)
        file.unlink(missing_ok=True)

    def try_givens(self, file: Path, model: Planted) -> None:
        for _ in range(3):
            givens = flat((x, model.any_value(x)) for x in model.scope(1, 2))
            found = self.ask(file, model, f"query {' '.join(map(str, givens))}\ncount 1")
            self.tally("unsatisfiable" if found == 0 else "satisfiable", found)

    def try_objective(self, file: Path, model: Planted) -> None:
        terms = [(model.random.randint(-9, 9), x) for x in model.scope(3, 20, repeats=True)]
        self.tally("optima", self.ask(file, model, f"minimize_sum {' '.join(map(str, flat(terms)))}"))


def main() -> int:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    INSTANCES.mkdir(exist_ok=True)
    comparison = Comparison(shlex.split(sys.argv[3]) if sys.argv[3:] else [str(cargo_binary(RUNNER_PACKAGE))])
    seeds = range(int(sys.argv[1]), int(sys.argv[2]))
    for done, seed in enumerate(seeds, 1):
        comparison.try_seed(seed)
        if done % SEEDS_PER_REPORT == 0 or done == len(seeds):
            print(f"{done} seeds: {comparison}", flush=True)
    return 1 if comparison.differences else 0


if __name__ == "__main__":
    sys.exit(main())
