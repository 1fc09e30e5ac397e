//! Finding what a Rust file names. It goes by tokens, so it sees into macros and attributes, and
//! not into comments or strings.

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

#[derive(Debug, PartialEq, Eq)]
pub enum Name {
    /// A path of this crate, from its root.
    Own(Vec<String>),
    /// What follows `godot::`. It is empty where that crate is given another name.
    Godot(Vec<String>),
    Unsafe,
}

/// The names in the source of `module`, each with its line. A group of imports gives one for each.
pub fn find(source: &str, module: &[String]) -> Result<Vec<(usize, Name)>> {
    let tokens = source.parse().map_err(|error| anyhow!("{error}"))?;
    let mut found = Vec::new();
    walk(tokens, module, &mut found);
    Ok(found)
}

fn walk(tokens: TokenStream, module: &[String], found: &mut Vec<(usize, Name)>) {
    use TokenTree::{Group, Ident};

    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        rest = match rest {
            [Ident(word), Ident(name), Group(body), rest @ ..] if word == "mod" => {
                let inner = [module, &[name.to_string()]].concat();
                walk(body.stream(), &inner, found);
                rest
            }
            [Ident(word), Group(scope), rest @ ..] if word == "pub" && is_scope(scope) => rest,
            [Ident(word), rest @ ..] if word == "unsafe" => {
                found.push((line(word), Name::Unsafe));
                rest
            }
            [Ident(word), after @ ..] if begins_path(word, after) => {
                let mut paths = Vec::new();
                let rest = expand(rest, Vec::new(), line(word), &mut paths);
                let resolved = |(line, path): (_, Vec<_>)| (line, resolve(&path, module));
                found.extend(paths.into_iter().map(resolved));
                rest
            }
            [Group(group), rest @ ..] => {
                walk(group.stream(), module, found);
                rest
            }
            _ => &rest[1..],
        };
    }
}

fn line(word: &Ident) -> usize {
    word.span().start().line
}

/// Whether this is the bracket of `pub(crate)` and the like, and not the type of a tuple's field.
fn is_scope(group: &proc_macro2::Group) -> bool {
    let tokens: Vec<_> = group.stream().into_iter().collect();
    matches!(&tokens[..], [TokenTree::Ident(first), rest @ ..] if rest.is_empty() || first == "in")
}

fn begins_path(word: &Ident, after: &[TokenTree]) -> bool {
    let renamed = matches!(after, [TokenTree::Ident(next), ..] if next == "as");
    ["crate", "super", "self", "godot"]
        .iter()
        .any(|it| word == it)
        && (after_colons(after).is_some() || (renamed && word != "self"))
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, rest @ ..] if is(first, ':') && is(second, ':') => Some(rest),
        _ => None,
    }
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Reads a path or a tree of imports that goes on from `path`, and returns the tokens after it.
fn expand<'a>(
    tokens: &'a [TokenTree],
    mut path: Vec<String>,
    mut at: usize,
    paths: &mut Vec<(usize, Vec<String>)>,
) -> &'a [TokenTree] {
    let rest = match tokens {
        [TokenTree::Ident(word), rest @ ..] => {
            path.push(word.to_string());
            at = line(word);
            if let Some(rest) = after_colons(rest) {
                return expand(rest, path, at, paths);
            }
            rest
        }
        [TokenTree::Group(group), rest @ ..] if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            for branch in inner.split(|token| is(token, ',')) {
                if !branch.is_empty() {
                    expand(branch, path.clone(), at, paths);
                }
            }
            return rest;
        }
        [glob, rest @ ..] if is(glob, '*') => {
            path.push("*".to_owned());
            rest
        }
        _ => tokens,
    };
    paths.push((at, path));
    rest
}

fn resolve(path: &[String], module: &[String]) -> Name {
    let (mut resolved, name): (_, fn(_) -> _) = match path[0].as_str() {
        "godot" => (Vec::new(), Name::Godot),
        "crate" => (Vec::new(), Name::Own),
        _ => (module.to_vec(), Name::Own),
    };
    for (index, segment) in path.iter().enumerate() {
        match segment.as_str() {
            "super" => drop(resolved.pop()),
            "self" => {}
            _ if index == 0 => {}
            _ => resolved.push(segment.clone()),
        }
    }
    name(resolved)
}
