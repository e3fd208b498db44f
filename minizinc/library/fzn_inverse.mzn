include "cspc.mzn";

predicate fzn_inverse(array[int] of var int: f, array[int] of var int: g) =
  if length(f) != length(g) then false
  elseif length(f) = 0 then true
  else
    forall(it in f)(it in index_set(g)) /\ forall(it in g)(it in index_set(f)) /\
    cspc_inverse(f, min(index_set(f)), g, min(index_set(g)))
  endif;
