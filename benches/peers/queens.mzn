% The pairwise model of examples/queens.csp.
int: n;
array[1..n] of var 1..n: queen;

constraint forall(i in 1..n, j in i + 1..n)(
    queen[i] != queen[j] /\ abs(queen[i] - queen[j]) != j - i
);

solve satisfy;
