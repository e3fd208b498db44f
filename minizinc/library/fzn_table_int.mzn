include "cspc.mzn";

predicate fzn_table_int(array[int] of var int: x, array[int, int] of int: rows) =
  if length(x) = 0 then card(index_set_1of2(rows)) > 0
  elseif length(rows) = 0 then false
  else cspc_table(x, array1d(rows))
  endif;
