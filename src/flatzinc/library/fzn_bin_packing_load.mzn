predicate arcwise_bin_packing(array [int] of var int: load, array [int] of var int: bin, array [int] of int: w, int: first);

predicate fzn_bin_packing_load(array [int] of var int: load, array [int] of var int: bin, array [int] of int: w) =
    arcwise_bin_packing(
        array1d(load), array1d(bin), array1d(w), if length(load) = 0 then 0 else min(index_set(load)) endif);
