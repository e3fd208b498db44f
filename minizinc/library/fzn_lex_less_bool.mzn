include "cspc.mzn";

predicate fzn_lex_less_bool(array[int] of var bool: x, array[int] of var bool: y) =
  cspc_lex_less([bool2int(it) | it in x], [bool2int(it) | it in y]);
