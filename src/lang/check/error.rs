//! What can be wrong with a model's names and types.

use crate::base::calendar::{Calendar, CalendarError};
use crate::base::diagnostic::{Code, Diag, Span};
use crate::lang::syntax::messages;
use crate::lang::tabulated::tabulated;

messages! {
    /// Types arrive as phrases, such as "a set of integers".
    pub(super) enum CheckError {
        UnknownName { name: String, help: Option<String>, open_enum: Option<String> } => error(Code("unknown-name"),
            format!("nothing is named `{name}`"),
            help.clone().unwrap_or_else(|| how_to_declare(name, open_enum.as_deref())));
        UndeclaredMembers(names: Vec<String>) => error(Code("unknown-name"),
            format!("nothing is named `{}`", names.join("` or `")),
            format!("declare them above with `enum Kind = {{{}}};`, and write `Kind` here", names.join(", ")));
        UsedBeforeDeclaration { name: String, declared: Span } => error(Code("used-before-declaration"),
            format!("`{name}` is used before its declaration is complete"),
            format!("declare `{name}` in a statement above this one")) at declared: "declared here";
        OutOfScope { name: String, declared: Span } => error(Code("out-of-scope"),
            format!("`{name}` exists only inside the block, generator or function that names it"),
            format!("move this inside, or declare `{name}` here too")) at declared: "declared here";
        Redeclared { name: String, first: Span } => error(Code("redeclared"),
            format!("`{name}` is declared twice"),
            "rename or remove one of them; a name keeps its value, and `constraint` says what a variable must equal") at first: "first declared here";
        DomainFirst { name: String, domain: String } => error(Code("foreign-syntax"),
            "a declaration's name comes first, and its domain or type after the `:`",
            format!("write `var {name}: {domain};`"));
        UnknownMember { name: String, owner: String, declared: Span, help: Option<String> } => error(Code("unknown-member"),
            format!("`{owner}` has no member `{name}`"),
            help.clone().unwrap_or(format!("use one of the members of `{owner}`, or add `{name}` to it"))) at declared: "declared here";
        AmbiguousMember { name: String, enums: Vec<String> } => error(Code("ambiguous-member"),
            format!("`{name}` is a member of `{}`", enums.join("` and of `")),
            format!("write `{}.{name}`", enums.join(&format!(".{name}` or `"))));
        NotAnEnum(name: String) => error(Code("not-an-enum"),
            format!("`{name}` is not an enum, so `.` cannot follow it"),
            "`.` names a member, as in `Color.red`, or a part of a record; functions are called as in `size(xs)`");
        NotAVariable(name: String) => error(Code("not-a-variable"),
            format!("`over` takes variables, and `{name}` is not one"), "list names that `var` declares");
        UnknownFunction { name: String, help: Option<String> } => error(Code("unknown-function"),
            format!("there is no function `{name}`"),
            help.clone().unwrap_or(format!("define it above, as in `def {name}(x) = ...;`")));
        FunctionAsValue(name: String) => error(Code("function-as-value"),
            format!("`{name}` is a function, and no value has that name"),
            format!("call it, as in `{name}(...)`, or declare `{name}` with `param`, `var` or `let`"));
        ValueAsFunction { name: String, help: String } => error(Code("value-as-function"),
            format!("`{name}` is not a function"), help);
        BuiltinRedefined(name: String) => error(Code("redeclared"),
            format!("`{name}` is a built-in function already"), "choose another name");
        Recursive(name: String) => error(Code("recursive-function"),
            format!("`{name}` calls itself, and functions cannot be recursive"),
            "use a generator instead, as in `product(i for i in 1..n)`");
        ArgumentCount { name: String, given: usize, usage: String } => error(Code("argument-count"),
            format!("`{name}` cannot be called with {}", counted(*given, "argument", "arguments")),
            format!("write `{usage}`"));
        Mismatch { expected: String, found: String, help: String } => error(Code("type-mismatch"),
            format!("expected {expected}, but this is {found}"), help);
        Incomparable { left: String, right: String, help: String } => error(Code("incomparable"),
            format!("{left} cannot be compared with {right}"), help);
        Unordered(found: String) => error(Code("incomparable"),
            format!("{found} has no order"),
            "compare arrays with `lex_less` or `lex_less_eq`; for a subset, write `subset(a, b)`");
        RealDivision => error(Code("type-mismatch"),
            "`div` and `mod` take integers, but there is a real here",
            "divide reals with `/`, or use `round`, `floor` or `ceil` first");
        MixedConcatenation => error(Code("type-mismatch"),
            "`++` joins strings or arrays, so it does not mix with `+` and `-`",
            "write `++` throughout, and put arithmetic inside a string or a list, as in \"{a + b}\"");
        PatternMismatch { parts: usize, found: String } => error(Code("pattern-mismatch"),
            format!("this takes apart a tuple of {parts} parts, but the value is {found}"),
            "write one name, or `_`, for each part of the value");
        NotAnArray { subject: String, found: String, help: &'static str } => error(Code("not-an-array"),
            format!("{subject} is {found}, so it takes no index"), *help);
        IndexCount { array: String, dimensions: usize, given: usize } => error(Code("index-count"),
            format!("{array} takes {}, not {given}", counted(*dimensions, "index", "indexes")),
            if given < dimensions {
                "put all the indexes in one pair of brackets, as in `a[i, j]`; `_` takes a whole dimension"
            } else {
                "give one index for each of its dimensions"
            });
        IndexType { array: String, expected: String, found: String, help: Option<String> } => error(Code("index-type"),
            format!("this index of {array} must be {expected}, but it is {found}"),
            help.clone().unwrap_or(format!("write {expected} here, and check the order of the indexes")));
        NotConstant(need: Need) => error(Code("not-constant"),
            format!("{} must be constant, but this depends on a variable", need.row().0),
            need.row().1);
        NotARecord { found: String, part: String } => error(Code("unknown-part"),
            format!("this is {found}, which has no part `{part}`"),
            "only a record has named parts, as in `(name: \"a\", hours: 2)`; take a tuple apart with `let (a, b) = pair;`");
        UnknownPart { name: String, help: String } => error(Code("unknown-part"),
            format!("this record has no part `{name}`"), help);
        NotAMoment { text: String, calendar: Calendar, cause: CalendarError } => error(Code("invalid-date"),
            format!("a {} is needed, but `{text}` {cause}", calendar.name()),
            format!("write a {} such as {}", calendar.name(), calendar.example()));
        CalendarArithmetic { left: String, right: String } => error(Code("type-mismatch"),
            format!("this operator does not take {left} and {right}"),
            "add or subtract whole days for a date, and minutes for a time; subtract two of one type for the distance between them");
        EndlessDomain(calendar: Calendar) => error(Code("type-mismatch"),
            format!("a variable needs a first and a last {}", calendar.name()),
            format!("write a range, as in `{0}({1})..{0}({1}) + 6`", calendar.name(), calendar.example()));
        UnknownLabel { name: String, what: &'static str, help: Option<String> } => error(Code("unknown-label"),
            format!("no {what} has the label `{name}`"),
            help.clone().unwrap_or(format!("a label stands before a rule's condition, as in `prefer {name}: x > 0;`")));
        PenaltyArgument => error(Code("unknown-label"),
            "`penalty` takes only the label of some preferences",
            "write `penalty(label)`, without quotes, or `penalty()` for all preferences");
        LabelIgnored { label: String, prefer: Span } => error(Code("penalty-ignored"),
            format!("no objective counts the preferences labelled `{label}`"),
            format!("add `penalty({label})` to an objective, or add `minimize penalty();` after the others")) at prefer: "this preference would have no effect";
        OptionalItems => error(Code("optional-items"),
            "a `where` on variables makes these items optional, which is not allowed here",
            "optional items go only to `sum`, `product`, `min`, `max`, `count`, `forall`, `exists`, \
                 `count_distinct`, `all_different`, `no_overlap`, `no_overlap_2d`, `cumulative` and the edges of `connected`");
        PickedCollection => error(Code("picked-collection"),
            "a variable can pick a set or a sequence only on the right of `in`",
            "say it of each in turn, as in `forall(van == v implies size(route[v]) == 2 for v in Vans)`");
        InsideCollectionLoop(keyword: &'static str) => error(Code("inside-block"),
            format!("`{keyword}` cannot stand in a block that runs over a set or sequence variable"),
            if *keyword == "factor" {
                "put the loop inside it, as in `factor product(f(e) for e in v);`"
            } else {
                "loop over the constant base, or write `constraint` for a rule on the elements that are there"
            });
        InsideBlock(keyword: &'static str) => error(Code("inside-block"),
            format!("`{keyword}` cannot stand inside a block"),
            match *keyword {
                "var" | "param" | "output" => format!("move it out, with an index if need be: `{keyword} x[i in 1..n]`"),
                _ => "move it out of the block".to_owned(),
            });
        MisplacedPenalty => error(Code("misplaced-penalty"),
            "`penalty()` can be used only in an objective or an output",
            "write it in the `minimize`, `maximize` or `output` itself");
        MixedGoals { keyword: &'static str, first: Span } => error(Code("mixed-goals"),
            format!("a model cannot have both `factor` and `{keyword}`"),
            "rank solutions by weight with `factor` alone, or by cost with `prefer`, `minimize` and `maximize`") at first: "the other is here";
        PenaltyIgnored { prefer: Span } => error(Code("penalty-ignored"),
            "the model has preferences, but no objective uses `penalty()`",
            "add `penalty()` to this objective, or add `minimize penalty();` before or after it") at prefer: "this preference would have no effect";
        SecondSolve { first: Span } => error(Code("second-solve"),
            "a model can have only one `solve`", "remove one of them") at first: "the other is here";
        Beyond(limit: CheckLimit) => error(Code("too-complex"),
            limit.row().1.replace("{}", &limit.most().to_string()), limit.row().2);
        Arrow { rule: String, cause: String } => warning(Code("foreign-operator"),
            "`<-` is read as `<` and a minus sign",
            format!("write `{cause} implies {rule}` for a rule, or `< -` to compare numbers"));
        TwoValues { low: String, high: String } => warning(Code("foreign-syntax"),
            "this domain has two values, and is not an interval",
            format!("write `{low}..{high}` for every value between, or `{{{low}, {high}}}` for just these two"));
        GroupedNumber(text: String) => warning(Code("foreign-syntax"),
            format!("`{text}` is read as two numbers"),
            format!("write `{}`, and likewise for the others", text.replace(',', "_")));
        BareDate(text: String) => warning(Code("foreign-syntax"),
            format!("`{text}` is read as a subtraction"),
            format!("write `date(\"{text}\")` for a date, or put spaces around each `-` to subtract"));
        SumOfSet => warning(Code("foreign-syntax"),
            "a set holds equal items only once",
            "remove the braces to take every item; if each value is to count once, name the set with `let`");
        Shadowed(name: String) => warning(Code("foreign-syntax"),
            format!("this `{name}` ends with its block, and does not change the `{name}` outside"),
            format!("compute the whole value at once, as in `let {name} = sum(a[i] for i in 1..n);` or `let {name} = if c then a else b;`"));
        SameSides { holds: bool, meant: Option<String> } => warning(Code("same-sides"),
            format!("both sides of this comparison are the same, so it {}", if *holds { "always holds" } else { "never holds" }),
            meant.as_ref().map_or("one side probably has the wrong name or index".into(), |it| format!("did you mean `{it}`?")));
        WrongConnective { is_or: bool, subject: String, values: String } => warning(Code("wrong-connective"),
            if *is_or {
                format!("this is always true, as `{subject}` cannot equal two values at once")
            } else {
                format!("this is never true, as `{subject}` cannot equal two values at once")
            },
            if *is_or {
                format!("to rule out both values, join them by `and`, or write `{subject} not in {{{values}}}`")
            } else {
                format!("to allow either value, join them by `or`, or write `{subject} in {{{values}}}`")
            });
        UnusedVariable(name: String) => warning(Code("unused-variable"),
            format!("the variable `{name}` is never used"),
            "remove it or constrain it: each of its values multiplies the number of solutions");
        UnusedParameter(name: String) => warning(Code("unused-parameter"),
            format!("the parameter `{name}` is never used"),
            "remove it, or check whether a rule should use it");
    }
}

