include "globals.mzn";
array [0..3] of var bool: ns;
array [2..6] of var bool: es;
var 1..2: root;
constraint reachable(array1d(2..6, [0, 1, 2, 2, 3]), array1d(2..6, [1, 2, 0, 3, 2]), root, ns, es);
