include "arcwise_scheduling.mzn";

predicate fzn_cumulative(array [int] of var int: s, array [int] of var int: d, array [int] of var int: r, var int: b) =
    if length(s) = 0 then true else arcwise_cumulative(array1d(s), array1d(d), [], array1d(r), b) endif;
