include "globals.mzn";
% It has a self-loop, and edges that are parallel and antiparallel.
array [int] of int: from = [1, 2, 3, 3, 4, 2, 4];
array [int] of int: to = [2, 3, 1, 4, 3, 3, 4];
array [1..4] of var bool: ns;
array [1..7] of var bool: es;
var 1..4: s;
var 1..4: t;
constraint dpath(4, 7, from, to, s, t, ns, es);
