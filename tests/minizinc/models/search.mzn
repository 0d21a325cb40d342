include "globals.mzn";
array [1..7] of var 1..7: q; var bool: b;
constraint all_different(q) /\ all_different([q[i] + i | i in 1..7]) /\ all_different([q[i] - i | i in 1..7]);
constraint b -> q[1] < q[7];
solve :: seq_search([
    bool_search([b], input_order, indomain_max),
    int_search(q[4..5], input_order, indomain_reverse_split),
    int_search(q, input_order, indomain_min)
]) satisfy;
