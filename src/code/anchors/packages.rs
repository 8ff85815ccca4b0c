//! Finding the package of a monorepo that a path lies in.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use super::paths;

const MANIFESTS: [&str; 16] = [
    "package.json",
    "deno.json",
    "project.json",
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "setup.py",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "composer.json",
    "Gemfile",
    "mix.exs",
    "pubspec.yaml",
    "Package.swift",
];
const MANIFEST_ENDINGS: [&str; 5] = [".csproj", ".fsproj", ".vbproj", ".gemspec", ".cabal"];
const BUILD_FILES: [&str; 6] =
    ["Makefile", "justfile", "Dockerfile", "requirements.txt", "CMakeLists.txt", "BUILD.bazel"];
/// Folders at the top of which each child is a package.
const COLLECTIONS: [&str; 7] =
    ["packages", "apps", "services", "crates", "libs", "modules", "projects"];

/// What shows a folder to be a package, the surest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PackageSign {
    /// A part of a package, such as its manual, may have one too.
    BuildFile,
    Collection,
    Manifest,
}

#[derive(Default)]
pub struct Packages(RefCell<HashMap<String, Option<PackageSign>>>);

impl Packages {
    /// The folder above the path that has the surest sign, and of several the nearest. Never the top.
    pub fn of<'p>(&self, top: &Path, path: &'p str) -> Option<&'p str> {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let signed = folders.filter_map(|folder| Some((self.sign(top, folder)?, folder)));
        signed.max_by_key(|(sign, _)| *sign).map(|(_, folder)| folder)
    }

    fn sign(&self, top: &Path, folder: &str) -> Option<PackageSign> {
        *self.0.borrow_mut().entry(folder.to_owned()).or_insert_with(|| read_sign(top, folder))
    }
}

fn read_sign(top: &Path, folder: &str) -> Option<PackageSign> {
    if !paths::is_contained(folder) {
        return None;
    }
    let mut sign = None;
    if folder
        .split_once('/')
        .is_some_and(|(first, rest)| COLLECTIONS.contains(&first) && !rest.contains('/'))
    {
        sign = Some(PackageSign::Collection);
    }
    for entry in top.join(folder).read_dir().ok()?.flatten() {
        let name = entry.file_name();
        let Some(name) = name.to_str() else { continue };
        if MANIFESTS.contains(&name) || MANIFEST_ENDINGS.iter().any(|end| name.ends_with(end)) {
            return Some(PackageSign::Manifest);
        }
        if BUILD_FILES.contains(&name) {
            sign = sign.max(Some(PackageSign::BuildFile));
        }
    }
    sign
}
