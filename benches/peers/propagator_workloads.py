"""One counting problem for each constraint, with a `branch` line that fixes the search order."""

import itertools
import random
from collections.abc import Callable, Sequence

from workloads import Instance, flat

ASSIGN_MINIMUM, SPLIT = 0, 1


def count_in_order(model: Instance, xs: Sequence[int], value_order: int = ASSIGN_MINIMUM) -> Instance:
    return model.say("branch", value_order, *xs).say("count", 0)


def declare_operands(count: int, minimum: int, maximum: int) -> tuple[Instance, list[int]]:
    """Variables, each also an expression with the same number."""
    model = Instance()
    return model, [model.expression("variable", model.range_var(minimum, maximum)) for _ in range(count)]


def require_value(model: Instance, expression: int, value: int) -> None:
    model.say("require", model.condition("equal", expression, model.expression("constant", value)))


def build_product(limit: int) -> Instance:
    """a * b - c * d = 1"""
    model, xs = declare_operands(4, 1, limit)
    products = [model.expression("multiply", *pair) for pair in (xs[:2], xs[2:])]
    require_value(model, model.expression("subtract", *products), 1)
    return count_in_order(model, xs, SPLIT)


def build_square(limit: int) -> Instance:
    """Pythagorean triples."""
    model, xs = declare_operands(3, 1, limit)
    a, b, c = (model.expression("multiply", x, x) for x in xs)
    model.say("require", model.condition("equal", model.expression("add", a, b), c))
    return count_in_order(model, xs, SPLIT)


def build_division(word: str, limit: int) -> Instance:
    """Two numbers, each of which divides the other plus a constant."""
    model, xs = declare_operands(2, 1, limit)
    dividends = [model.expression("add", x, model.expression("constant", 97 * limit)) for x in xs]
    first, second = (model.expression(word, *pair) for pair in zip(dividends, reversed(xs)))
    require_value(model, model.expression("subtract", first, second), 500)
    return count_in_order(model, xs, SPLIT)


def build_absolute(limit: int) -> Instance:
    """Walks on a line with given total length and given positions in total."""
    model, xs = declare_operands(4, 0, limit)
    steps = [model.expression("absolute", model.expression("subtract", *it)) for it in itertools.pairwise(xs)]
    require_value(model, model.expression("add", model.expression("add", *steps[:2]), steps[2]), 120)
    model.sum_is(2 * limit, xs)
    return count_in_order(model, xs, SPLIT)


def build_maximum(length: int) -> Instance:
    """Sequences in which every window of four has a given range."""
    model, xs = declare_operands(length, 0, 5)
    for first in range(length - 3):
        extremes = [model.expression(word, *xs[first : first + 4]) for word in ("maximum", "minimum")]
        require_value(model, model.expression("subtract", *extremes), 4)
    return count_in_order(model, xs)


def build_conditions(count: int, seed: int) -> Instance:
    """Random Boolean combinations of comparisons between two variables."""
    (model, xs), rng = declare_operands(9, 0, 7), random.Random(seed)

    def compare() -> int:
        a, b = rng.sample(xs, 2)
        offset = model.expression("constant", rng.randint(-2, 2))
        return model.condition("at_most", model.expression("add", a, offset), b)

    for _ in range(count):
        left = model.condition(rng.choice(["and", "xor", "iff"]), compare(), compare())
        model.say("require", model.condition("implies", left, compare()))
    return count_in_order(model, xs)


def build_exactly_one(size: int) -> Instance:
    """Queens, with a 0/1 variable for each square."""
    model, squares = Instance(), list(itertools.product(range(size), repeat=2))
    xs = model.vars(size * size, [0, 1])
    is_taken = [model.condition("member", x, 1) for x in xs]
    for row_factor, column_factor in [(1, 0), (0, 1), (1, 1), (1, -1)]:
        lines: dict[int, list[int]] = {}
        for (row, column), condition in zip(squares, is_taken):
            lines.setdefault(row_factor * row + column_factor * column, []).append(condition)
        for line in lines.values():
            model.say("at_most_one" if row_factor and column_factor else "exactly_one", *line)
    return count_in_order(model, xs)


def declare_matrix(height: int, width: int, values: range) -> tuple[Instance, list[list[int]]]:
    model = Instance()
    return model, [model.vars(width, values) for _ in range(height)]


def build_cardinality(limit: int) -> Instance:
    """Rosters of eight people over seven days."""
    model, rows = declare_matrix(8, 7, range(4))
    for row in rows:
        model.say("cardinality", 7, *row, 0, 2, 3, 1, 1, 3, 2, 1, 2, 3, 1, 2)
    for column in zip(*rows):
        model.say("cardinality", 8, *column, 0, 2, 3, 1, 1, 3, 2, 1, 2, 3, 1, 2)
    return model.say("branch", ASSIGN_MINIMUM, *flat(rows)).say("count", limit)


def build_distinct_except(limit: int) -> Instance:
    """Partial Latin squares in which every row has the same sum."""
    model, rows = declare_matrix(7, 7, range(8))
    for line in [*rows, *zip(*rows)]:
        model.say("distinct_except", 0, *line)
    for row in rows:
        model.sum_is(22, row)
    return model.say("branch", ASSIGN_MINIMUM, *flat(rows)).say("count", limit)


