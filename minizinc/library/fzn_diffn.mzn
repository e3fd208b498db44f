include "cspc.mzn";

% Here a box with no area may not lie inside another, which the global allows, so its pairs are spelled out.
predicate fzn_diffn(array[int] of var int: x, array[int] of var int: y,
                    array[int] of var int: width, array[int] of var int: height) =
  let {
    set of int: solid = {i | i in index_set(x) where cspc_is_at_least(width[i], 1) /\ cspc_is_at_least(height[i], 1)}
  } in
  cspc_no_overlap_2d_among(solid, x, y, width, height) /\
  forall(i, j in index_set(x) where i < j /\ not (i in solid /\ j in solid))(
    cspc_boxes_apart(i, j, x, y, width, height)
  );
