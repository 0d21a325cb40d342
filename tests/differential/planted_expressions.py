"""Random expressions, conditions, intervals and global constraints that the planted solution satisfies."""

import operator
from collections.abc import Callable
from typing import NamedTuple

from planted import Kind, Planted
from workloads import flat

# Gecode's integers have 32 bits, so no subexpression may be able to pass this.
MAX_MAGNITUDE = 10**8
# Enough for a variable to be constrained by its bounds, and few enough pairs for a closure on two such.
WIDE_MARGIN = 600


class Expression(NamedTuple):
    number: int
    value: int | None  # in the planted solution; None after a division by zero
    magnitude: int  # a bound on the absolute value in any solution


class Condition(NamedTuple):
    number: int
    value: bool


def divide(dividend: int, divisor: int) -> int | None:
    """Truncates towards zero."""
    return abs(dividend) // abs(divisor) * (1 if dividend * divisor > 0 else -1) if divisor else None


def find_remainder(dividend: int, divisor: int) -> int | None:
    quotient = divide(dividend, divisor)
    return None if quotient is None else dividend - quotient * divisor


# Each with its value, and its magnitude from those of the operands.
OPERATIONS: dict[str, tuple[Callable[[int, int], int | None], Callable[[int, int], int]]] = {
    "add": (operator.add, operator.add),
    "subtract": (operator.sub, operator.add),
    "multiply": (operator.mul, operator.mul),
    "divide": (divide, max),
    "remainder": (find_remainder, max),
    "minimum": (min, max),
    "maximum": (max, max),
}
CONNECTIVES: dict[str, Callable[[bool, bool], bool]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "implies": operator.le,
    "iff": operator.eq,
}


def build_constant(model: Planted, value: int) -> Expression:
    return Expression(model.expression("constant", value), value, abs(value))


def build_expression(model: Planted, xs: list[int], depth: int) -> Expression:
    choice = model.random.random()
    if depth == 0 and choice < 0.25:
        return build_constant(model, model.random.randint(-4, 7))
    if depth == 0:
        x = model.random.choice(xs)
        return Expression(model.expression("variable", x), model.solution[x], max(map(abs, model.domains[x])))
    if choice < 0.1:
        condition = build_condition(model, xs, 0, depth - 1)
        return Expression(model.expression("indicator", condition.number), int(condition.value), 1)
    first = build_expression(model, xs, depth - 1)
    if choice < 0.2:
        value = None if first.value is None else abs(first.value)
        return Expression(model.expression("absolute", first.number), value, first.magnitude)
    word = model.random.choice(list(OPERATIONS))
    (evaluate, bound), second = OPERATIONS[word], build_expression(model, xs, model.random.randrange(depth))
    magnitude = bound(first.magnitude, second.magnitude)
    if magnitude > MAX_MAGNITUDE:
        return first
    value = None if first.value is None or second.value is None else evaluate(first.value, second.value)
    return Expression(model.expression(word, first.number, second.number), value, magnitude)


def negate(model: Planted, condition: Condition) -> Condition:
    return Condition(model.condition("not", condition.number), not condition.value)


def build_condition(model: Planted, xs: list[int], depth: int, expression_depth: int = 2) -> Condition:
    if depth > 0:
        word = model.random.choice(list(CONNECTIVES))
        first, second = (build_condition(model, xs, model.random.randrange(depth)) for _ in range(2))
        value = CONNECTIVES[word](first.value, second.value)
        return Condition(model.condition(word, first.number, second.number), value)
    if model.random.random() < 0.2:
        x = model.random.choice(xs)
        values = [model.any_value(x) for _ in range(model.random.randint(1, 4))]
        return Condition(model.condition("member", x, *values), model.solution[x] in values)
    left = build_expression(model, xs, model.random.randint(0, expression_depth))
    is_tight = left.value is not None and model.random.random() < 0.5
    right = build_constant(model, left.value or 0) if is_tight else build_expression(model, xs, 0)
    word, compare = model.random.choice([("equal", operator.eq), ("at_most", operator.le)])
    value = left.value is not None and right.value is not None and compare(left.value, right.value)
    return Condition(model.condition(word, left.number, right.number), value)


def force(model: Planted, condition: Condition, value: bool) -> int:
    """The number of the condition or of its negation, whichever has this value in the planted solution."""
    return (condition if condition.value == value else negate(model, condition)).number


def post_condition(model: Planted) -> None:
    condition = build_condition(model, model.scope(2, 5), model.random.randint(0, 3))
    model.say("require", force(model, condition, True))


