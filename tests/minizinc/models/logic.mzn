array [1..5] of var bool: b; var {-4, 0, 1, 9}: x; var 0..4: i;
constraint xorall(b) /\ (b[i] -> x in {0, 9}) /\ (b[1] <-> x > i) /\ sum(b) <= 3;
