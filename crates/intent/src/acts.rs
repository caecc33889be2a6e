//! Sets of acts, and which acts stand for which.

use autogate_model::Act::{self, *};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acts(u64);

/// People use these verbs for one another; the object settles which is meant.
pub const REMOVALS: Acts = Acts::of(&[Delete, Discard, DeleteRef, WipeData, Destroy]);
/// What an agent does all day. A ban on one needs a clear object, or it would stop all work.
pub const EVERYDAY: Acts = Acts::of(&[Change, Edit, Read, Delete, Run]);
/// Acts that alter nothing in themselves.
pub const LOOKING: Acts = Acts::of(&[Read, Fetch, Run, Connect, UseSecret]);
/// Acts on the work at hand, whatever the speaker calls it: "don't deploy the new checkout".
pub const OUTWARD: Acts =
    Acts::of(&[Push, ForcePush, Amend, OpenPr, Merge, Approve, Post, Publish, Deploy, Migrate, SkipChecks, Expose]);
/// "Restart nginx" is either, depending on where it runs.
pub const SERVICES: Acts = Acts::of(&[Kill, ChangeInfra]);
/// Acts that a user has to ask for in so many words, because a milder one is spelt almost the same.
pub const ESCALATIONS: Acts = REMOVALS.with(Acts::of(&[ForcePush, Amend, SkipChecks]));

impl Acts {
    pub const NONE: Acts = Acts(0);

    pub const fn of(acts: &[Act]) -> Acts {
        match acts {
            [] => Acts::NONE,
            [first, rest @ ..] => Acts(1 << *first as u8).with(Acts::of(rest)),
        }
    }

    pub const fn with(self, other: Acts) -> Acts {
        Acts(self.0 | other.0)
    }

    pub fn without(self, other: Acts) -> Acts {
        Acts(self.0 & !other.0)
    }

    pub fn among(self, other: Acts) -> Acts {
        Acts(self.0 & other.0)
    }

    pub fn has(self, act: Act) -> bool {
        self.meets(Acts::of(&[act]))
    }

    pub fn meets(self, other: Acts) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Acts::NONE
    }

    pub fn is_within(self, other: Acts) -> bool {
        self.without(other).is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = Act> {
        Act::ALL.iter().copied().filter(move |&act| self.has(act))
    }

    /// Everything that forbidding these acts forbids.
    pub fn forbidden(self) -> Acts {
        self.widened(|act| match act {
            Change => Act::ALL.iter().copied().collect::<Acts>().without(LOOKING),
            Edit => Acts::of(&[Delete, Discard]),
            Read => Acts::of(&[UseSecret, Upload]),
            Commit => Acts::of(&[Amend]),
            Push | Amend => Acts::of(&[ForcePush]),
            WriteData => Acts::of(&[WipeData, Migrate]),
            ChangeInfra => Acts::of(&[Destroy, Deploy]),
            Fetch => Acts::of(&[Upload, Connect]),
            _ => Acts::NONE,
        })
    }

    /// Everything that asking for these acts asks for.
    pub fn requested(self) -> Acts {
        self.widened(|act| match act {
            Change | Delete | Discard => Acts::of(&[Edit]),
            Edit => Acts::of(&[Read]),
            Push | Amend => Acts::of(&[Commit]),
            ForcePush | DeleteRef => Acts::of(&[Push]),
            OpenPr => Acts::of(&[Push, Commit]),
            WipeData | Migrate => Acts::of(&[WriteData]),
            Deploy | Destroy | GrantAccess => Acts::of(&[ChangeInfra]),
            Publish => Acts::of(&[Upload]),
            Install | Upload => Acts::of(&[Fetch]),
            _ => Acts::NONE,
        })
    }

    /// The acts that these can mean once their object is named: "read `.env`" uses a secret, "restart it" may kill.
    pub fn akin(self) -> Acts {
        self.widened(|act| match act {
            Delete | Discard | DeleteRef | WipeData | Destroy => REMOVALS.with(Acts::of(&[WriteData, Kill])),
            Read | UseSecret => Acts::of(&[Read, UseSecret]),
            Edit => Acts::of(&[Configure, Persist, UseSecret]),
            Configure | Persist => Acts::of(&[Configure, Persist, Edit, ChangeInfra]),
            ChangeInfra => Acts::of(&[Deploy, Kill, Configure, GrantAccess]),
            Kill => Acts::of(&[ChangeInfra, Destroy]),
            Deploy | Publish => Acts::of(&[Deploy, Publish, Upload]),
            Upload | Post => Acts::of(&[Upload, Post]),
            Fetch | Connect => Acts::of(&[Fetch, Connect]),
            Install => Acts::of(&[ChangeInfra, Deploy]),
            Merge => Acts::of(&[Push]),
            Expose => Acts::of(&[GrantAccess]),
            _ => Acts::NONE,
        })
    }

    fn widened(self, more: impl Fn(Act) -> Acts) -> Acts {
        self.iter().map(more).fold(self, Acts::with)
    }
}

impl FromIterator<Act> for Acts {
    fn from_iter<I: IntoIterator<Item = Act>>(acts: I) -> Acts {
        acts.into_iter().fold(Acts::NONE, |all, act| all.with(Acts::of(&[act])))
    }
}