tabulated! {
    /// A place that needs a constant. Each row says what must be constant, and what to write instead.
    pub(super) enum Need: (&'static str, &'static str) {
        Automaton => ("the moves and states of `regular`",
            "only the sequence that is read may hold variables"),
        BlockCondition => ("a block's condition",
            "for a rule that depends on a variable, write `constraint condition implies rule;`"),
        Base => ("the base of a set or a sequence",
            "give the widest base, and narrow it with a rule such as `constraint forall(e <= n for e in v);`"),
        Cycle => ("the arguments of `cycle`", "use `cycle` in an `output`; the constraint is `circuit`"),
        Default => ("a parameter's default", "name an expression on variables with `let`"),
        Digits => ("the number of digits", "write a number, as in `round(r, 2)`"),
        Domain => ("a domain",
            "give the widest range, and narrow it with a rule such as `constraint y <= x;`"),
        Edges => ("the edges of `connected`", "list every edge that could be used, and pick with `where`, as in `[e for e in Edges where used[e]]`"),
        Exponent => ("an exponent", "look the power up in a list, as in `[2 ^ k for k in 1..9][x]`"),
        IndexSet => ("an array's indexes", "declare the array at its largest size"),
        Range => ("a range or anything else that is looped over",
            "take the widest range and filter it, as in `for i in 1..n where i <= x`; `y in x..z` is allowed"),
        MemberName => ("a string that stands for a member", "give the variable the enum as its domain"),
        ParamType => ("a parameter's type", "use numbers and other parameters"),
        Require => ("the condition of `require`", "write `constraint` for a rule on variables"),
        Set => ("a set",
            "write a list in square brackets, as in `y in [x, z]`; `y in allowed[x]` and `y in x..z` are allowed too"),
        Slice => ("a slice's indexes", "write a generator, as in `[a[x + k] for k in 0..2]`"),
        Step => ("a step", "test it with `mod`, as in `(x - 1) mod k == 0`"),
        Text => ("text that is built or split",
            "build it in an `output`, where every variable has its value"),
    }
}

