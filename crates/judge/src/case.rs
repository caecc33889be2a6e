//! Everything that one judgement is a function of.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use autogate_effects::{Analysis, Effect, Endpoint, History};
use autogate_intent::{Place, Subject};
use autogate_policy::{Policy, Posture};
use autogate_protocol::{Call, Context};

use crate::facts::{Carried, Losses};
use crate::session::Session;

/// The files that the gate itself depends on.
#[derive(Debug, Clone, Default)]
pub struct OwnFiles {
    /// Its settings, state and binary.
    pub guarded: Vec<PathBuf>,
    /// Where it keeps snapshots and sessions, which the agent may not even read.
    pub private: Vec<PathBuf>,
    /// Claude Code's user folder.
    pub claude_dir: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub call: &'a Call,
    pub context: &'a Context,
    pub analysis: &'a Analysis,
    pub world: &'a dyn History,
    pub policy: &'a Policy,
    pub posture: Posture,
    pub session: &'a Session,
    pub own_files: &'a OwnFiles,
    /// The call will run confined, and the settings approve such calls.
    pub sandbox_approves: bool,
}

/// A case, with the facts that have been looked up for it.
pub(crate) struct Inquiry<'a> {
    case: &'a Case<'a>,
    root: OnceCell<PathBuf>,
    /// By the index of the effect.
    pub losses: RefCell<HashMap<usize, Rc<Losses>>>,
    pub carried: RefCell<HashMap<usize, Rc<[Carried]>>>,
}

impl<'a> std::ops::Deref for Inquiry<'a> {
    type Target = Case<'a>;

    fn deref(&self) -> &Case<'a> {
        self.case
    }
}

/// One effect of a case.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub case: &'a Inquiry<'a>,
    pub effect: &'a Effect,
    pub index: usize,
}

impl<'a> Inquiry<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        Inquiry { case, root: OnceCell::new(), losses: RefCell::default(), carried: RefCell::default() }
    }

    /// The project's real path.
    pub fn root(&self) -> &Path {
        self.root.get_or_init(|| self.world.real(&self.context.project))
    }

    pub fn scenes(&'a self) -> impl Iterator<Item = Scene<'a>> {
        self.case.analysis.effects.iter().enumerate().map(|(index, effect)| Scene { case: self, effect, index })
    }

    /// The project and the additional directories.
    pub fn in_workspace(&self, path: &Path) -> bool {
        path.starts_with(self.root())
            || path.starts_with(&self.context.project)
            || self
                .policy
                .additional_directories()
                .any(|folder| path.starts_with(folder) || path.starts_with(self.world.real(folder)))
    }

    /// The workspace, the rest of its repository, and the repository's other work trees.
    pub fn in_project(&self, path: &Path) -> bool {
        let same_repository = || {
            let (own, other) = (self.world.repository(self.root())?, self.world.repository(path)?);
            Some(own.common_dir == other.common_dir && own.root != self.world.home())
        };
        self.in_workspace(path) && !self.world.home().starts_with(self.root())
            || same_repository() == Some(true)
            || self.in_workspace(path) && !self.is_dotfile_of_home(path)
    }

    fn is_dotfile_of_home(&self, path: &Path) -> bool {
        path.strip_prefix(self.world.home()).is_ok_and(|inside| inside.to_string_lossy().starts_with('.'))
    }

    /// The shared temporary folder that holds the path, unless the project or the home is in there with it.
    pub fn temporary_folder<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let named = self.world.var("TMPDIR").unwrap_or("/tmp");
        let folders = ["/tmp", "/var/tmp", "/private/tmp", "/dev/shm", named];
        let holds_work =
            |kept: &Path| path.starts_with(kept) || kept.starts_with(path) && path.components().count() > 2;
        // macOS gives each user `/var/folders/xx/yyyy/T`.
        let is_users = |folder: &Path| {
            folder.ends_with("T") && folder.ancestors().nth(3).is_some_and(|above| above.ends_with("var/folders"))
        };
        if holds_work(self.root()) || holds_work(self.world.home()) {
            return None;
        }
        path.ancestors().find(|folder| folders.iter().any(|known| *folder == Path::new(known)) || is_users(folder))
    }

    /// A path as people would write it.
    pub fn short(&self, path: &Path) -> String {
        let text = path.to_string_lossy();
        let inside = |folder: &Path| text.strip_prefix(folder.to_str()?.trim_end_matches('/'));
        if let Some(inside) = inside(self.root()).and_then(|rest| rest.strip_prefix('/')).filter(|it| !it.is_empty()) {
            return inside.into();
        }
        path.strip_prefix(self.world.home()).map_or_else(|_| text.to_string(), |it| format!("~/{}", it.display()))
    }

    pub fn place(&self, path: &Path) -> Place {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Place {
            path: text(path),
            root: text(self.root()),
            home: text(self.world.home()),
            is_new: self.world.stat(path).is_none(),
        }
    }

    pub fn subject(&self, path: &Path) -> Subject {
        Subject::Path(self.place(path))
    }

    /// Inside the trust boundary: this machine, or what `autoMode.environment` lists.
    pub fn trusts(&self, endpoint: &Endpoint) -> bool {
        let address = format!("{}{}", endpoint.host, endpoint.path);
        endpoint.is_loopback() || self.session.prose.environment().trusts(&address)
    }

    pub fn user_named(&self, name: &str) -> bool {
        self.session.ledger.mentions(name)
    }
}
