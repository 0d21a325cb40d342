predicate arcwise_inverse(array [int] of var int: f, int: first_f, array [int] of var int: g, int: first_g);

predicate fzn_inverse(array [int] of var int: f, array [int] of var int: invf) =
    if length(f) = 0 \/ length(invf) = 0 then length(f) = length(invf)
    else arcwise_inverse(array1d(f), min(index_set(f)), array1d(invf), min(index_set(invf))) endif;
