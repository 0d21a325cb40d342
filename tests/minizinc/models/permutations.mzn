include "globals.mzn";
array [3..7] of var 3..7: next; array [3..7] of var 0..9: previous; array [-1..2] of var -1..2: tour;
constraint circuit(next) /\ inverse(next, previous) /\ subcircuit(tour);
constraint all_different([next[i] + i | i in 3..5]) /\ lex_less(tour, [1, 0, 2]);
