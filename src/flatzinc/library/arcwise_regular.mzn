% `d` has a row for each state from 1, and a column for each of `symbols`.
predicate arcwise_regular(
    array [int] of var int: x, set of int: symbols, array [int] of int: d, int: q0, set of int: F);
predicate arcwise_regular_nfa(
    array [int] of var int: x, set of int: symbols, array [int] of set of int: d, int: q0, set of int: F);
