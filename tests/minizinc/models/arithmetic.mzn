var -7..7: x; var -3..3: y; var int: z; var -2..3: e;
constraint x div y + x mod y = abs(z) - 2;
constraint z in -5..5 /\ (x * y < max(z, e) \/ min(x, y) > 1);
constraint e >= 0 -> y * y * e != x;
