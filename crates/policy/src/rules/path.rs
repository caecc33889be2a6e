//! `Read(...)` and `Edit(...)` rules: gitignore patterns below an anchor.

use std::borrow::Cow;
use std::path::Path;

use super::Rule;
use super::glob::{self, Case};
use super::rule::Tool;
use crate::Policy;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Edit,
}

/// A file that a call reads or changes. Paths are absolute and hold no `..`.
#[derive(Debug, Clone, Copy)]
pub struct PathUse<'a> {
    pub access: Access,
    pub written: &'a Path,
    /// Where `written` leads through symlinks.
    pub resolved: &'a Path,
    pub cwd: &'a Path,
}

impl PathUse<'_> {
    /// The path as written, then its target if that differs.
    pub(super) fn spellings(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self.written).chain((self.resolved != self.written).then_some(self.resolved))
    }
}

/// Deny and ask rules are read widely, allow rules narrowly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Wide,
    Narrow,
}

impl Rule {
    pub(crate) fn is_path_rule(&self) -> bool {
        matches!(self.tool, Tool::Read | Tool::Edit) && self.specifier().is_some()
    }

    pub(crate) fn governs_paths(&self, access: Access) -> bool {
        self.is_path_rule() && (self.tool == Tool::Read) == (access == Access::Read)
    }

    /// The pattern below its anchor, read widely, with any depth spelled out as `**`.
    pub(crate) fn glob(&self, policy: &Policy) -> String {
        let (anchor, pattern) = self.anchored(policy);
        let Pattern { body, at_any_depth, .. } = Pattern::new(pattern, anchor.is_none(), Reading::Wide);
        if at_any_depth { format!("**/{body}") } else { body.into() }
    }

    /// A `!pattern`, which takes paths out of the relative rules before it.
    pub(crate) fn is_exemption(&self) -> bool {
        self.specifier().is_some_and(|pattern| pattern.starts_with('!'))
    }

    /// The folder that the pattern starts from; absent for the current one.
    pub(crate) fn anchor<'a>(&'a self, policy: &'a Policy) -> Option<&'a Path> {
        self.anchored(policy).0
    }

    fn anchored<'a>(&'a self, policy: &'a Policy) -> (Option<&'a Path>, &'a str) {
        let pattern = self.specifier().unwrap_or_default();
        if let Some(rest) = pattern.strip_prefix("//") {
            (Some(Path::new("/")), rest)
        } else if let Some(rest) = pattern.strip_prefix("~/").or((pattern == "~").then_some("")) {
            (Some(&policy.places.home), rest)
        } else if let Some(rest) = pattern.strip_prefix('/') {
            (Some(policy.base_of(self.origin())), rest)
        } else {
            (None, pattern.strip_prefix('!').unwrap_or(pattern))
        }
    }

    /// The prefixes of the path `names` that the pattern matches, by length. A match on a folder covers its contents.
    pub(super) fn matched_depths(&self, policy: &Policy, names: &[&str], cwd: &Path, reading: Reading) -> Vec<usize> {
        let (anchor, pattern) = self.anchored(policy);
        let pattern = Pattern::new(pattern, anchor.is_none(), reading);
        // Changing folder must not shake a deny rule off, so a relative one holds from the project's folder too.
        let project = policy.places.project.as_path();
        let also = (anchor.is_none() && reading == Reading::Wide && project != cwd).then_some(project);
        let mut depths = Vec::new();
        for anchor in std::iter::once(anchor.unwrap_or(cwd)).chain(also) {
            let real = policy
                .linked_anchors
                .iter()
                .filter_map(|(link, real)| Some(real.join(anchor.strip_prefix(link).ok()?)));
            for anchor in std::iter::once(Cow::Borrowed(anchor)).chain(real.map(Cow::Owned)) {
                if let Some(start) = depth_below(&anchor, names, pattern.case) {
                    depths.extend(pattern.depths(&names[start..]).map(|depth| start + depth));
                }
            }
        }
        depths
    }
}

/// Whether `glob` matches the relative `path` or a folder above it.
pub(crate) fn covers(glob: &str, path: &str) -> bool {
    Pattern::new(glob, false, Reading::Wide).depths(&Vec::from_iter(names_of(path))).next().is_some()
}

struct Pattern<'a> {
    body: &'a str,
    at_any_depth: bool,
    covers_contents: bool,
    case: Case,
}

impl<'a> Pattern<'a> {
    fn new(text: &'a str, relative: bool, reading: Reading) -> Self {
        let from_here = text.strip_prefix("./");
        let text = from_here.unwrap_or(text);
        let folder = text.strip_suffix("/**").or_else(|| text.strip_suffix('/'));
        let body = folder.unwrap_or(text);
        let wide = reading == Reading::Wide;
        Pattern {
            body,
            at_any_depth: relative && !body.contains('/') && (wide || (folder.is_none() && from_here.is_none())),
            covers_contents: wide || folder.is_some() || !body.rsplit('/').next().unwrap_or(body).contains('*'),
            case: if wide { Case::Any } else { Case::Exact },
        }
    }

    fn depths(&self, names: &[&str]) -> impl Iterator<Item = usize> {
        // `reached[n]`: the pattern so far matches exactly the first `n` names.
        let mut reached = vec![self.at_any_depth; names.len() + 1];
        reached[0] = true;
        for part in self.body.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part == "**" {
                let first = reached.iter().position(|reached| *reached).unwrap_or(reached.len());
                reached[first..].fill(true);
            } else {
                for (depth, name) in names.iter().enumerate().rev() {
                    reached[depth + 1] = reached[depth] && glob::matches(part, name, self.case);
                }
                reached[0] = false;
            }
        }
        let shallowest = if self.covers_contents { 0 } else { names.len() };
        (shallowest..reached.len()).filter(move |depth| reached[*depth])
    }
}

/// How many of `names` make up `anchor`, if the path is inside it.
fn depth_below(anchor: &Path, names: &[&str], case: Case) -> Option<usize> {
    let anchor = posix(anchor);
    names_of(&anchor).try_fold(0, |depth, name| case.same(name, names.get(depth)?).then_some(depth + 1))
}

pub(super) fn names_of(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

/// `/c/x` for `C:\x`.
pub(super) fn posix(path: &Path) -> Cow<'_, str> {
    let text = path.to_string_lossy();
    match text.as_bytes() {
        [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("/{}{}", drive.to_ascii_lowercase() as char, text[2..].replace('\\', "/")).into()
        }
        _ => text,
    }
}
