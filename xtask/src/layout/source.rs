//! Reads a crate's files into what the checks need: imports, paths and string literals. Test code is left out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item, LitByteStr, LitStr, UseTree, Visibility};

/// One file. Other modules are named by their index in the crate's list, where the root comes first.
#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub parent: Option<usize>,
    pub children: BTreeMap<String, usize>,
    /// The names of the items that this file defines.
    pub items: Vec<String>,
    /// Each name that a `use` brings in, with its path. A glob has the name `*`.
    pub imports: Vec<(String, Vec<String>)>,
    /// The paths in code and in private `use` lines, each with its line.
    pub paths: Vec<(Vec<String>, usize)>,
    /// The string literals outside doc comments and clap's attributes, each with its line.
    pub literals: Vec<(String, usize)>,
}

type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;

pub fn read_crate(root: &Path, read: ReadFile) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    read_module(root, None, read, &mut modules)?;
    Ok(modules)
}

fn read_module(
    file: &Path,
    parent: Option<usize>,
    read: ReadFile,
    modules: &mut Vec<Module>,
) -> Result<()> {
    let text = read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let syntax =
        syn::parse_file(&text).with_context(|| format!("cannot parse {}", file.display()))?;
    let folder = if parent.is_none() || file.ends_with("mod.rs") {
        file.with_file_name("")
    } else {
        file.with_extension("")
    };
    let index = modules.len();
    modules.push(Module {
        file: file.to_owned(),
        parent,
        ..Module::default()
    });
    for item in syntax.items.iter().filter(|item| !is_for_tests(item)) {
        match item {
            Item::Mod(child) if child.content.is_none() => {
                let name = child.ident.to_string();
                let candidates = [format!("{name}.rs"), format!("{name}/mod.rs")];
                let candidates = candidates.map(|path| folder.join(path));
                // Neither exists for a module with a `#[path]`, which only test support has.
                if let Some(path) = candidates.iter().find(|path| read(path).is_some()) {
                    let child_index = modules.len();
                    modules[index].children.insert(name, child_index);
                    read_module(path, Some(index), read, modules)?;
                }
            }
            Item::Use(import) => {
                let is_private = matches!(import.vis, Visibility::Inherited);
                modules[index].add_imports(&import.tree, Vec::new(), is_private);
            }
            _ => {
                modules[index].items.extend(defined_name(item));
                modules[index].add_tokens(item.to_token_stream());
            }
        }
    }
    Ok(())
}

impl Module {
    fn add_imports(&mut self, tree: &UseTree, mut path: Vec<String>, is_private: bool) {
        let (last, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_imports(&step.tree, path, is_private);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_imports(tree, path.clone(), is_private);
                }
                return;
            }
            UseTree::Glob(_) => return self.imports.push(("*".into(), path)),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        if last != "self" {
            path.push(last.to_string());
        }
        if is_private {
            self.paths.push((path.clone(), last.span().start().line));
        }
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.imports.push((name, path));
        }
    }

    /// Reads tokens and not syntax, so that the arguments of macros count too.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..index], &tokens[index + 1..]);
            let line = token.span().start().line;
            match token {
                TokenTree::Group(_) if is_help_text(before, token) => {}
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Literal(_) => {
                    if let Some(text) = string_value(token) {
                        self.literals.push((text, line));
                    }
                }
                TokenTree::Ident(name) => {
                    if let [.., first, second] = before
                        && is_separator(first, second)
                        && let Some((path, _)) = self.paths.last_mut()
                    {
                        path.push(name.to_string());
                    } else if !is_field(before, after) {
                        self.paths.push((vec![name.to_string()], line));
                    }
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}

fn is_punct(token: &TokenTree, sign: char, spacing: Spacing) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign && punct.spacing() == spacing)
}

/// Whether two tokens are `::`.
fn is_separator(first: &TokenTree, second: &TokenTree) -> bool {
    is_punct(first, ':', Spacing::Joint) && is_punct(second, ':', Spacing::Alone)
}

/// Whether the name between these tokens is written as `.name` or `name:`.
fn is_field(before: &[TokenTree], after: &[TokenTree]) -> bool {
    matches!(before, [.., dots, dot] if is_punct(dot, '.', Spacing::Alone) && !is_punct(dots, '.', Spacing::Joint))
        || matches!(after, [colon, ..] if is_punct(colon, ':', Spacing::Alone))
}

/// Whether the token is the bracketed part of a doc comment or of one of clap's attributes.
fn is_help_text(before: &[TokenTree], token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else {
        return false;
    };
    let name = group.stream().into_iter().next();
    group.delimiter() == Delimiter::Bracket
        && matches!(before, [.., hash] if is_punct(hash, '#', Spacing::Alone))
        && name.is_some_and(|name| ["doc", "arg", "command"].contains(&name.to_string().as_str()))
}

fn string_value(token: &TokenTree) -> Option<String> {
    if let Ok(text) = syn::parse2::<LitStr>(token.clone().into()) {
        return Some(text.value());
    }
    let bytes = syn::parse2::<LitByteStr>(token.clone().into()).ok()?;
    String::from_utf8(bytes.value()).ok()
}

fn is_for_tests(item: &Item) -> bool {
    let leading_attributes = |input: ParseStream| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>()?;
        Ok(attributes)
    };
    let attributes = leading_attributes.parse2(item.to_token_stream());
    attributes.unwrap_or_default().iter().any(|attribute| {
        let text = attribute.meta.to_token_stream().to_string();
        ["cfg(test)", "cfg(all(test,", "cfg(any(test,fuzzing))"]
            .iter()
            .any(|start| text.replace(' ', "").starts_with(start))
    })
}

fn defined_name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

/// A crate made of these files and their text. The first is its root.
#[cfg(test)]
pub fn crate_of(files: &[(&str, &str)]) -> Vec<Module> {
    let read = |path: &Path| {
        let (_, text) = files.iter().find(|(name, _)| Path::new(name) == path)?;
        Some(text.to_string())
    };
    read_crate(Path::new(files[0].0), &read).expect("the files are valid Rust")
}
