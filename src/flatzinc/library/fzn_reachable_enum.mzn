include "arcwise_graphs.mzn";

predicate fzn_reachable(
    array [int] of int: from, array [int] of int: to, var int: r,
    array [int] of var bool: ns, array [int] of var bool: es
) = ns[r] /\ arcwise_connected_subgraph(from, to, ns, es);
