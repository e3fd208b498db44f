include "fzn_table_int.mzn";

predicate fzn_table_bool(array[int] of var bool: x, array[int, int] of bool: rows) =
  fzn_table_int([bool2int(it) | it in x],
                array2d(index_set_1of2(rows), index_set_2of2(rows), [bool2int(it) | it in array1d(rows)]));
