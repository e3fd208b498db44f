include "cspc.mzn";

predicate fzn_disjunctive(array[int] of var int: start, array[int] of var int: size) =
  forall(it in size)(it >= 0) /\ if length(start) < 2 then true else cspc_no_overlap(start, size) endif;
