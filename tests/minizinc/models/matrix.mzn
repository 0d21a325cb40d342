array [0..1, -1..1] of var 0..2: a; var 0..1: r; var -2..1: c;
constraint a[r, c] = 2 /\ [4, 0, 2, 7][a[0, 0] + 1] > sum(a) - 2;
