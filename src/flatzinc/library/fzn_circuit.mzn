predicate arcwise_circuit(array [int] of var int: x, int: first_node);

predicate fzn_circuit(array [int] of var int: x) =
    if length(x) = 0 then true else arcwise_circuit(array1d(x), min(index_set(x))) endif;
