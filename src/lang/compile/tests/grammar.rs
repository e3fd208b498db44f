//! Templates for every kind of expression. `$` and a capital stand for an expression of that kind.

/// The expressions of one type. The simplest come first.
pub(super) struct Kind {
    pub(super) letter: char,
    /// Their own holes lead to no cycle.
    pub(super) leaves: &'static [&'static str],
    pub(super) compounds: &'static [&'static str],
    /// Those with a real that depends on variables, which only a factor or an output may have.
    pub(super) with_reals: &'static [&'static str],
}

/// Each variable, its index sets, its number of elements, and domains with their sizes. The first is the least.
#[rustfmt::skip]
pub(super) const VARIABLES: &[(&str, &str, u32, &[Domain])] = &[
    ("x", "", 1, &[("{1}", 1), ("0..2", 3), ("-1..3", 5), ("1..4", 4), ("{-2, 0, 3}", 3), ("1..2", 2)]),
    ("y", "", 1, &[
        ("{2}", 1), ("0..1", 2), ("1..3", 3), ("{0, 1, 3}", 3), ("-1..2", 4), ("1..3", 3), ("{1, 1000}", 2),
        ("{1, 2 ^ 53, 2 ^ 53 + 1}", 3), ("{-(2 ^ 60) - 1, 2, 2 ^ 60 - 1}", 3),
    ]),
    ("p", "", 1, &[("bool", 2)]),
    ("s", "", 1, &[("{medium}", 1), ("Size", 3), ("{small, large}", 2), ("medium..large", 2)]),
    ("w", "", 1, &[("{\"b\"}", 1), ("{\"a\", \"c\"}", 2), ("{\"\", \"a\", \"b\"}", 3)]),
    ("a", "[j in 1..3]", 3, &[("{j mod 3 + 1}", 1), ("1..2", 2), ("1..3", 3), ("j - 1..j", 2), ("1..3", 3)]),
    ("m", "[j in 0..1, k in 1..2 where j < k]", 3, &[("{j + k}", 1), ("0..1", 2), ("{j, k + 1}", 2)]),
    ("t", "[Size]", 3, &[("{small}", 1), ("Size", 3), ("small..medium", 2)]),
];

