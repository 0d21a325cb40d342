include "arcwise_scheduling.mzn";

predicate fzn_disjunctive_strict(array [int] of var int: s, array [int] of var int: d) =
    arcwise_no_overlap(array1d(s), array1d(d), []) /\
    arcwise_order_empty_tasks(array1d(s), array1d(d), [true | v in s]);
