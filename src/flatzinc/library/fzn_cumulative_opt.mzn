include "arcwise_scheduling.mzn";

predicate fzn_cumulative_opt(
    array [int] of var opt int: s, array [int] of var int: d, array [int] of var int: r, var int: b) =
    if length(s) = 0 then true
    else arcwise_cumulative(arcwise_starts(s), array1d(d), [occurs(v) | v in s], array1d(r), b) endif;