def build_inverse(size: int) -> Instance:
    """Permutations in which neighbours differ by more than 1 in the same way for positions and for values."""
    model, (first, second) = declare_matrix(2, size, range(size))
    model.say("inverse", *first, *second)
    for index in range(0, size - 1, 2):
        model.say("linear_le", -2, 1, first[index], -1, first[index + 1])
        model.say("linear_le", -2, 1, second[index], -1, second[index + 1])
    return count_in_order(model, first)


def build_lexicographic(size: int) -> Instance:
    """0/1 matrices with three ones a row, and sorted rows and columns."""
    model, rows = declare_matrix(size, size, range(2))
    for lines, word in [(rows, "lex_less"), (list(map(list, zip(*rows))), "lex_less_or_equal")]:
        for first, second in itertools.pairwise(lines):
            model.say(word, *first, *second)
    for row in rows:
        model.sum_is(3, row)
    return count_in_order(model, flat(rows))


def build_bin_packing(item_count: int, seed: int) -> Instance:
    model, rng = Instance(), random.Random(seed)
    sizes = sorted((rng.randint(10, 50) for _ in range(item_count)), reverse=True)
    bins, loads = model.vars(item_count, range(4)), model.vars(4, range(sum(sizes) // 4 + 3))
    model.say("bin_packing", item_count, *bins, *sizes, *loads)
    return count_in_order(model, bins)


def build_wide_distinct(mark_count: int, length: int) -> Instance:
    """Golomb rulers of a given length, with the distances declared over a wide range."""
    model = Instance()
    marks = [model.var([0]), *(model.range_var(1, length) for _ in range(mark_count - 1))]
    distances = []
    for first, second in itertools.combinations(marks, 2):
        distances.append(model.range_var(1, 1_000_000))
        model.say("linear_eq", 0, 1, second, -1, first, -1, distances[-1])
    return count_in_order(model.say("distinct", *distances), marks)


def declare_tasks(model: Instance, durations: Sequence[int], horizon: int, rng: random.Random) -> list[int]:
    """Start variables, with random release times and deadlines."""
    margins = [(rng.randint(0, horizon // 4), rng.randint(0, horizon // 4)) for _ in durations]
    return [model.range_var(early, horizon - late - it) for it, (early, late) in zip(durations, margins)]


def build_no_overlap(task_count: int, seed: int) -> Instance:
    model, rng = Instance(), random.Random(seed)
    durations = [rng.randint(20, 90) for _ in range(task_count)]
    starts = declare_tasks(model, durations, sum(durations) + 45, rng)
    model.say("no_overlap", *map(model.interval, starts, durations))
    return model.say("branch", SPLIT, *starts).say("count", 20_000)


def build_optional(task_count: int, seed: int) -> Instance:
    """Each task runs on one of three machines."""
    model, rng = Instance(), random.Random(seed)
    durations = [rng.randint(3, 9) for _ in range(task_count)]
    starts = declare_tasks(model, durations, sum(durations) // 3 + 4, rng)
    machines = model.vars(task_count, range(3))
    for machine in range(3):
        presences = [model.condition("member", x, machine) for x in machines]
        model.say("no_overlap", *map(model.interval, starts, durations, [-1] * task_count, presences))
    return model.say("branch", ASSIGN_MINIMUM, *machines, *starts).say("count", 20_000)


def build_cumulative(task_count: int, seed: int) -> Instance:
    model, rng = Instance(), random.Random(seed)
    durations, demands = ([rng.randint(1, most) for _ in range(task_count)] for most in (9, 4))
    energy = sum(duration * demand for duration, demand in zip(durations, demands))
    starts = declare_tasks(model, durations, energy // 8 + 6, rng)
    model.say("cumulative", 8, *flat(zip(map(model.interval, starts, durations), demands)))
    return model.say("branch", SPLIT, *starts).say("count", 20_000)


def build_rectangles(square_count: int, width: int, height: int) -> Instance:
    """Squares with the sides 2, 3, 4 and so on."""
    model, sides = Instance(), range(square_count + 1, 1, -1)
    corners = [(model.range_var(0, width - it), model.range_var(0, height - it)) for it in sides]
    model.say("no_overlap_2d", *(model.interval(x, side) for it, side in zip(corners, sides) for x in it))
    return count_in_order(model, flat(corners))


WORKLOADS: dict[str, Callable[[], Instance]] = {
    "product": lambda: build_product(300),
    "square": lambda: build_square(1500),
    "quotient": lambda: build_division("divide", 50_000),
    "remainder": lambda: build_division("remainder", 5000),
    "absolute": lambda: build_absolute(5000),
    "maximum": lambda: build_maximum(9),
    "conditions": lambda: build_conditions(30, 1),
    "exactly_one": lambda: build_exactly_one(10),
    "cardinality": lambda: build_cardinality(20_000),
    "all_different_except": lambda: build_distinct_except(10_000),
    "inverse": lambda: build_inverse(12),
    "lex_less": lambda: build_lexicographic(7),
    "bin_packing": lambda: build_bin_packing(15, 1),
    "all_different": lambda: build_wide_distinct(9, 45),
    "no_overlap": lambda: build_no_overlap(14, 1),
    "optional_intervals": lambda: build_optional(14, 1),
    "cumulative": lambda: build_cumulative(12, 1),
    "no_overlap_2d": lambda: build_rectangles(7, 15, 15),
}
