include "cspc.mzn";

predicate fzn_regular(array[int] of var int: x, int: states, int: symbols, array[int, int] of int: next,
                      int: first, set of int: accepting) =
  if length(x) = 0 then first in accepting
  else forall(it in x)(it in 1..symbols) /\ cspc_regular(x, states, symbols, array1d(next), first, accepting)
  endif;