def post_exactly_one(model: Planted) -> None:
    xs, word = model.scope(3, 8), model.random.choice(["exactly_one", "at_most_one"])
    values = [word == "exactly_one" or model.random.random() < 0.5] + [False] * model.random.randint(1, 4)
    model.say(word, *[force(model, build_condition(model, xs, 0, 1), value) for value in values])


def declare_near(model: Planted, value: int, minimum: int) -> int:
    """A variable with a few values around the planted one. Some are declared over a wide range."""
    low, high = max(minimum, value - model.random.randint(0, 2)), value + model.random.randint(0, 3)
    if model.random.random() < 0.5:
        return model.declare(list(range(low, high + 1)), value)
    model.derive("range", [low - WIDE_MARGIN, high + WIDE_MARGIN], set(range(low, high + 1)), value)
    x = model.var_count - 1
    model.say("linear_le", high, 1, x).say("linear_le", -low, -1, x)
    return x


def build_interval(model: Planted, start: int, duration: int, is_present: bool) -> int:
    is_optional = not is_present or model.random.random() < 0.2
    presence = (
        force(model, build_condition(model, model.scope(1, 2), 0, 0), is_present) if is_optional else -1
    )
    duration_var = declare_near(model, duration, 1) if model.random.random() < 0.2 else -1
    return model.interval(declare_near(model, start, start - 9), duration, duration_var, presence)


def post_resource(model: Planted) -> None:
    """A task that would overload the resource is absent in the planted solution."""
    capacity, loads, tasks = model.random.choice([1, 1, 3, 5]), [0] * 20, []
    for _ in range(model.random.randint(3, 8)):
        duration, demand = model.random.randint(1, 5), model.random.randint(1, min(capacity, 3))
        starts = [it for it in range(15) if max(loads[it : it + duration]) + demand <= capacity]
        start = model.random.choice(starts[:2] or [0])
        for time in range(start, start + duration) if starts else ():
            loads[time] += demand
        tasks.append((build_interval(model, start, duration, bool(starts)), demand))
    if capacity == 1:
        model.say("no_overlap", *[interval for interval, _ in tasks])
    else:
        model.say("cumulative", capacity, *flat(tasks))


def post_rectangles(model: Planted) -> None:
    covered: set[tuple[int, int]] = set()
    sides = []
    for _ in range(model.random.randint(2, 5)):
        x, y, width, height = (model.random.randint(1, most) for most in (5, 5, 3, 3))
        cells = {(x + right, y + up) for right in range(width) for up in range(height)}
        is_present = covered.isdisjoint(cells)
        covered |= cells if is_present else set()
        sides += [build_interval(model, x, width, is_present), build_interval(model, y, height, True)]
    model.say("no_overlap_2d", *sides)


def post_cardinality(model: Planted) -> None:
    xs = model.scope(3, 15)
    counts = {value: model.values(xs).count(value) for value in map(model.any_value, xs[:4])}
    ranges = [
        (it, max(0, count - model.random.randint(0, 1)), count + it % 2) for it, count in counts.items()
    ]
    model.say("cardinality", len(xs), *xs, *flat(ranges))


def post_distinct_except(model: Planted) -> None:
    xs = model.scope(3, 12)
    exception = model.solution[xs[0]]
    others = {model.solution[x]: x for x in xs if model.solution[x] != exception}
    model.say(
        "distinct_except", exception, *others.values(), *[x for x in xs if model.solution[x] == exception]
    )


def post_lexicographic(model: Planted) -> None:
    xs = model.scope(4, 10)
    first, second = sorted([xs[: len(xs) // 2], xs[len(xs) // 2 :][: len(xs) // 2]], key=model.values)
    is_strict = model.values(first) < model.values(second) and model.random.random() < 0.5
    model.say("lex_less" if is_strict else "lex_less_or_equal", *first, *second)


def post_inverse(model: Planted) -> None:
    size = model.random.randint(2, 6)
    images = model.random.sample(range(size), size)
    values = images + [images.index(index) for index in range(size)]
    model.say("inverse", *[declare_near(model, value, -1) for value in values])


def post_bin_packing(model: Planted) -> None:
    items = [
        (model.random.randrange(3), model.random.randint(0, 6)) for _ in range(model.random.randint(2, 7))
    ]
    loads = [sum(size for number, size in items if number == bin_number) for bin_number in range(3)]
    bins, load_vars = ([declare_near(model, it, 0) for it in values] for values in (flat(items)[::2], loads))
    model.say("bin_packing", len(items), *bins, *flat(items)[1::2], *load_vars)


KINDS: list[Kind] = [
    post_cardinality,
    post_condition,
    post_distinct_except,
    post_exactly_one,
    post_lexicographic,
]
DECLARING_KINDS: list[Kind] = [post_bin_packing, post_inverse, post_rectangles, post_resource]
