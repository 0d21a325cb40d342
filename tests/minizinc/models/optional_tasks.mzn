include "globals.mzn";
array [1..3] of var opt 0..3: s;
constraint cumulative(s, [2, 2, 3], [1, 2, 1], 2) /\ disjunctive(s, [1, 0, 2]);
constraint disjunctive([s[1], <>, s[2]], [1, 1, 1]) /\ cumulative([<>, s[2], s[3]], [1, 1, 1], [3, 1, 1], 2);
