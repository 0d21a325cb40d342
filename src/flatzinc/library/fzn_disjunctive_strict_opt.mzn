include "arcwise_scheduling.mzn";

predicate fzn_disjunctive_strict_opt(array [int] of var opt int: s, array [int] of var int: d) =
    arcwise_no_overlap(arcwise_starts(s), array1d(d), [occurs(v) | v in s]) /\
    arcwise_order_empty_tasks(arcwise_starts(s), array1d(d), [occurs(v) | v in s]);
