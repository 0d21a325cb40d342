#!/usr/bin/env python3
"""fzn_cpsat.py [-p WORKERS] FILE: runs FlatZinc JSON on CP-SAT. The PyPI wheel has no FlatZinc executable.

Prints `% startup SECONDS`, the CPU time of importing and translating, which the suite does not charge.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ortools.sat.python import cp_model as cp

UNBOUNDED = 1 << 31
Comparison = Callable[[Any, Any], Any]
COMPARISONS: dict[str, tuple[Comparison, Comparison]] = {
    "eq": (lambda a, b: a == b, lambda a, b: a != b),
    "ne": (lambda a, b: a != b, lambda a, b: a == b),
    "le": (lambda a, b: a <= b, lambda a, b: a > b),
    "lt": (lambda a, b: a < b, lambda a, b: a >= b),
}
ALIASES = {"bool2int": "bool_eq", "bool_not": "bool_ne", "bool_xor": "bool_ne"}


class Translator:
    def __init__(self, root: Any) -> None:
        self.root, self.model = root, cp.CpModel()
        self.variables: dict[str, Any] = {}
        for name, variable in root["variables"].items():
            ranges = (
                [[0, 1]] if variable["type"] == "bool" else variable.get("domain", [[-UNBOUNDED, UNBOUNDED]])
            )
            self.variables[name] = self.model.new_int_var_from_domain(cp.Domain.from_intervals(ranges), "")

    def resolve(self, argument: Any) -> Any:
        if isinstance(argument, list):
            return [self.resolve(item) for item in argument]
        if isinstance(argument, str):
            is_variable = argument in self.variables
            return (
                self.variables[argument] if is_variable else self.resolve(self.root["arrays"][argument]["a"])
            )
        return cp.Domain.from_intervals(argument["set"]) if isinstance(argument, dict) else int(argument)

    def to_variable(self, value: Any) -> Any:
        return self.model.new_constant(value) if isinstance(value, int) else value

    def new_intervals(self, starts: list[Any], sizes: list[Any]) -> list[Any]:
        model = self.model
        return [
            model.new_fixed_size_interval_var(start, size, "")
            if isinstance(size, int)
            else model.new_interval_var(start, size, model.new_int_var(-UNBOUNDED, UNBOUNDED, ""), "")
            for start, size in zip(starts, sizes)
        ]

    def post_comparison(self, operator: str, left: Any, right: Any, control: Any) -> None:
        positive, negative = COMPARISONS[operator]
        constraint = self.model.add(positive(left, right))
        if control is not None:
            constraint.only_enforce_if(control)
            self.model.add(negative(left, right)).only_enforce_if(~control)

    def post_disjunction(self, literals: list[Any], control: Any) -> None:
        constraint = self.model.add_bool_or(literals)
        if control is not None:
            constraint.only_enforce_if(control)
            self.model.add_bool_and([~literal for literal in literals]).only_enforce_if(~control)

    def post(self, name: str, args: list[Any]) -> None:
        model, control = self.model, None
        if name.endswith("_reif") or (name == "bool_xor" and len(args) == 3):
            name, control = name.removesuffix("_reif"), self.to_variable(args.pop())
        name = ALIASES.get(name, name)
        match name.split("_"):
            case [_, "lin", operator]:
                self.post_comparison(operator, cp.LinearExpr.weighted_sum(args[1], args[0]), args[2], control)
            case ["int" | "bool", "eq" | "ne" | "le" | "lt" as operator]:
                self.post_comparison(operator, args[0], args[1], control)
            case ["bool", "clause"]:
                literals = [*map(self.to_variable, args[0]), *(~self.to_variable(x) for x in args[1])]
                self.post_disjunction(literals, control)
            case ["array", "bool", "or"]:
                self.post_disjunction([*map(self.to_variable, args[0])], self.to_variable(args[1]))
            case ["array", "bool", "and"]:
                self.post_disjunction([~self.to_variable(x) for x in args[0]], ~self.to_variable(args[1]))
            case ["array", "bool", "xor"]:
                model.add_bool_xor([*map(self.to_variable, args[0])])
            case ["set", "in"]:
                constraint = model.add_linear_expression_in_domain(self.to_variable(args[0]), args[1])
                if control is not None:
                    constraint.only_enforce_if(control)
                    outside = model.add_linear_expression_in_domain(
                        self.to_variable(args[0]), args[1].complement()
                    )
                    outside.only_enforce_if(~control)
            case ["array", *_, "element"]:
                model.add_element(args[0] - 1, args[1], args[2])
            case ["array", "int", "maximum"]:
                model.add_max_equality(args[0], args[1])
            case ["array", "int", "minimum"]:
                model.add_min_equality(args[0], args[1])
            case ["int", "max"]:
                model.add_max_equality(args[2], args[:2])
            case ["int", "min"]:
                model.add_min_equality(args[2], args[:2])
            case ["int", "times"]:
                model.add_multiplication_equality(args[2], args[:2])
            case ["int", "div"]:
                model.add_division_equality(args[2], args[0], args[1])
            case ["int", "mod"]:
                model.add_modulo_equality(args[2], args[0], args[1])
            case ["int", "abs"]:
                model.add_abs_equality(args[1], args[0])
            case ["fzn", "all", "different", "int"]:
                model.add_all_different(args[0])
            case ["native", "table"]:
                arity = len(args[0])
                model.add_allowed_assignments(
                    args[0], [args[1][i : i + arity] for i in range(0, len(args[1]), arity)]
                )
            case ["native", "regular"]:
                word, state_count, symbol_count, targets, start, finals = args
                transitions = [
                    (i // symbol_count + 1, i % symbol_count + 1, to) for i, to in enumerate(targets) if to
                ]
                model.add_automaton(
                    word, start, [*filter(finals.contains, range(1, state_count + 1))], transitions
                )
            case ["native", "circuit"]:
                nodes = range(len(args[0]))
                arcs = [(i, j, model.new_bool_var("")) for i in nodes for j in nodes if i != j]
                for i, j, literal in arcs:
                    self.post_comparison("eq", args[0][i], j, literal)
                model.add_circuit(arcs)
            case ["fzn", "cumulative"]:
                model.add_cumulative(self.new_intervals(args[0], args[1]), args[2], args[3])
            case ["fzn", "disjunctive", "strict"]:
                model.add_no_overlap(self.new_intervals(args[0], args[1]))
            case ["fzn", "diffn"]:
                model.add_no_overlap_2d(
                    self.new_intervals(args[0], args[2]), self.new_intervals(args[1], args[3])
                )
            case _:
                print(f"% unsupported: {name}")
                sys.exit()


class SolutionPrinter(cp.CpSolverSolutionCallback):
    def __init__(self, has_objective: bool) -> None:
        super().__init__()
        self.has_objective = has_objective

    def on_solution_callback(self) -> None:
        if self.has_objective:
            print(f"_objective = {math.floor(self.objective_value + 0.5)};")
        print("----------", flush=True)


def main() -> None:
    root = json.loads(Path(sys.argv[-1]).read_text())
    translator = Translator(root)
    for constraint in root["constraints"]:
        translator.post(constraint["id"], translator.resolve(constraint["args"]))
    method = root["solve"]["method"]
    if method != "satisfy":
        getattr(translator.model, method)(translator.resolve(root["solve"]["objective"]))
    solver = cp.CpSolver()
    solver.parameters.num_workers = int(sys.argv[sys.argv.index("-p") + 1]) if "-p" in sys.argv else 1
    print(f"% startup {time.process_time()}", flush=True)
    status = solver.solve(translator.model, SolutionPrinter(method != "satisfy"))
    if status == cp.INFEASIBLE:
        print("=====UNSATISFIABLE=====")
    elif status == cp.MODEL_INVALID:
        print("% unsupported: CP-SAT rejects the model")
    elif status == cp.OPTIMAL and method != "satisfy":
        print("==========")


if __name__ == "__main__":
    main()
