include "arcwise_graphs.mzn";

predicate fzn_dpath(
    array [int] of int: from, array [int] of int: to, var int: s, var int: t,
    array [int] of var bool: ns, array [int] of var bool: es
) = arcwise_path_edges(from, to, s, t, ns, es) /\
    arcwise_one_edge_each(to, s, ns, es) /\ arcwise_one_edge_each(from, t, ns, es);
