% The natives number nodes from 0, and their edges are undirected.
predicate arcwise_connected(array [int] of int: from, array [int] of int: to, array [int] of var bool: ns);
predicate arcwise_spanning_connected(
    array [int] of int: from, array [int] of int: to, array [int] of var bool: es, int: node_count);
predicate arcwise_acyclic(array [int] of int: from, array [int] of int: to, array [int] of var bool: es);
predicate arcwise_single_path(
    array [int] of int: from, array [int] of int: to, array [int] of var bool: es, int: s, int: t);

function array [int] of int: arcwise_renumber(array [int] of int: nodes, array [int] of var bool: ns) =
    let { int: first = min(index_set(ns)) } in [node - first | node in nodes];

% The number of selected edges whose end in `ends` is `node`.
function var int: arcwise_degree(array [int] of int: ends, array [int] of var bool: es, int: node) =
    sum([es[e] | e in index_set(es) where ends[e] = node]);

% The selected edges join selected nodes, and connect them all. There may be none.
predicate arcwise_connected_subgraph(
    array [int] of int: from, array [int] of int: to, array [int] of var bool: ns, array [int] of var bool: es
) =
    forall(e in index_set(es))(es[e] -> (ns[from[e]] /\ ns[to[e]])) /\
    if length(ns) = 0 then
        true
    elseif forall(selected in ns)(lb(selected) = 1) then
        arcwise_spanning_connected(arcwise_renumber(from, ns), arcwise_renumber(to, ns), array1d(es), length(ns))
    else
        % Each edge becomes a node between its two ends.
        let { array [int] of int: middles = [length(ns) + e - 1 | e in 1..length(es)] } in
        arcwise_connected(
            arcwise_renumber(from, ns) ++ arcwise_renumber(to, ns), middles ++ middles, array1d(ns) ++ array1d(es))
    endif;

predicate arcwise_tree(
    array [int] of int: from, array [int] of int: to, var int: r,
    array [int] of var bool: ns, array [int] of var bool: es
) =
    ns[r] /\ sum(ns) = sum(es) + 1 /\ arcwise_connected_subgraph(from, to, ns, es) /\
    arcwise_acyclic(arcwise_renumber(from, ns), arcwise_renumber(to, ns), array1d(es));

% With ends that are not fixed, the degrees are left to the caller.
predicate arcwise_path_edges(
    array [int] of int: from, array [int] of int: to, var int: s, var int: t,
    array [int] of var bool: ns, array [int] of var bool: es
) =
    ns[s] /\ ns[t] /\
    if is_fixed(s) /\ is_fixed(t) /\ {fix(s), fix(t)} subset index_set(ns) then
        let { array [int] of int: ends = arcwise_renumber([fix(s), fix(t)], ns) } in
        arcwise_single_path(arcwise_renumber(from, ns), arcwise_renumber(to, ns), array1d(es), ends[1], ends[2])
    else
        arcwise_tree(from, to, s, ns, es)
    endif;

% One selected edge has each selected node as its end in `ends`, except that none has `exception`.
predicate arcwise_one_edge_each(
    array [int] of int: ends, var int: exception, array [int] of var bool: ns, array [int] of var bool: es
) = forall(n in index_set(ns))(arcwise_degree(ends, es, n) + (n = exception) = ns[n]);

predicate arcwise_path(
    array [int] of int: from, array [int] of int: to, var int: s, var int: t,
    array [int] of var bool: ns, array [int] of var bool: es
) =
    arcwise_path_edges(from, to, s, t, ns, es) /\
    forall(n in index_set(ns))(
        arcwise_degree(from, es, n) + arcwise_degree(to, es, n) + (n = s) + (n = t) = 2 * ns[n]);
