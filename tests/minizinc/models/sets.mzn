var set of 1..4: s; var set of 2..5: t;
constraint card(s intersect t) = 1 /\ not (s subset t) /\ not (3 in s diff t);
