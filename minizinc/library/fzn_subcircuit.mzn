include "cspc.mzn";

predicate fzn_subcircuit(array[int] of var int: x) =
  if length(x) = 0 then true
  else forall(it in x)(it in index_set(x)) /\ cspc_subcircuit(x, min(index_set(x)))
  endif;
