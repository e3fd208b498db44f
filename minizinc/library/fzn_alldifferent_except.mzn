include "fzn_all_different_int.mzn";
include "fzn_alldifferent_except_0.mzn";

% The excepted values all become 0, and no other value does.
predicate fzn_alldifferent_except(array[int] of var int: xs, set of int: except) =
  if card(except) = 0 then fzn_all_different_int(xs)
  elseif card(except) = 1 then fzn_alldifferent_except_0([it - min(except) | it in xs])
  else fzn_alldifferent_except_0([if it in except then 0 else it - min(except) endif | it in xs])
  endif;
