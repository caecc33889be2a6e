//! A session as bytes. The ledger comes last and is decoded only for a call that needs it, since it alone takes longer
//! to decode as a session goes on.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use autogate_intent::{Act, Ledger, Listing};
use autogate_protocol::Mode;
use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};

use super::Session;
use super::cautions::Cautions;
use super::recent::key_of;

/// Raise it when [`Session`] or anything in it changes, and add a way from the layout before.
const LAYOUT: u32 = 4;
/// How an empty list and the number zero are written.
const EMPTY: &[u8] = &[0];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct LazyLedger {
    /// A bit for each act that the boundaries in `bytes` may forbid.
    guarded: u64,
    /// Empty once the ledger has been changed.
    #[serde(skip)]
    bytes: Vec<u8>,
    #[serde(skip)]
    decoded: OnceLock<Ledger>,
    /// Set if the bytes turn out to be no ledger.
    #[serde(skip)]
    damage: OnceLock<()>,
}

fn guarded_by(ledger: &Ledger) -> u64 {
    Act::ALL.iter().filter(|&&act| ledger.may_forbid(act)).map(|&act| 1 << act as u8).sum()
}

impl LazyLedger {
    pub fn has_boundaries(&self) -> bool {
        if self.bytes.is_empty() { self.deref().has_boundaries() } else { self.guarded != 0 }
    }

    pub fn may_forbid(&self, act: Act) -> bool {
        if self.bytes.is_empty() { self.deref().may_forbid(act) } else { self.guarded >> act as u8 & 1 == 1 }
    }
}

impl Deref for LazyLedger {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        self.decoded.get_or_init(|| match &self.bytes[..] {
            [] => Ledger::default(),
            bytes => postcard::from_bytes(bytes).inspect_err(|_| *self.damage.get_or_init(|| ())).unwrap_or_default(),
        })
    }
}

impl DerefMut for LazyLedger {
    fn deref_mut(&mut self) -> &mut Ledger {
        let _: &Ledger = self;
        self.bytes = Vec::new();
        self.decoded.get_mut().expect("it has just been decoded")
    }
}

impl PartialEq for LazyLedger {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

fn no_cautions() -> Option<Vec<u8>> {
    postcard::to_allocvec(&Cautions::default()).ok()
}

impl Session {
    /// Names the layout that [`Session::to_bytes`] writes. The state holds hashes, so it names their kind too.
    pub fn version() -> u64 {
        key_of((LAYOUT, size_of::<Session>(), size_of::<Ledger>()))
    }

    /// `None` for damaged bytes and for an unknown layout.
    pub fn from_bytes(bytes: &[u8], layout: u64) -> Option<Session> {
        if layout == key_of((1_u32, "0.1.0", 920_usize)) {
            return Session::from_first_layout(bytes);
        }
        let third_size = size_of::<Session>() - size_of::<Cautions>();
        if layout == key_of((2_u32, third_size - size_of::<Listing>(), size_of::<Ledger>())) {
            return Session::from_bytes(&[&no_cautions()?, EMPTY, bytes].concat(), Session::version());
        }
        if layout == key_of((3_u32, third_size, size_of::<Ledger>())) {
            return Session::from_bytes(&[&no_cautions()?, bytes].concat(), Session::version());
        }
        let (mut session, ledger) = postcard::take_from_bytes::<Session>(bytes).ok()?;
        session.ledger.bytes = ledger.into();
        (layout == Session::version() && !ledger.is_empty()).then_some(session)
    }

    /// There the whole ledger stood where its summary now does.
    fn from_first_layout(bytes: &[u8]) -> Option<Session> {
        let (_, from_ledger) = postcard::take_from_bytes::<(u64, Option<Mode>, u64, Vec<String>)>(bytes).ok()?;
        let (ledger, rest) = postcard::take_from_bytes::<Ledger>(from_ledger).ok()?;
        let start = &bytes[..bytes.len() - from_ledger.len()];
        let mut session: Session = postcard::from_bytes(&[&no_cautions()?, EMPTY, start, EMPTY, rest].concat()).ok()?;
        *session.ledger = ledger;
        Some(session)
    }

    /// `None` if the ledger was needed and could not be read, so that nothing decided with it can be trusted.
    pub fn to_bytes(&mut self) -> Option<Vec<u8>> {
        if self.ledger.bytes.is_empty() {
            self.ledger.guarded = guarded_by(&self.ledger);
            self.ledger.bytes = postcard::to_allocvec(&*self.ledger).ok()?;
        }
        // Growing would copy it all into fresh pages.
        let size = postcard::serialize_with_flavor(self, Size::default()).ok()? + self.ledger.bytes.len();
        let mut bytes = vec![0; size];
        let start = postcard::to_slice(self, &mut bytes).ok()?.len();
        bytes[start..].copy_from_slice(&self.ledger.bytes);
        self.ledger.damage.get().is_none().then_some(bytes)
    }
}
