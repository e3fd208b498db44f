include "fzn_regular.mzn";

% The symbols index `next`, so they are a range.
predicate fzn_regular_set(array[int] of var int: x, int: states, set of int: symbols,
                          array[int, int] of int: next, int: first, set of int: accepting) =
  fzn_regular([it - min(symbols) + 1 | it in x], states, card(symbols), next, first, accepting);

% The older name. The standard library marks it as deprecated, which is an error unless it is defined here.
predicate fzn_regular(array[int] of var int: x, int: states, set of int: symbols,
                      array[int, int] of int: next, int: first, set of int: accepting) =
  fzn_regular_set(x, states, symbols, next, first, accepting);
