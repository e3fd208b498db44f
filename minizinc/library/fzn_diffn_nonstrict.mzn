include "cspc.mzn";

% MiniZinc allows a negative size, which the global does not, so the pairs of such a box are spelled out.
predicate fzn_diffn_nonstrict(array[int] of var int: x, array[int] of var int: y,
                              array[int] of var int: width, array[int] of var int: height) =
  let {
    set of int: plain = {i | i in index_set(x) where cspc_is_at_least(width[i], 0) /\ cspc_is_at_least(height[i], 0)}
  } in
  cspc_no_overlap_2d_among(plain, x, y, width, height) /\
  forall(i, j in index_set(x) where i < j /\ not (i in plain /\ j in plain))(
    exists(k in [i, j])(width[k] = 0 \/ height[k] = 0) \/ cspc_boxes_apart(i, j, x, y, width, height)
  );
