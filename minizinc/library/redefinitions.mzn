% cspc has no set variables: each becomes one Boolean for each possible member.
include "nosets.mzn";
