include "globals.mzn";
% It has a self-loop, and edges that are parallel and antiparallel.
array [int] of int: from = [1, 2, 3, 3, 4, 2, 4];
array [int] of int: to = [2, 3, 1, 4, 3, 3, 4];
array [1..4] of var bool: ns;
array [1..7] of var bool: es;
var 2..3: root;
constraint tree(4, 7, from, to, root, ns, es);
