include "cspc.mzn";

predicate fzn_all_different_int(array[int] of var int: x) =
  if length(x) < 2 then true else cspc_all_different(x) endif;
