predicate arcwise_table_bool(array [int] of var bool: x, array [int] of bool: cells);

predicate fzn_table_bool(array [int] of var bool: x, array [int, int] of bool: t) =
    if length(x) = 0 then true else arcwise_table_bool(array1d(x), array1d(t)) endif;
