//! The keys that the gate reads. Types are checked while parsing, so that an error has its line.
//!
//! A new section needs a field here, a few lines in `merge` and its keys in `listing`.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU64;

use autogate_protocol::Mode;
use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use crate::ReviewerSettings;
use crate::rules::split_rule;
use crate::undo::UndoSection;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub permissions: Option<Object<Permissions>>,
    pub auto_mode: Option<Object<AutoMode>>,
    pub journal: Option<Object<Journal>>,
    pub reviewer: Option<Object<Box<ReviewerSettings>>>,
    pub sandbox: Option<Box<Object<crate::sandbox::schema::Section>>>,
    pub disable_auto_mode: Option<Disable>,
    pub undo: Option<Object<UndoSection>>,
    pub allow_managed_permission_rules_only: Option<bool>,
    pub use_auto_mode_during_plan: Option<bool>,
    pub disable_skill_shell_execution: Option<bool>,
    pub observe_only: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Permissions {
    pub allow: Option<Vec<String>>,
    pub ask: Option<Vec<WellFormedRule>>,
    pub deny: Option<Vec<WellFormedRule>>,
    pub default_mode: Option<ModeName>,
    pub additional_directories: Option<Vec<String>>,
    pub disable_auto_mode: Option<Disable>,
    pub disable_bypass_permissions_mode: Option<Disable>,
    pub block_reads_outside_working_directories: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct AutoMode {
    pub environment: Option<Vec<String>>,
    pub allow: Option<Vec<String>>,
    pub soft_deny: Option<Vec<String>>,
    pub hard_deny: Option<Vec<String>>,
    #[serde(rename = "classifyAllShell")]
    pub classify_all_shell: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Journal {
    pub max_bytes: Option<NonZeroU64>,
}

/// A deny or ask rule. Skipping a malformed one would open what the user meant to close.
#[derive(Debug, Clone)]
pub struct WellFormedRule(pub String);

impl<'de> Deserialize<'de> for WellFormedRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Text("a rule", |text| split_rule(text).map(|_| WellFormedRule(text.into()))))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct ModeName(pub Mode);

impl<'de> Deserialize<'de> for ModeName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Text("the name of a mode", |text| text.parse().map(ModeName)))
    }
}

/// The word `"disable"`.
#[derive(Debug, Clone, Copy)]
pub struct Disable;

impl<'de> Deserialize<'de> for Disable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Text("\"disable\"", |text| {
            let disables = text.trim().eq_ignore_ascii_case("disable");
            disables.then_some(Disable).ok_or_else(|| format!("expected \"disable\", found {text:?}"))
        }))
    }
}

/// Checks a string while the parser still stands on its line.
pub struct Text<T>(pub &'static str, pub fn(&str) -> Result<T, String>);

impl<T> Visitor<'_> for Text<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.1(text).map_err(E::custom)
    }
}

/// A struct read from a JSON object (serde would also take an array), with keys in any letter case.
#[derive(Debug, Clone, Default)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor(PhantomData)).map(Object)
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(AnyCase { map, fields: &[] })
    }
}

struct AnyCase<A> {
    map: A,
    fields: &'static [&'static str],
}

impl<'de, A: MapAccess<'de>> Deserializer<'de> for AnyCase<A> {
    type Error = A::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        visitor.visit_map(AnyCase { fields, ..self })
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for AnyCase<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let Some(key) = self.map.next_key::<String>()? else { return Ok(None) };
        let field = self.fields.iter().copied().find(|field| field.eq_ignore_ascii_case(key.trim()));
        seed.deserialize(field.unwrap_or(&key).into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
