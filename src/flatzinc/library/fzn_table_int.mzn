predicate arcwise_table_int(array [int] of var int: x, array [int] of int: cells);

predicate fzn_table_int(array [int] of var int: x, array [int, int] of int: t) =
    if length(x) = 0 then true else arcwise_table_int(array1d(x), array1d(t)) endif;
