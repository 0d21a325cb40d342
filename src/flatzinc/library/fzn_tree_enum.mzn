include "arcwise_graphs.mzn";

predicate fzn_tree(
    array [int] of int: from, array [int] of int: to, var int: r,
    array [int] of var bool: ns, array [int] of var bool: es
) = arcwise_tree(from, to, r, ns, es);
