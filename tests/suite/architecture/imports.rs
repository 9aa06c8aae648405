//! Which file of a crate imports from which.
//!
//! A `use` item or a path counts as an import from the file that defines the name, whatever re-exports lie on
//! the way. `mod` declarations and `pub use` items are not imports, and code under `cfg(test)` is left out.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, ItemUse, UseTree, Visibility};

/// The text of each file, by its path below `src/`.
pub type Sources = BTreeMap<String, String>;

/// For each file, the files that it imports from, with the names that it takes from each.
pub type Imports = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

/// The segments of a path, such as `["super", "ast", "Expr"]`.
type Path = Vec<String>;

/// The imports of every file that `lib.rs` reaches by `mod` declarations.
pub fn imports(sources: &Sources) -> Imports {
    let mut tree = ModuleTree::default();
    tree.add_file(sources, Path::new(), "lib.rs");
    let mut imports = Imports::new();
    for (module_path, module) in &tree.modules {
        let of_file = imports.entry(module.file.clone()).or_default();
        for path in &module.mentions {
            if let Some(Definition::Item { file, name }) =
                tree.resolve(module_path, path, Wanted::Item, 0)
                && file != module.file
            {
                of_file.entry(file).or_default().insert(name);
            }
        }
    }
    imports
}

/// The names that a module has in scope, and the paths that its code mentions.
#[derive(Default)]
struct Module {
    file: String,
    defined: BTreeSet<String>,
    /// The path behind each name that a `use` brings in.
    used: Vec<(String, Path)>,
    /// The paths before `::*`.
    globs: Vec<Path>,
    mentions: BTreeSet<Path>,
}

enum Definition {
    Module(Path),
    Item { file: String, name: String },
}

/// A module and a function may share a name. A segment before `::` means the module.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Module,
    Item,
}

/// Glob imports may refer to each other, so resolution gives up after this many `use` items in a row.
const LONGEST_CHAIN: usize = 6;

#[derive(Default)]
struct ModuleTree {
    modules: BTreeMap<Path, Module>,
}

impl ModuleTree {
    fn add_file(&mut self, sources: &Sources, path: Path, file: &str) {
        // A declared file that is missing is for the compiler to report.
        let text = sources.get(file).map_or("", String::as_str);
        let parsed = syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.add_module(sources, path, file, &parsed.items);
    }

    fn add_module(&mut self, sources: &Sources, path: Path, file: &str, items: &[Item]) {
        let mut module = Module {
            file: file.to_owned(),
            ..Module::default()
        };
        for item in items {
            let (name, attributes) = name_and_attributes(item);
            if is_for_tests(attributes) {
                continue;
            }
            let Item::Mod(declaration) = item else {
                module.defined.extend(name);
                module.visit_item(item);
                continue;
            };
            let child = joined(&path, &declaration.ident);
            match &declaration.content {
                Some((_, items)) => self.add_module(sources, child, file, items),
                None => {
                    let child_file = file_of(sources, &child);
                    self.add_file(sources, child, &child_file);
                }
            }
        }
        self.modules.insert(path, module);
    }

    /// What `path` means in the module `from`. A local variable or a name of another crate gives `None`.
    fn resolve(
        &self,
        from: &Path,
        path: &[String],
        wanted: Wanted,
        chain: usize,
    ) -> Option<Definition> {
        let mut module = from.clone();
        for (index, segment) in path.iter().enumerate() {
            let wanted = if index + 1 == path.len() {
                wanted
            } else {
                Wanted::Module
            };
            match segment.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => module.truncate(module.len().checked_sub(1)?),
                name => match self.look_up(&module, name, wanted, chain) {
                    Some(Definition::Module(inner)) => module = inner,
                    Some(item) => return Some(item),
                    None if index == 0 || self.modules[&module].uses(name) => return None,
                    // The crate compiles, so a macro in that module must define the name.
                    None => return Some(self.item(&module, name)),
                },
            }
        }
        Some(Definition::Module(module))
    }

    /// What the single `name` means in the module `path`.
    fn look_up(&self, path: &Path, name: &str, wanted: Wanted, chain: usize) -> Option<Definition> {
        if chain > LONGEST_CHAIN {
            return None;
        }
        let module = &self.modules[path];
        let child = joined(path, name);
        let has_child = self.modules.contains_key(&child);
        if has_child && wanted == Wanted::Module {
            return Some(Definition::Module(child));
        }
        if module.defined.contains(name) {
            return Some(self.item(path, name));
        }
        if let Some((_, target)) = module.used.iter().find(|(used, _)| used == name) {
            return self.resolve(path, target, wanted, chain + 1);
        }
        if has_child {
            return Some(Definition::Module(child));
        }
        // A glob of an enum's variants starts with a bare name, which must not be sought in that same glob.
        let mut globs = module.globs.iter().filter(|glob| glob[0] != name);
        globs.find_map(
            |glob| match self.resolve(path, glob, Wanted::Module, chain + 1)? {
                Definition::Module(source) => self.look_up(&source, name, wanted, chain + 1),
                Definition::Item { .. } => None,
            },
        )
    }

    fn item(&self, module: &Path, name: &str) -> Definition {
        Definition::Item {
            file: self.modules[module].file.clone(),
            name: name.to_owned(),
        }
    }
}

