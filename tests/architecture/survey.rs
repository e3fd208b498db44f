//! What each module of a crate refers to and declares, with test-only code left out.
//!
//! It reads tokens and not syntax trees, so that it also sees into macros.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// A name in the source.
pub(crate) struct Mention {
    /// `FILE:LINE`.
    pub(crate) place: String,
    pub(crate) module: Vec<String>,
    /// From the root of the crate. A glob or a renamed module ends at the module.
    pub(crate) path: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Paths that start with `crate`, `super`, `self`, or the name of a module declared there.
    pub(crate) uses: Vec<Mention>,
    pub(crate) types: Vec<Mention>,
}

/// Gives the text of a file of `src/`, if there is one.
type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Copy)]
struct Scope<'a> {
    read: Read<'a>,
    file: &'a str,
    module: &'a [String],
    /// In the body of an `impl` or a `trait`, where `type` declares no new name.
    is_associated: bool,
}

impl Scope<'_> {
    fn mention(&self, token: &TokenTree, path: Vec<String>) -> Mention {
        let place = format!("src/{}:{}", self.file, token.span().start().line);
        Mention { place, module: self.module.to_vec(), path }
    }
}

impl Survey {
    pub(crate) fn of(read: Read<'_>) -> Self {
        let mut survey = Self::default();
        survey.file(read, &[], &["lib.rs".to_owned()]);
        survey
    }

    fn file(&mut self, read: Read<'_>, module: &[String], names: &[String]) {
        let found = names.iter().find_map(|name| Some((name, read(name)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("none of {names:?} exists"));
        self.scan(text.parse().unwrap(), Scope { read, file, module, is_associated: false });
    }

    fn scan(&mut self, stream: TokenStream, scope: Scope<'_>) {
        let tokens = Vec::from_iter(stream);
        let children: Vec<_> =
            tokens.windows(2).filter(|it| is(&it[0], "mod")).map(|it| it[1].to_string()).collect();
        let starts_path =
            |word: &str| ["crate", "super", "self"].contains(&word) || children.iter().any(|it| it == word);
        let (mut rest, mut is_associated) = (&tokens[..], false);
        while let [token, after @ ..] = rest {
            rest = match (token, word(token).as_str(), after) {
                (_, "#", [TokenTree::Group(attribute), item @ ..]) if is_for_tests(attribute) => {
                    after_item(item)
                }
                (_, "pub", [TokenTree::Group(_), item @ ..]) => item,
                (_, "mod", [TokenTree::Ident(name), body, after @ ..]) => {
                    self.module(&[scope.module, &[name.to_string()]].concat(), body, scope);
                    after
                }
                (_, kind @ ("struct" | "enum" | "trait" | "type"), [TokenTree::Ident(name), ..]) => {
                    if !scope.is_associated {
                        self.types.push(scope.mention(token, vec![name.to_string()]));
                    }
                    is_associated = kind == "trait";
                    after
                }
                (_, "impl", _) => {
                    is_associated = true;
                    after
                }
                (_, first, _) if starts_path(first) && continues_path(first, after) => {
                    self.path(rest, scope.module.to_vec(), scope)
                }
                (TokenTree::Group(group), ..) => {
                    let is_associated =
                        group.delimiter() == Delimiter::Brace && std::mem::take(&mut is_associated);
                    self.scan(group.stream(), Scope { is_associated, ..scope });
                    after
                }
                _ => after,
            };
        }
    }

    fn module(&mut self, module: &[String], body: &TokenTree, scope: Scope<'_>) {
        match body {
            TokenTree::Group(body) => self.scan(body.stream(), Scope { module, ..scope }),
            _ => self.file(scope.read, module, &[".rs", "/mod.rs"].map(|end| module.join("/") + end)),
        }
    }

    /// Follows a path or a tree of imports from `path`, and gives the tokens after it.
    fn path<'a>(
        &mut self,
        tokens: &'a [TokenTree],
        mut path: Vec<String>,
        scope: Scope<'_>,
    ) -> &'a [TokenTree] {
        let [first, after @ ..] = tokens else { return tokens };
        match (first, word(first).as_str()) {
            (TokenTree::Group(branches), _) => {
                for branch in Vec::from_iter(branches.stream()).split(|it| is(it, ",")) {
                    self.path(branch, path.clone(), scope);
                }
                return after;
            }
            (_, "crate") => path.clear(),
            (_, "super") => drop(path.pop()),
            (_, "self" | "*" | "<") => {}
            (_, name) => path.push(name.to_owned()),
        }
        match after {
            [a, b, next @ ..] if is(a, ":") && is(b, ":") => self.path(next, path, scope),
            _ => {
                self.uses.push(scope.mention(first, path));
                after
            }
        }
    }
}

/// The text of a name or a symbol, and else nothing.
fn word(token: &TokenTree) -> String {
    if matches!(token, TokenTree::Group(_)) { String::new() } else { token.to_string() }
}

fn is(token: &TokenTree, text: &str) -> bool {
    word(token) == text
}

fn continues_path(first: &str, after: &[TokenTree]) -> bool {
    matches!(after, [a, b, ..] if is(a, ":") && is(b, ":") || is(a, "as") && ["crate", "super"].contains(&first))
}

fn is_for_tests(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    text == "test" || text == "cfg(test)" || text.starts_with("cfg(all(test,")
}

/// Skips an item or a statement, which ends at `;` or with its braces, or a field or an arm, which ends at `,`.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let mut has_commas = false;
    let end = tokens.iter().position(|token| {
        has_commas |= ["fn", "impl", "struct", "enum", "trait", "type", "const", "static", "let"]
            .contains(&word(token).as_str());
        let is_body = matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        is_body || is(token, ";") || is(token, ",") && !has_commas
    });
    end.map_or(&[], |end| &tokens[end + 1..])
}
