include "globals.mzn";
array [1..5] of var 0..3: x; var 0..5: n; var 1..3: v; array [2..3] of var 0..9: load; array [1..3] of var 1..3: bin;
constraint alldifferent_except_0(x) /\ count(x, 0, n) /\ count(x, v, 1) /\ lex_lesseq(x[1..2], x[3..5]);
constraint global_cardinality(x, [0, 2], [2, 0], [3, 1]) /\ bin_packing_load(load, bin, [2, 3, 4]) /\ load[2] < n + 2;