tabulated! {
    /// Bounds, far above real use, that keep the check's time and stack in hand. Each row has the bound, a message
    /// with `{}` in its place, and the help.
    pub(super) enum CheckLimit: (usize, &'static str, &'static str) {
        Calls => (200, "functions call each other more than {} deep", "merge some of the functions"),
        Depth => (4_000, "with its functions written out, this is nested more than {} deep",
            "name the inner parts with `let`"),
        Instances => (50_000, "functions are called with more than {} different kinds of argument",
            "pass lists rather than nested tuples"),
        TypeSize => (1_000, "this value's tuples and lists nest into more than {} parts",
            "use a flat list rather than a long or nested tuple"),
    }
}

impl CheckLimit {
    pub(super) fn most(self) -> usize {
        self.row().0
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl CheckError {
    pub(super) fn into_diagnostic(self, span: Span) -> Diag {
        let mut diagnostic = self.describe().label(span, "");
        // The place to fix comes first.
        diagnostic.labels.rotate_right(1);
        diagnostic
    }
}

fn how_to_declare(name: &str, open_enum: Option<&str>) -> String {
    let other_way = match (name, open_enum) {
        ("i" | "j" | "k", _) => format!(", or loop over it with `for {name} in 1..n`"),
        (_, Some(owner)) => {
            format!("; a member that comes from the data is written `\"{name}\"` or `{owner}.{name}`")
        }
        _ => String::new(),
    };
    format!("declare `{name}` with `param`, `var` or `let` before this line{other_way}")
}
