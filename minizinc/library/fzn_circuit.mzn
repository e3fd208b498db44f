include "cspc.mzn";

% In MiniZinc no node of a circuit is its own successor, not even a lone one.
predicate fzn_circuit(array[int] of var int: x) =
  if length(x) < 2 then length(x) = 0
  else forall(i in index_set(x))(x[i] in index_set(x) /\ x[i] != i) /\ cspc_circuit(x, min(index_set(x)))
  endif;
