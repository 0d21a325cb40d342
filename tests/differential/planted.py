"""Random models of every constraint that arcwise and Gecode share, each built around a known solution."""

import math
import random
from collections.abc import Callable

from workloads import Instance, flat

# Sizes on either side of the lane and word edges, and of the size from which a domain has a window.
EDGE_SIZES = [8, 9, 16, 17, 32, 33, 63, 64, 65, 128, 129, 513, 700]
EQUAL, UNEQUAL, AT_MOST, AT_LEAST = range(4)


class Planted(Instance):
    """An instance in which `solution` satisfies every constraint."""

    def __init__(self, seed: int, kinds: list["Kind"], declaring_kinds: list["Kind"]) -> None:
        """`declaring_kinds` add variables, so they are of no use in leaving fewer solutions."""
        super().__init__()
        self.random = random.Random(seed)
        self.domains: list[list[int]] = []
        self.solution: list[int] = []
        self.pinned: set[int] = set()
        self.declaring_kinds, kinds = declaring_kinds, kinds + declaring_kinds
        self.kinds = self.random.sample(kinds, self.random.choice([1, 2, 3, 5, len(kinds)]))
        # Near neighbours make a model that counting takes apart; far ones leave it to the search.
        self.reach = self.random.choice([4, 8, 1000])
        usual, odd_share = self.random.choice([2, 3, 4, 6, 9, 12]), self.random.choice([0, 0, 0.1, 0.5])
        wanted = self.random.choice([10, 14, 20, 40, 150])
        while self.var_count < wanted or math.prod(map(len, self.domains)) < 10**12:
            self.declare(self.odd_domain() if self.random.random() < odd_share else list(range(usual)))

    def odd_domain(self) -> list[int]:
        size = self.random.choice(EDGE_SIZES) if self.random.random() < 0.3 else self.random.randint(1, 12)
        start = self.random.randint(-6, 3)
        return sorted(self.random.sample(range(start, start + size + self.random.choice([0, size])), size))

    def declare(self, values: list[int], planted: int | None = None) -> int:
        self.domains.append(values)
        self.solution.append(self.random.choice(values) if planted is None else planted)
        return self.var(values)

    def derive(self, word: str, numbers: list[int], values: set[int], planted: int) -> None:
        self.say(word, *numbers)
        self.domains.append(sorted(values))
        self.solution.append(planted)
        self.var_count += 1

    def scope(self, least: int, most: int, repeats: bool = False) -> list[int]:
        size, centre = self.random.randint(least, most), self.random.randrange(self.var_count)
        reach = max(self.reach, size)
        near = range(max(0, centre - reach), min(self.var_count, centre + reach + 1))
        xs = self.random.sample(near, min(size, len(near)))
        return [*xs, xs[0]] if repeats and self.random.random() < 0.1 else xs

    def values(self, xs: list[int]) -> list[int]:
        return [self.solution[x] for x in xs]

    def any_value(self, x: int) -> int:
        return self.random.choice(self.domains[x])

    def maybe_guard(self) -> bool:
        """May put a condition on the next statement. Says whether the solution must satisfy it."""
        if self.random.random() > 0.15:
            return True
        (x,) = self.scope(1, 1)
        value = self.any_value(x)
        self.say("when", x, value)
        return self.solution[x] == value

    def constrain(self, count: int) -> None:
        for _ in range(count):
            self.random.choice(self.kinds)(self)

    def tighten(self) -> None:
        """Leaves fewer solutions. Some variables get their values, so that in the end there is just one."""
        self.kinds = [kind for kind in self.kinds if kind not in self.declaring_kinds] or [comparison]
        self.constrain(self.var_count // 3)
        free = [x for x in range(self.var_count) if x not in self.pinned]
        for x in self.random.sample(free, min(len(free), 1 + len(free) // 6)):
            self.pinned.add(x)
            self.say("linear_eq", self.solution[x], 1, x)


Kind = Callable[[Planted], None]


def comparison(model: Planted) -> None:
    x, y = sorted(model.scope(2, 2), key=model.solution.__getitem__)
    gap = model.solution[x] - model.solution[y]
    if gap == 0 or model.random.random() < 0.1:
        model.say("shift", x, y, gap)
    else:
        model.say(model.random.choice(["ne", "lt"]), x, y)


def distinct(model: Planted) -> None:
    by_value = {model.solution[x]: x for x in model.scope(3, 30)}
    model.say("distinct", *by_value.values())


def permutation(model: Planted, word: str = "distinct") -> None:
    """New variables that form one cycle. Most have few values, or their orders would swamp the count."""
    size = model.random.choice([4, 6, 9, 12, 20, 70] if model.var_count < 200 else [4])
    order = model.random.sample(range(size), size)
    after = dict(zip(order, order[1:] + order[:1]))
    spare = model.random.choice([2, 3, size] if size < 10 else [1, 2])
    others = [model.random.sample(range(-1, size + 1), spare) for _ in range(size)]
    model.say(word, *[model.declare(sorted({after[at], *others[at]}), after[at]) for at in range(size)])


def circuit(model: Planted) -> None:
    permutation(model, "circuit")


def table(model: Planted) -> None:
    xs = model.scope(2, 5)
    size = min(3000, math.prod(len(model.domains[x]) for x in xs))
    rows = [[model.any_value(x) for x in xs] for _ in range(int(size * model.random.uniform(0.2, 1.5)) + 1)]
    relation = model.relation(len(xs), [model.values(xs), *rows])
    model.maybe_guard()
    model.say("table", relation, *xs)


def linear(model: Planted) -> None:
    xs = model.scope(2, model.random.choice([3, 4, 8, 25]), repeats=True)
    choices = model.random.choice([[1], [1, -1], [-3, -2, -1, 0, 1, 2, 5, 70]])
    factors = [model.random.choice(choices) for _ in xs]
    total = sum(factor * value for factor, value in zip(factors, model.values(xs)))
    word, slack = model.random.choice(
        [("linear_eq", 0), ("linear_le", 0), ("linear_le", 2), ("linear_ne", 1)]
    )
    model.say(word, total + (slack if model.maybe_guard() else -2), *flat(zip(factors, xs)))


def element(model: Planted) -> None:
    xs = model.scope(2, 12, repeats=True)
    at = model.random.randrange(len(xs))
    fitting = [x for x in range(model.var_count) if model.solution[x] == at]
    index = model.random.choice(fitting) if fitting else model.declare(list(range(-1, len(xs) + 2)), at)
    result = model.random.choice(
        [x for x in range(model.var_count) if model.solution[x] == model.solution[xs[at]]]
    )
    if model.random.random() < 0.6:
        model.say("element", index, result, *xs)
    else:
        model.say("lookup", index, result, *model.values(xs))


def clause(model: Planted) -> None:
    xs = model.scope(2, 6, repeats=True)
    choices = [(x, model.any_value(x), int(model.random.random() < 0.7)) for x in xs]
    if not any((model.solution[x] == value) == equal for x, value, equal in choices):
        choices[0] = (xs[0], choices[0][1], 1 - choices[0][2])
    model.say("clause", *flat(choices))


def occurrences(model: Planted) -> None:
    xs = model.scope(3, 20, repeats=True)
    value, test = model.any_value(xs[0]), model.random.choice([EQUAL, EQUAL, UNEQUAL, AT_MOST, AT_LEAST])
    target = model.values(xs).count(value) + (test == UNEQUAL)
    fitting = [x for x in range(model.var_count) if model.solution[x] == target]
    if fitting and model.random.random() < 0.4:
        model.say("occurrences_var", test, value, model.random.choice(fitting), *xs)
    else:
        model.say("occurrences", test, value, target, *xs)


def regular(model: Planted) -> None:
    xs, states = model.scope(3, 30), model.random.choice([2, 3, 6, 70])
    symbols = sorted({value for x in xs for value in model.domains[x][:12]})
    pairs = [(state, symbol) for state in range(states) for symbol in symbols]
    moves = {pair: model.random.randrange(states) for pair in pairs if model.random.random() < 0.75}
    state = 0
    for symbol in model.values(xs):
        state = moves.setdefault((state, symbol), model.random.randrange(states))
    accepting = {state, *model.random.sample(range(states), states // 3)}
    steps = flat((*pair, after) for pair, after in moves.items())
    model.say("regular", len(xs), len(accepting), *xs, *accepting, *steps)


def checksum(model: Planted) -> None:
    xs, modulus = model.scope(2, 9, repeats=True), model.random.choice([2, 3, 7])
    total = sum(place * value for place, value in enumerate(model.values(xs), 1))
    model.say("checksum", modulus, total % modulus, *xs)


def derived(model: Planted) -> None:
    (x, y), divisor = model.scope(2, 2), model.random.choice([2, 3, 40])
    if model.random.random() < 0.6 or len(model.domains[x]) * len(model.domains[y]) > 5000:
        values = {abs(value) // divisor for value in model.domains[x]}
        model.derive("quotient", [x, divisor], values, abs(model.solution[x]) // divisor)
    else:
        values = {max(a, b) for a in model.domains[x] for b in model.domains[y]}
        model.derive("larger", [x, y], values, max(model.values([x, y])))
    table(model)


KINDS: list[Kind] = [
    checksum,
    clause,
    comparison,
    derived,
    distinct,
    element,
    linear,
    occurrences,
    regular,
    table,
]
DECLARING_KINDS: list[Kind] = [circuit, permutation]