pub(super) type Domain = (&'static str, usize);

/// Each name and its declaration, which mentions only variables and `Size`.
pub(super) const DECLARATIONS: &[(&str, &str)] = &[
    ("xs", "let xs = [x, y, 2];"),
    ("flags", "let flags = [p, true, false];"),
    ("grid", "param grid[0..1, 1..3]: int = [[4, 0, 2], [1, 3, 1]];"),
    ("far", "param far[i in {-1, 3, 1000}]: int = i mod 7;"),
    ("upper", "param upper[i in 0..3, j in 0..3 where i < j]: int = i + j;"),
    ("ragged", "param ragged: list of list of int = [[2, 1], [3], [1, 1, 0]];"),
    ("allowed", "param allowed[Size]: set of int = [{0, 1}, {}, {3}];"),
    ("names", "param names[1..2]: string = [\"b\", \"c\"];"),
    ("named", "param named[{\"a\", \"b\"}]: int = [1, 2];"),
    ("pairs", "param pairs: list of (int, int) = [(0, 1), (3, 3), (1, 0)];"),
    ("rates", "param rates[0..2]: real = [0.5, 2, 1.25];"),
    ("either", "param either[{false, true}]: int = [2, 0];"),
    ("gap", "def gap(a, b) = abs(a - b);"),
    ("precedes", "def precedes(a, b) = a < b;"),
    ("first", "def first(a, b) = a;"),
    ("total", "def total(items) = sum(items);"),
];

#[rustfmt::skip]
pub(super) const KINDS: &[Kind] = &[
    // Integers that depend on variables.
    Kind {
        letter: 'I',
        leaves: &["x", "y", "x", "y", "x", "a[1]", "a[3]", "(x - y)", "m[0, 2]"],
        compounds: &[
            "($I + $N)", "($N - $I + $K)", "($I * $N)", "($K * $I)", "(-$I)", "($N div $I)", "($I mod $I)",
            "($I div 2)", "($I mod -3)", "($I ^ 2)", "($I ^ 3)", "($I ^ 1)", "($I ^ 0)", "abs($I)", "abs($C)",
            "gap($I, $N)", "first($I, $N)", "min($I, $N)", "max($N, $I, $C)", "round($I)", "floor($C)",
            "ceil($I)", "xs[$I]", "a[$I]", "m[$I, $I]", "m[$T]", "grid[$I, $I]", "grid[1, $I]", "grid[$T]",
            "grid[$C, $I]", "far[$I]", "upper[$I, $I]", "ragged[$I][$I]", "ragged[$I, 2]", "named[$S]",
            "either[$C]", "$H[$I]", "ord($M)", "(if $C then $N else $N)", "($C + $C)",
            "(if $C then $I else if $C then $C else $K)", "sum($G)", "total($O)", "product($G)",
            "size(ragged[$I])", "size(upper[_, $I])", "size([$L, $L][$I])", "size(if $C then $L else $L)",
            "min($G)", "max($G)", "count($B)", "sum($B)", "max($B)", "count_distinct($G)",
            "count_distinct([$T, $T, (1, 1)])", "count_distinct(v for v in [$S, $S] where $C)",
            "count_distinct([$M, $M])", "count_distinct(v for v in [$Q, $Q] where $C)",
            "count_distinct([($I, $Q), ($I, $Q)])", "sum(u * v for (u, v) in [$T, $T])",
            "sum(u for (u, v) in [($I, $Q), ($I, $Q)] where u < v)", "sum(v * $I for v in $E)",
        ],
        with_reals: &["round($R)", "floor($R)", "ceil($R)", "count_distinct([$R, $R, 1])"],
    },
    // Any integers.
    Kind { letter: 'N', leaves: &["$I", "$K", "$I"], compounds: &["$I", "$I", "$I", "$K"], with_reals: &[] },
    // Constant integers.
    Kind {
        letter: 'K',
        leaves: &["1", "0", "2", "3", "(-1)"],
        compounds: &[
            "($K + $K)", "($K * $K)", "($K div 2)", "round($Q)", "floor($Q)", "ceil($Q)", "size($E)", "sum($E)",
            "max(union($E, {1}))", "ord(large)", "size(chars(\"a{$K}\"))", "size($L)", "true",
            "(if $Q < $K then $K else $K)", "cycle([2, 3, 1], 1)[2]", "(2 ^ 53 + 1)",
        ],
        with_reals: &[],
    },
    // Constant reals.
    Kind {
        letter: 'Q',
        leaves: &[
            "0.5", "2.0", "1.0", "2.5", "(-0.5)", "0.0", "(6 / 2)", "(-1.0)", "(0.1 * 3 * 10)", "1e-30", "1e30",
            "(-1e19)", "(2.0 ^ 53)", "(2.0 ^ 60)", "(2.0 ^ 62)",
        ],
        compounds: &[
            "($K / 2)", "($Q + $K)", "($Q * $Q)", "(-$Q)", "abs($Q)", "sqrt(abs($K))", "exp(1)", "log(8)",
            "min($Q, $K)", "max($Q, $Q)", "sum(rates)", "rates[1]", "($Q ^ 2)", "(if $K < 2 then $Q else $K)",
        ],
        with_reals: &[],
    },
    // Reals that depend on variables. A sum of three is exact, since the order of its additions is not fixed.
    Kind {
        letter: 'R',
        leaves: &["(x / 2)", "(y * 1.0)", "rates[x]", "(x + 0.5)"],
        compounds: &[
            "($R + $Q)", "($I - $R)", "($R * $R)", "($I * $Q)", "($R / $I)", "($N / $R)", "(-$R)", "($R ^ 2)",
            "($R ^ 3)", "($R ^ 0)", "abs($R)", "sqrt($R)", "sqrt($I)", "exp(min(max($R, -9), 9))", "log($R)",
            "log($C)", "min($R, $N)", "max($Q, $I)", "gap($R, $I)", "rates[$I]", "[$R, $N][$I]",
            "(if $C then $R else $N)", "(if $C then $Q else $Q)", "sum(v / 2 for v in a where $C)",
            "sum([$R, $I])", "product(v for v in [$R, $Q] where $C)", "max(v for v in [$R, $R, $Q] where v < $I)",
            "min(v for v in rates where $C)", "sum(if $C then [$R] else [$I, $I])",
        ],
        with_reals: &[],
    },
    // Members.
    Kind {
        letter: 'M',
        leaves: &["s", "s", "t[small]"],
        compounds: &[
            "next($M)", "prev($M)", "max($M, $M)", "min($M, \"medium\")", "(if $C then $M else small)",
            "[Size.large, $M][$I]", "t[$M]", "min(v for v in Size where v > $M)",
        ],
        with_reals: &[],
    },
    // Strings.
    Kind {
        letter: 'S',
        leaves: &["w"],
        compounds: &[
            "names[$I]", "(if $C then $S else \"a\" ++ \"b\")", "max($S, $S)", "min($S, join([$K], \",\"))",
            "[$S, \"{small}\"][$I]", "max(v for v in chars(\"abc\") where v < $S)",
        ],
        with_reals: &[],
    },
    // Pairs of integers.
    Kind {
        letter: 'T',
        leaves: &["($I, $N)", "($N, $I)"],
        compounds: &[
            "($I, $N)", "($C + 0, $I)", "pairs[$I]", "(if $C then $T else $T)", "max($T, $T)", "[$T, $T][$I]",
            "min(v for v in [$T, $T] where $C)",
        ],
        with_reals: &[],
    },
    // Constant sets of integers.
    Kind {
        letter: 'E',
        leaves: &["(1..2)", "{0, 2}", "(0..<3)", "{1}"],
        compounds: &[
            "{$K, $K}", "(1..0)", "union($E, $E)", "intersection($E, $E)", "difference($E, [$K])", "indexes($L)",
            "{v * 2 for v in $E where v != $K}", "allowed[small]",
        ],
        with_reals: &[],
    },
    // Arrays of integers, with one integer index.
    Kind {
        letter: 'L',
        leaves: &["[$I, $N]", "a", "xs", "[$I]", "[$N, $I, $N]"],
        compounds: &[
            "[$I, $N]", "[$I, $C, $N]", "[v + $I for v in $E]", "($L ++ $L)", "a[2..3]", "a[{1, 3}]", "m[0, _]",
            "m[_, 2]", "[v for v in m]", "[v * $N for v in $L]", "(a[1..0] ++ [])",
        ],
        with_reals: &[],
    },
    // Arrays that variables may choose.
    Kind {
        letter: 'H',
        leaves: &["$L", "$L", "ragged[$I]"],
        compounds: &[
            "$L", "$L", "ragged[$I]", "upper[$I, _]", "upper[_, $I]", "grid[$I, 2..3]", "grid[_, $I]", "m[$I, _]",
            "(if $C then $L else $H)", "[$L, $L][$I]",
        ],
        with_reals: &[],
    },
    // Optional integers.
    Kind {
        letter: 'O',
        leaves: &["[v for v in $L where $C]", "[v for v in $L where v != $N]"],
        compounds: &[
            "[v for v in $L where $C]", "[v * $I for v in $E where v < $I]", "($O ++ $L)", "([$I] ++ $O)",
            "[u - v for u in [$I, $I] where $C, v in $E where u != v]",
        ],
        with_reals: &[],
    },
    // Whatever an aggregate of integers takes.
    Kind {
        letter: 'G',
        leaves: &["$L", "$O"],
        compounds: &["$L", "$O", "$O", "$H", "m", "m[{(0, 1), (1, 2)}]"],
        with_reals: &[],
    },
    // Lists of conditions.
    Kind {
        letter: 'B',
        leaves: &["[$C, $C]", "flags"],
        compounds: &[
            "[$C, $C, $C]", "[v == $N for v in $L]", "[$C for v in $L where v < $I]", "[v > $Q for v in $L where $C]",
            "(if $C then [$C] else [$C, $C])",
        ],
        with_reals: &[],
    },
    // Conditions.
    Kind {
        letter: 'C',
        leaves: &["(x <= y)", "p", "(x != $K)", "($I < $N)", "($I >= $Q)", "($I != $N)"],
        compounds: &[
            "($I == $N)", "($I != $N)", "($N < $I)", "($I >= $N)", "($I > $N)", "($N <= $I < $N)",
            "($I == $Q)", "($Q != $I)", "($I < $Q)", "($Q < $I)", "($I <= $Q)", "($Q <= $I)", "($C > $Q)",
            "($Q < $I <= $Q)", "($I > $Q >= $N)", "precedes($I, $Q)", "precedes($T, $T)", "(($I, $Q) <= ($N, $Q))",
            "(($I, $Q) in {(1, 0.5), (2, 2)})", "($K < $Q or $C)", "($Q in $E and $C)", "($M <= $M)",
            "($M != \"small\")", "($S < $S)", "($S == \"b\")", "($C == $C)", "($C < $C)", "($T == $T)",
            "($T != $T)", "($T >= $T)", "(($I, $M) != ($I, $M))", "((($I, $S), $C) < (($I, $S), $C))",
            "($H == $H)", "($L != $L)", "(not $C)", "($C and $C)", "($C or $C or $C)", "($C implies $C)",
            "($C iff $C)", "(if $C then $C else $C)", "[$C, $C][$I]", "first($C, $I)", "($I in $E)",
            "($I not in $E)", "($C in $E)", "($N in $H)", "($N not in $H)", "($N in $I..$N)",
            "($I not in $N..<$I)", "($I in allowed[$M])", "($N not in allowed[$M])",
            "($I in (if $C then $E else $E))", "($M in small..medium)", "($M in $M..<$M)", "($M not in [$M, large])",
            "($S in {\"a\", \"b\"})", "($S not in [$S, \"c\"])", "($T in pairs)", "($T not in pairs)",
            "($T in [$T, $T])", "($T in indexes(upper))", "(($I, $S, $M) in {(1, \"a\", small), (2, \"b\", medium)})",
            "($L in ragged)", "forall($B)", "exists($B)", "all_different($G)", "all_different([$T, $T, $T])",
            "all_different([$S, $S])", "all_different(t)", "all_different(v for v in [$Q, $Q] where $C)",
            "all_equal($H)", "all_equal([$T, $T])", "increasing($H)", "increasing([$S, $S, \"b\"])",
            "increasing([($Q, $I), ($Q, $I)])", "lex_less($H, $H)", "lex_less_eq($H, $H)",
            "lex_less([$T, $T], [$T])", "lex_less_eq([$S], [$S, $S])", "lex_less([($I, $Q)], [($I, $Q)])",
            "circuit($H)", "circuit(t)", "subcircuit($H)", "subcircuit(t)", "inverse($H, $H)",
            "inverse(t, t)", "no_overlap([$T, $T, $T])", "no_overlap((v, $N) for v in $L where v != $N)",
            "no_overlap(v for v in [$T, $T] where $C)", "no_overlap_2d([($I, $N, $N, 1), ($N, $I, 2, $N)])",
            "no_overlap_2d((v, $N, $N, $N) for v in $L where $C)", "cumulative([(v, $N, $N) for v in $L where v != $N], $N)",
            "cumulative([($I, 2, 1), ($I, $N, $C)], $N)",
            "regular($H, {(0, 1, 1), (1, 0, 0), (1, 2, 1), (1, 2, 0)}, 0, $E)",
            "regular([$M, $M], [(\"q\", small, \"q\"), (\"q\", medium, \"r\"), (\"r\", medium, \"r\")], \"q\", {\"r\"})",
            "regular([$S, $S], {(0, \"a\", 1), (0, \"b\", 0), (1, \"c\", 0)}, 0, $E)",
            "regular([$T], {(0, (1, 1), 1), (0, (1, 2), 0)}, 0, $E)",
            "(regular([$Q], {(0, 0.5, 1), (0, 2, 1)}, 0, $E) or $C)",
        ],
        with_reals: &[
            "($R < $R)", "($R == $I)", "($I <= $R)", "($R != $Q)", "($N < $R <= $Q)", "($R in $E)", "($R in $I..$N)",
            "($Q not in $N..$I)", "($I in {0.5, 2})", "($R not in [$R, $N])", "(($R, $I) in pairs)",
            "(($R, $I) < ($I, $R))", "all_different([$R, $R, $I])", "increasing([$R, $Q, $R])",
            "lex_less([$R, $I], $L)", "regular([$R, $I], {(0, 0.5, 1), (0, 1, 0), (1, 2, 1)}, 0, $E)",
        ],
    },
    // Weights, most of which cannot be negative.
    Kind {
        letter: 'W',
        leaves: &["$C", "abs($I)", "abs($R)", "(if $C then 0.3 else 0.1 + 0.2)"],
        compounds: &[
            "$C", "abs($I)", "abs($R)", "abs($Q)", "($W * $W)", "($W + $W)", "($W / (1 + $W))", "($W ^ 2)",
            "(if $C then $W else $W)", "exp((x - $C) / 2)", "rates[$I]", "max($R, 0)", "($R + 2)",
        ],
        with_reals: &[],
    },
];
