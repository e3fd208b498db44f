include "cspc.mzn";

predicate fzn_cumulative(array[int] of var int: start, array[int] of var int: size,
                         array[int] of var int: demand, var int: capacity) =
  if length(start) = 0 then true else cspc_cumulative(start, size, demand, capacity) endif;
