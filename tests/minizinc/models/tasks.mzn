include "globals.mzn";
array [1..3] of var 0..3: s; array [1..3] of var 0..2: d; var 0..2: r; var 1..2: capacity;
constraint cumulative(s, d, [1, r, 1], capacity) /\ disjunctive(s[1..2], d[1..2]) /\ disjunctive_strict(s[2..3], d[2..3]);
constraint sum(d) >= 4;
