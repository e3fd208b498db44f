include "cspc.mzn";

predicate fzn_alldifferent_except_0(array[int] of var int: x) =
  if length(x) < 2 then true else cspc_all_different_except_0(x) endif;
