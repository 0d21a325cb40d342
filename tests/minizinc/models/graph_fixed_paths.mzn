include "globals.mzn";
% It has a self-loop, and edges that are parallel and antiparallel.
array [int] of int: from = [1, 2, 3, 3, 4, 2, 4];
array [int] of int: to = [2, 3, 1, 4, 3, 3, 4];
array [1..2, 1..4] of var bool: ns;
array [1..2, 1..7] of var bool: es;
constraint path(from, to, 1, 4, ns[1, ..], es[1, ..]) /\ dpath(4, 7, from, to, 1, 4, ns[2, ..], es[2, ..]);