impl Module {
    fn uses(&self, name: &str) -> bool {
        self.used.iter().any(|(used, _)| used == name)
    }

    fn add_use(&mut self, prefix: &Path, tree: &UseTree, is_reexport: bool) {
        let (ident, alias) = match tree {
            UseTree::Path(path) => {
                return self.add_use(&joined(prefix, &path.ident), &path.tree, is_reexport);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(prefix, tree, is_reexport);
                }
                return;
            }
            UseTree::Glob(_) => {
                self.globs.push(prefix.clone());
                if !is_reexport {
                    self.mentions.insert(prefix.clone());
                }
                return;
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let path = if ident == "self" {
            prefix.clone()
        } else {
            joined(prefix, ident)
        };
        if !is_reexport {
            self.mentions.insert(path.clone());
        }
        self.used
            .push((alias.unwrap_or_else(|| path[path.len() - 1].clone()), path));
    }

    /// Records a path, unless it is one word in lower case, which is most likely a variable.
    fn mention(&mut self, path: Path) {
        if path.len() > 1 || path.iter().any(|word| word.starts_with(char::is_uppercase)) {
            self.mentions.insert(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(
            &Path::new(),
            &item.tree,
            !matches!(item.vis, Visibility::Inherited),
        );
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if !is_for_tests(&function.attrs) {
            visit::visit_impl_item_fn(self, function);
        }
    }

    /// The path in `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(function) = &*call.func {
            self.mentions.insert(segments(&function.path));
        }
        visit::visit_expr_call(self, call);
    }

    /// The arguments of a macro are not parsed, so any words joined by `::` count as a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut path = Path::new();
        let mut colons = 0;
        for token in tokens.clone() {
            if matches!(&token, TokenTree::Punct(sign) if sign.as_char() == ':') {
                colons += 1;
                continue;
            }
            if colons != 2 {
                self.mention(std::mem::take(&mut path));
            }
            colons = 0;
            match token {
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
        self.mention(path);
    }
}

fn segments(path: &syn::Path) -> Path {
    path.segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect()
}

fn joined(path: &Path, segment: impl ToString) -> Path {
    let mut path = path.clone();
    path.push(segment.to_string());
    path
}

fn file_of(sources: &Sources, module: &Path) -> String {
    let stem = module.join("/");
    let file = format!("{stem}.rs");
    if sources.contains_key(&file) {
        file
    } else {
        format!("{stem}/mod.rs")
    }
}

fn name_and_attributes(item: &Item) -> (Option<String>, &[Attribute]) {
    let (name, attributes) = match item {
        Item::Const(item) => (Some(&item.ident), &item.attrs),
        Item::Enum(item) => (Some(&item.ident), &item.attrs),
        Item::Fn(item) => (Some(&item.sig.ident), &item.attrs),
        Item::Impl(item) => (None, &item.attrs),
        Item::Macro(item) => (item.ident.as_ref(), &item.attrs),
        Item::Mod(item) => (None, &item.attrs),
        Item::Static(item) => (Some(&item.ident), &item.attrs),
        Item::Struct(item) => (Some(&item.ident), &item.attrs),
        Item::Trait(item) => (Some(&item.ident), &item.attrs),
        Item::Type(item) => (Some(&item.ident), &item.attrs),
        Item::Union(item) => (Some(&item.ident), &item.attrs),
        Item::Use(item) => (None, &item.attrs),
        _ => return (None, &[]),
    };
    (name.map(ToString::to_string), attributes)
}

/// Whether a `cfg` attribute names `test`, as `cfg(test)` and `cfg(any(test, fuzzing))` do.
fn is_for_tests(attributes: &[Attribute]) -> bool {
    let conditions = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    conditions
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .any(|condition| {
            let text = condition.tokens.to_string();
            !text.starts_with("not")
                && text
                    .split(|c: char| !c.is_alphanumeric())
                    .any(|word| word == "test")
        })
}
