include "globals.mzn";
array [1..3] of var 0..2: x; array [1..3] of var 0..1: y; var 0..2: width;
constraint diffn(x, y, [2, width, 1], [1, 2, 1]) /\ diffn_nonstrict(y, x, [1, 1, width], [1, 1, 1]);
