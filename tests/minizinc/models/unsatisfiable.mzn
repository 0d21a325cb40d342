array [1..6] of var 1..5: x;
constraint forall (i, j in 1..6 where i < j) (x[i] != x[j]);
