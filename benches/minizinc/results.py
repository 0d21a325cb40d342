"""The results file, and the MiniZinc Challenge's scoring."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Result:
    instance: str
    solver: str
    status: str  # complete, feasible, unknown or unsupported
    cost: int | None = None  # the objective, negated when maximising; 0 for a satisfied model
    seconds: float = 0.0
    detail: str = ""


def load_results(path: Path) -> dict[tuple[str, str], Result]:
    results = [Result(**json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []
    return {(result.instance, result.solver): result for result in results}


def get_points(result: Result, other: Result) -> float:
    """A better answer gets 1, and two complete answers split it by time."""

    def get_rank(run: Result) -> tuple[int, int]:
        return {"complete": (2, 0), "feasible": (1, -(run.cost or 0))}.get(run.status, (0, 0))

    if get_rank(result) != get_rank(other):
        return float(get_rank(result) > get_rank(other))
    if result.status == "complete":
        return (other.seconds + 0.01) / (result.seconds + other.seconds + 0.02)
    return 0.5 if result.status == "feasible" else 0.0


def get_share(runs: list[Result], other_runs: list[Result]) -> float:
    """The fraction of the head-to-head points that `runs` wins."""
    points, other_points = sum(map(get_points, runs, other_runs)), sum(map(get_points, other_runs, runs))
    return points / (points + other_points) if points + other_points else 0.5


def has_contradiction(results: list[Result]) -> bool:
    """Whether a solver found a solution that another proved impossible."""
    costs = [result.cost for result in results if result.cost is not None]
    proofs = [result.cost for result in results if result.status == "complete"]
    return any(proof is None or cost < proof for proof in proofs for cost in costs)
