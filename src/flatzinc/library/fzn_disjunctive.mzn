include "arcwise_scheduling.mzn";

predicate fzn_disjunctive(array [int] of var int: s, array [int] of var int: d) =
    arcwise_no_overlap(array1d(s), array1d(d), []);
