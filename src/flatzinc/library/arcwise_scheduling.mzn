% An empty `present` means that every task is present. A task of duration 0 occupies nothing.
predicate arcwise_cumulative(
    array [int] of var int: s, array [int] of var int: d, array [int] of var bool: present,
    array [int] of var int: r, var int: b);
predicate arcwise_no_overlap(array [int] of var int: s, array [int] of var int: d, array [int] of var bool: present);
predicate arcwise_no_overlap_2d(
    array [int] of var int: x, array [int] of var int: dx, array [int] of var int: y, array [int] of var int: dy);

% A task of duration 0 may not lie inside another either.
predicate arcwise_order_empty_tasks(array [int] of var int: s, array [int] of var int: d, array [int] of var bool: present) =
    forall (i, j in index_set(s) where i < j /\ min(lb(d[i]), lb(d[j])) <= 0) (
        not present[i] \/ not present[j] \/ s[i] + d[i] <= s[j] \/ s[j] + d[j] <= s[i]);

% Rectangles whose sides are all at least `min_side` are left to the solver, and the others are kept apart in pairs.
predicate arcwise_diffn(
    array [int] of var int: x, array [int] of var int: y, array [int] of var int: dx, array [int] of var int: dy,
    int: min_side) =
    let { set of int: N = {i | i in index_set(x) where min(lb(dx[i]), lb(dy[i])) >= min_side} } in
    arcwise_no_overlap_2d([x[i] | i in N], [dx[i] | i in N], [y[i] | i in N], [dy[i] | i in N]) /\
    forall (i, j in index_set(x) where i < j /\ not (i in N /\ j in N)) (
        exists (k in {i, j} where min_side = 0) (dx[k] = 0 \/ dy[k] = 0) \/
        x[i] + dx[i] <= x[j] \/ x[j] + dx[j] <= x[i] \/ y[i] + dy[i] <= y[j] \/ y[j] + dy[j] <= y[i]);

% `deopt` of a constant absent value would make the whole constraint false.
function array [int] of var int: arcwise_starts(array [int] of var opt int: s) =
    [if ub(bool2int(occurs(v))) > 0 then deopt(v) else 0 endif | v in s];
