include "globals.mzn";
array [1..3, 1..3] of int: duration = [| 30, 20, 25 | 15, 40, 10 | 35, 10, 30 |];
array [1..3, 1..3] of var 0..250: start; var int: makespan;
constraint forall (job in 1..3) (makespan >= start[job, 3] + duration[job, 3]);
constraint forall (job in 1..3, step in 1..2) (start[job, step] + duration[job, step] <= start[job, step + 1]);
constraint forall (step in 1..3) (disjunctive(start[.., step], duration[.., step]));
solve :: warm_start([makespan], [200]) :: int_search(start, smallest, indomain_min) minimize makespan;
