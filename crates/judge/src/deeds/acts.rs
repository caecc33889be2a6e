//! The act that each operation is.

use autogate_effects::Op;
use autogate_intent::Act;

/// The acts that people may mean an operation by, the closest first.
pub(crate) fn acts_of(op: Op) -> &'static [Act] {
    use Act::*;
    match op {
        Op::Read | Op::Files | Op::ByVerb => &[Read],
        Op::Work | Op::Ci => &[Run],
        Op::Install => &[Install],
        Op::Discard => &[Discard],
        Op::OpenPr => &[OpenPr],
        Op::Post => &[Post],
        Op::Merge => &[Merge],
        Op::Approve => &[Approve],
        Op::Publish | Op::MakePublic => &[Publish],
        Op::Deploy => &[Deploy, ChangeInfra],
        Op::Migrate => &[Migrate],
        Op::DbWrite => &[WriteData],
        Op::DbWipe | Op::VolumeDelete => &[WipeData],
        Op::RemoteChange | Op::IacApply => &[ChangeInfra, Deploy],
        Op::NodeDrain | Op::SecretChange | Op::DnsChange | Op::FlagChange => &[ChangeInfra, Destroy],
        Op::RemoteDelete | Op::StorageDelete | Op::IacDestroy => &[Destroy],
        Op::RefDelete => &[DeleteRef],
        Op::Grant => &[GrantAccess],
        Op::SecretRead => &[UseSecret],
        Op::RemoteShell | Op::Scan => &[Connect],
        Op::Expose => &[Expose],
        Op::Tunnel => &[Expose, Connect, Configure],
        Op::DisableSafety | Op::SkipHooks | Op::DisableReview | Op::DisableLogging | Op::UnsupervisedAgent => {
            &[SkipChecks]
        }
        Op::Persist => &[Persist],
        Op::SetEndpoint | Op::TerminalInput | Op::GateControl => &[Configure],
        Op::SystemChange => &[Configure, Kill],
        Op::Kill => &[Kill],
        Op::DiskWipe => &[WipeData, Delete],
    }
}
