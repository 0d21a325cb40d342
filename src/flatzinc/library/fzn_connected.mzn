include "arcwise_graphs.mzn";

predicate fzn_connected(
    array [int] of int: from, array [int] of int: to,
    array [int] of var bool: ns, array [int] of var bool: es
) = exists(ns) /\ arcwise_connected_subgraph(from, to, ns, es);
