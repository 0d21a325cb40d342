array [1..8] of var 0..3: x;
constraint sum (i in 1..8) ((7 * i mod 11 + 3) * x[i]) <= 61;
solve :: restart_luby(50) maximize sum (i in 1..8) ((5 * i mod 13 + 2) * x[i]) - x[1] * x[2];
