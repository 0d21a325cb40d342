include "globals.mzn";
array [1..5] of var 1..3: x; array [1..2] of var bool: b;
constraint regular(x, 3, 3, [| 1, 2, 0 | 3, 0, 1 | 3, 1, 2 |], 1, {1, 3});
constraint regular_nfa(x, 2, 3, [| {1, 2}, {1}, {2} | {}, {1, 2}, {1} |], 1, {2});
constraint table(x[1..2], [| 1, 2 | 2, 3 | 1, 1 | 4, 1 |]) /\ table(b, [| true, false | false, false |]);
