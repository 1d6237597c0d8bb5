//! Imports point down the map in docs/contributing.md, and no files import each other in a circle.

#[path = "common/source.rs"]
mod source;

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// From the top. A module may import those on later lines.
const MAP: [&[&str]; 16] = [
    &["mex", "python"],
    &["api"],
    &["calibration", "recording", "simulate", "activation", "spectrum", "picture", "measure", "ct", "probes"],
    &["session"],
    &["skull", "reverberation", "motion", "flow", "ulm", "io"],
    &["pixels"],
    &["beamform"],
    &["delays"],
    &["channel"],
    &["backend"],
    &["model"],
    &["numerics"],
    &["limits"],
    &["memory"],
    &["interrupt"],
    &["error"],
];

/// A module's path under the crate.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// Every path that a file names, as it is written. A private module is there for its parent, which so names it too. One
/// that is public may be there only for others.
#[derive(Default)]
struct Paths(Vec<Module>);

impl Paths {
    fn add(&mut self, mut path: Module, tree: &UseTree) {
        match tree {
            UseTree::Path(part) => {
                path.push(part.ident.to_string());
                self.add(path, &part.tree);
            }
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.push([path, vec![ident.to_string()]].concat());
            }
            UseTree::Glob(_) => self.0.push(path),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add(path.clone(), tree)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add(Vec::new(), &item.tree);
    }

    // A module that is written in place is a file's tests, or a list of exports.
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let is_private_file = item.content.is_none() && matches!(item.vis, Visibility::Inherited);
        self.0.extend(is_private_file.then(|| vec!["self".into(), item.ident.to_string()]));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn imports() -> Imports {
    let module = |file: &std::path::PathBuf| -> Module {
        let parts: Module = file.with_extension("").iter().skip(1).map(|part| part.to_string_lossy().into()).collect();
        parts.into_iter().filter(|part| part != "mod" && part != "lib").collect()
    };
    let files = source::files("src");
    let modules: BTreeSet<Module> = files.iter().map(module).collect();
    let of_file = |file| {
        let (own, mut paths) = (module(file), Paths::default());
        paths.visit_file(&source::parse(file));
        let resolve = |path: &Module| {
            let mut whole = match path[0].as_str() {
                "crate" => Vec::new(),
                "self" => own.clone(),
                "super" => own[..own.len() - 1].into(),
                child if path.len() > 1 && modules.contains(&[&own[..], &[child.into()]].concat()) => {
                    [&own[..], &[child.into()]].concat()
                }
                _ => return None,
            };
            whole.extend_from_slice(&path[1..]);
            while !modules.contains(&whole) {
                whole.pop();
            }
            Some(whole).filter(|module| *module != own)
        };
        (own.clone(), paths.0.iter().filter_map(resolve).collect())
    };
    files.iter().map(of_file).collect()
}

/// What is left once every file that imports none of the rest has been taken away, again and again.
fn in_circles(mut imports: Imports) -> Vec<String> {
    while let Some(leaf) = imports.iter().find(|(_, used)| used.iter().all(|module| !imports.contains_key(module))) {
        imports.remove(&leaf.0.clone());
    }
    imports.keys().map(|module| module.join("::")).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut imports = imports();
    assert_eq!(in_circles(imports.clone()), [""; 0]);

    let gpu = |file: &str| vec!["backend".to_string(), "cuda".into(), file.into()];
    imports.get_mut(&gpu("table")).unwrap().insert(gpu("sum"));
    assert!(in_circles(imports).contains(&"backend::cuda::sum".into()));
}

#[test]
fn a_file_imports_a_public_module_of_its_own_only_if_it_uses_it() {
    let (imports, module) = (imports(), |path: &str| Module::from_iter(path.split("::").map(String::from)));
    assert!(!imports[&module("backend")].contains(&module("backend::cpu")));
    assert!(imports[&module("skull::search")].contains(&module("skull::search::fit")));
}

#[test]
fn imports_point_down_the_map() {
    let line =
        |module: &Module| MAP.iter().position(|line| line.contains(&module[0].as_str())).expect("it is on the map");
    for (module, used) in imports().iter().filter(|(module, _)| !module.is_empty()) {
        for other in used.iter().filter(|other| other.first() != module.first()) {
            assert!(line(module) < line(other), "{module:?} imports {other:?}");
        }
    }
}
