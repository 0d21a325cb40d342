"""Compares arcwise's answers to MiniZinc models with Gecode's on the standard decompositions.

usage: compare.py ARCWISE_MSC MODEL...

A satisfaction model must have the same set of solutions, each printed once. An optimisation model must have
the same optimum, by fixed and by free search. The first solution of a model whose name has `search` in it
must be the same too.
"""

import re
import subprocess
import sys
from pathlib import Path

TIMEOUT_SECONDS = 120
REFERENCE = ["--solver", "gecode", "-G", "std"]


def run_minizinc(flags: list[str], model: str) -> tuple[list[str], str]:
    """Returns the solutions in order, and the status line."""
    command = ["minizinc", *flags, "--output-mode", "dzn", "--output-objective", "--non-unique", model]
    process = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    if process.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}: {process.stderr}")
    *solutions, status = process.stdout.split("----------\n")
    return solutions, status


def find_difference(configuration: str, model: str) -> str | None:
    solver = ["--solver", configuration]
    if re.search(r"\b(minimize|maximize)\b", Path(model).read_text()):
        optima = []
        for flags in REFERENCE, solver, [*solver, "-f"], [*solver, "-f", "-p", "2"]:
            solutions, status = run_minizinc(flags, model)
            optima.append((re.findall(r"_objective = (.*);", "".join(solutions))[-1:], status))
        return None if all(optimum == optima[0] for optimum in optima) else f"the optima are {optima}"
    expected, expected_status = run_minizinc([*REFERENCE, "-a"], model)
    actual, status = run_minizinc([*solver, "-a"], model)
    if (sorted(actual), status) != (sorted(set(expected)), expected_status):
        return (
            f"{len(actual)} solutions, expected {len(set(expected))}; {sorted({*actual} ^ {*expected})[:2]}"
        )
    free = run_minizinc([*solver, "-f"], model)[0]
    if len(free) != len(expected[:1]) or not {*free} <= {*expected}:
        return f"free search finds {free}"
    if "search" in model and run_minizinc(solver, model)[0] != expected[:1]:
        return "the first solution differs"
    return None


def main() -> None:
    differences = {model: find_difference(sys.argv[1], model) for model in sys.argv[2:]}
    failures = [f"{model}: {difference}" for model, difference in differences.items() if difference]
    print(f"{len(differences) - len(failures)} of {len(differences)} models agree with Gecode")
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
