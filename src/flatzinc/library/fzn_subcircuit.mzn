predicate arcwise_subcircuit(array [int] of var int: x, int: first_node);

predicate fzn_subcircuit(array [int] of var int: x) =
    if length(x) = 0 then true else arcwise_subcircuit(array1d(x), min(index_set(x))) endif;
