include "cspc.mzn";

predicate fzn_lex_lesseq_bool(array[int] of var bool: x, array[int] of var bool: y) =
  cspc_lex_less_eq([bool2int(it) | it in x], [bool2int(it) | it in y]);
