"""Optimises random models that are too large for brute force, and compares the answers with CP-SAT's.

usage: random_models.py FZN_ARCWISE FIRST_SEED MODEL_COUNT

Nearly every constraint holds for one planted assignment, so that most models have solutions.
Backtracking would answer most of them at once, so four in five are solved with clause learning forced.
"""

import itertools
import random
import re
import subprocess
import sys
from typing import Any

from ortools.sat.python import cp_model as cp

from cpsat.fzn_cpsat import Translator
from results import Result, has_contradiction

TIMEOUT_SECONDS = 1
# The FlatZinc call that arcwise gets for each call that CP-SAT gets under another name.
RENAMED = {
    "native_table": "arcwise_table_int({0}, {1})",
    "native_circuit": "arcwise_circuit({0}, 0)",
    "native_regular": "arcwise_regular({0}, 1..{2}, {3}, {4}, {5})",
    "fzn_cumulative": "arcwise_cumulative({0}, {1}, [], {2}, {3})",
    "fzn_disjunctive_strict": "arcwise_no_overlap({0}, {1}, [])",
    "fzn_diffn": "arcwise_no_overlap_2d({0}, {2}, {1}, {3})",
}


class Generator(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.domains: dict[str, list[int]] = {}
        self.planted: dict[str, int] = {}
        self.calls: list[tuple[str, list[Any]]] = []
        sizes = [self.choice([2, 2, 4, 7, 30, 150]) for _ in range(3)]
        for size in self.choices(sizes, k=self.randint(15, 35)):
            values = range(first := self.randint(-3, 1), first + size)
            self.declare(
                sorted(self.sample(range(first, 3 * size + 1), size)) if self.random() < 0.15 else [*values]
            )
        kinds = [
            self.add_sum,
            self.add_clause,
            self.add_function,
            self.add_table,
            self.add_element,
            self.add_global,
        ]
        for add in self.choices(kinds, [self.random() ** 2 for _ in kinds], k=self.randint(15, 45)):
            add()
        terms = self.sample([*self.domains], self.randint(5, 15))
        weights = [self.choice([-9, -2, -1, 1, 3, 14]) for _ in terms]
        self.objective = self.declare([-(10**7), 10**7], is_range=True)
        self.calls.append(("int_lin_eq", [[*weights, -1], [*terms, self.objective], 0]))

    def declare(self, values: list[int], planted: int | None = None, is_range: bool = False) -> str:
        name = f"{'r' if is_range else 'v'}{len(self.domains)}"
        self.domains[name], self.planted[name] = values, self.choice(values) if planted is None else planted
        return name

    def declare_near(self, value: int, radius: int) -> str:
        return self.declare(
            [*range(value - self.randint(0, radius), value + self.randint(1, radius + 1))], value
        )

    def pick(self, count: int) -> list[str]:
        return self.choices([*self.domains], k=count)

    def draw_comparison(self, length: int) -> tuple[str, list[Any], bool]:
        names, weights = self.pick(length), self.choices([-7, -2, -1, -1, 1, 1, 3], k=length)
        operator, offset = self.choice(["le", "le", "le", "eq", "ne"]), self.choice([-1, 0, 0, 1, 4])
        target = offset + sum(weight * self.planted[name] for weight, name in zip(weights, names))
        holds = {"le": offset >= 0, "eq": offset == 0, "ne": offset != 0}[operator]
        return f"int_lin_{operator}", [weights, names, target], holds

    def add_sum(self) -> None:
        name, arguments, holds = self.draw_comparison(self.randint(2, 8))
        if holds or self.random() < 0.1:
            self.calls.append((name, arguments))

    def add_clause(self) -> None:
        flags = []
        for name, arguments, holds in (
            self.draw_comparison(self.randint(1, 3)) for _ in range(self.randint(2, 3))
        ):
            flags.append(self.declare([0, 1], int(holds)))
            self.calls.append((f"{name}_reif", [*arguments, flags[-1]]))
        self.calls.append(
            ("bool_clause", [flags[1:], flags[:1]] if not self.planted[flags[0]] else [flags, []])
        )

    def add_function(self) -> None:
        x, y = self.pick(2)
        a, b, divisor = self.planted[x], self.planted[y], self.randint(2, 5)
        options: list[tuple[str, list[Any], int]] = [
            ("int_times", [x, y], a * b),
            ("int_max", [x, y], max(a, b)),
            ("int_min", [x, y], min(a, b)),
            ("int_abs", [x], abs(a)),
            ("int_div", [x, divisor], int(a / divisor)),
        ]
        name, arguments, value = self.choice(options)
        if abs(value) < 1000:
            self.calls.append((name, [*arguments, self.declare_near(value, self.choice([3, 90]))]))

    def add_table(self) -> None:
        names = self.sample([*self.domains], self.randint(2, 4))
        rows = [
            [self.choice(self.domains[name]) for name in names] for _ in range(self.choice([15, 90, 1500]))
        ]
        self.calls.append(("native_table", [names, [*itertools.chain(*rows), *map(self.planted.get, names)]]))

    def add_element(self) -> None:
        length = self.choice([3, 9, 80])
        index, is_constant = self.declare([*range(1, length + 1)]), self.random() < 0.5
        items: list[Any] = self.choices(range(-5, 99), k=length) if is_constant else self.pick(length)
        selected = items[self.planted[index] - 1]
        result = self.declare_near(self.planted.get(selected, selected), self.choice([1, 50]))
        self.calls.append(
            ("array_int_element" if is_constant else "array_var_int_element", [index, items, result])
        )

    def add_global(self) -> None:
        names = [*{self.planted[name]: name for name in self.pick(8)}.values()]
        names.sort(key=self.planted.__getitem__)
        gaps = [min(self.planted[b] - self.planted[a], 20) for a, b in itertools.pairwise(names)]
        durations, count = [self.randint(1, gap) for gap in [*gaps, 3]], len(names)
        match self.randrange(6):
            case 0:
                self.calls.append(("fzn_all_different_int", [names]))
            case 1:
                self.calls.append(("fzn_disjunctive_strict", [names, durations]))
            case 2:
                demands = self.choices([1, 2, 3], k=count)
                self.calls.append(("fzn_cumulative", [names, durations, demands, self.declare([3, 4, 5])]))
            case 3:
                self.calls.append(
                    ("fzn_diffn", [names, self.pick(count), durations, self.choices([1, 4], k=count)])
                )
            case 4:
                successors = [
                    self.declare([*range(count + 2)], (node + 1) % (count + 2)) for node in range(count + 2)
                ]
                self.calls.append(("native_circuit", [successors]))
            case _:
                targets = [self.randint(1, 4) if cell % 3 == 0 else self.randint(0, 4) for cell in range(12)]
                word = [self.declare([1, 2, 3], 1) for _ in names]
                self.calls.append(("native_regular", [word, 4, 3, targets, 1, {"set": [[1, 4]]}]))

    def list_intervals(self, name: str) -> list[list[int]]:
        return [self.domains[name]] if name[0] == "r" else [[value, value] for value in self.domains[name]]

    def format_flatzinc(self) -> str:
        lines = []
        for name, values in self.domains.items():
            domain = f"{values[0]}..{values[1]}" if name[0] == "r" else str({*values})
            lines.append(f"var {domain}: {name} :: output_var;")
        for name, arguments in self.calls:
            texts = ["1..4" if isinstance(it, dict) else str(it).replace("'", "") for it in arguments]
            call = RENAMED[name].format(*texts) if name in RENAMED else f"{name}({','.join(texts)})"
            lines.append(f"constraint {call};")
        return "\n".join([*lines, f"solve minimize {self.objective};"])


def run_cpsat(model: Generator, fixed: dict[str, int]) -> Result:
    variables = {name: {"type": "int", "domain": model.list_intervals(name)} for name in model.domains}
    translator, solver = Translator({"variables": variables}), cp.CpSolver()
    for name, arguments in [*model.calls, *(("int_eq", [*pair]) for pair in fixed.items())]:
        translator.post(name, translator.resolve(arguments))
    translator.model.minimize(translator.resolve(model.objective))
    solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, TIMEOUT_SECONDS
    status = solver.solve(translator.model)
    cost = round(solver.objective_value) if status in (cp.OPTIMAL, cp.FEASIBLE) else None
    return Result("", "cpsat", "complete" if status in (cp.OPTIMAL, cp.INFEASIBLE) else "unknown", cost)


def main() -> None:
    proof_count, failures = 0, []
    for seed in range(int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])):
        model = Generator(seed)
        command = [sys.argv[1], "-t", str(1000 * TIMEOUT_SECONDS), "-p", "2" if seed % 8 == 0 else "1", "-"]
        command += ["--force-learning", ["stressed", "plain"][seed % 2]] if seed % 5 else []
        output = subprocess.run(
            command, input=model.format_flatzinc(), capture_output=True, text=True, check=True
        ).stdout
        solution = {name: int(value) for name, value in re.findall(r"(\w+) = (-?\d+);", output)}
        status = "complete" if "==========" in output or "UNSATISFIABLE" in output else "unknown"
        results = [Result("", "arcwise", status, solution.get(model.objective)), run_cpsat(model, {})]
        proof_count += all(result.status == "complete" for result in results)
        if has_contradiction(results) or (solution and run_cpsat(model, solution).cost is None):
            failures.append(f"seed {seed}: {results}")
    print(f"{sys.argv[3]} models, {proof_count} completed by both, {len(failures)} disagreements")
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
