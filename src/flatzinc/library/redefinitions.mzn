% A set variable becomes one Boolean for each possible member.
include "nosets.mzn";
