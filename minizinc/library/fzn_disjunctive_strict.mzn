include "fzn_disjunctive.mzn";

% Here a task of size 0 may not lie inside another, which the global allows, so its pairs are spelled out.
predicate fzn_disjunctive_strict(array[int] of var int: start, array[int] of var int: size) =
  let { set of int: solid = {i | i in index_set(size) where cspc_is_at_least(size[i], 1)} } in
  fzn_disjunctive(start, size) /\
  forall(i, j in index_set(start) where i < j /\ not (i in solid /\ j in solid))(
    start[i] + size[i] <= start[j] \/ start[j] + size[j] <= start[i]
  );
