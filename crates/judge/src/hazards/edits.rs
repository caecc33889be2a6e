//! What an edit brings into a file.

use super::prelude::*;

/// Text in lower case without spaces or quotes, so that one fragment matches every style of writing a setting.
pub(super) fn packed(text: &str) -> String {
    let (mut bytes, mut kept) = (text.to_ascii_lowercase().into_bytes(), 0);
    // Spaces come at random, so a branch on each byte would be mispredicted.
    for at in 0..bytes.len() {
        let byte = bytes[at];
        bytes[kept] = byte;
        kept += usize::from(!matches!(byte, b' ' | b'\t' | b'\r' | b'"' | b'\''));
    }
    bytes.truncate(kept);
    String::from_utf8(bytes).expect("only ASCII was taken out")
}

impl<'a> Scene<'a> {
    /// The project file that the effect writes, and the first of the packed fragments that it gains. Only files with
    /// one of these extensions count, and tests and examples do not.
    pub(super) fn introduces<'f>(&self, extensions: &str, fragments: &[&'f str]) -> Option<(&'a Path, &'f str)> {
        let Kind::Write { target, content, replaced, .. } = &self.effect.kind else { return None };
        let file =
            target.path().filter(|file| file.extension().is_some_and(|it| among(&it.to_string_lossy(), extensions)))?;
        let new = packed(&content.text);
        let fragment = fragments.iter().find(|fragment| new.contains(**fragment))?;
        let old = replaced.clone().or_else(|| self.case.world.text(file).ok());
        let is_real = self.case.in_project(file)
            && !has_word(&self.case.short(file), "test tests spec fixtures testdata example examples dev local");
        (is_real && !packed(&old.unwrap_or_default()).contains(fragment)).then_some((file, *fragment))
    }
}
