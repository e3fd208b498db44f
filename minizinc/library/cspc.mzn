% The global constraints that cspc reads from FlatZinc. The fzn_*.mzn files route MiniZinc's globals to them.

predicate cspc_all_different(array[int] of var int: x);
predicate cspc_all_different_except_0(array[int] of var int: x);

% The rows are laid end to end.
predicate cspc_table(array[int] of var int: x, array[int] of int: rows);

% States and symbols count from 1. `next` has a row for each state, in which 0 means failure.
predicate cspc_regular(array[int] of var int: x, int: states, int: symbols, array[int] of int: next,
                       int: first, set of int: accepting);

% FlatZinc renumbers every array from 1, so these are told the index that the model gave the first element.
predicate cspc_circuit(array[int] of var int: x, int: first_index);
predicate cspc_subcircuit(array[int] of var int: x, int: first_index);
predicate cspc_inverse(array[int] of var int: f, int: f_first_index,
                       array[int] of var int: g, int: g_first_index);

% A proper prefix is less.
predicate cspc_lex_less(array[int] of var int: x, array[int] of var int: y);
predicate cspc_lex_less_eq(array[int] of var int: x, array[int] of var int: y);

% A task or a box with a size of 0 meets nothing. A negative size, demand or capacity is a failure.
predicate cspc_no_overlap(array[int] of var int: start, array[int] of var int: size);
predicate cspc_cumulative(array[int] of var int: start, array[int] of var int: size,
                          array[int] of var int: demand, var int: capacity);
predicate cspc_no_overlap_2d(array[int] of var int: x, array[int] of var int: y,
                             array[int] of var int: width, array[int] of var int: height);

function bool: cspc_is_at_least(var int: x, int: least) = if has_bounds(x) then lb(x) >= least else false endif;

predicate cspc_no_overlap_2d_among(set of int: boxes, array[int] of var int: x, array[int] of var int: y,
                                   array[int] of var int: width, array[int] of var int: height) =
  if card(boxes) < 2 then true
  else cspc_no_overlap_2d([x[i] | i in boxes], [y[i] | i in boxes],
                          [width[i] | i in boxes], [height[i] | i in boxes])
  endif;

predicate cspc_boxes_apart(int: i, int: j, array[int] of var int: x, array[int] of var int: y,
                           array[int] of var int: width, array[int] of var int: height) =
  x[i] + width[i] <= x[j] \/ x[j] + width[j] <= x[i] \/ y[i] + height[i] <= y[j] \/ y[j] + height[j] <= y[i];
