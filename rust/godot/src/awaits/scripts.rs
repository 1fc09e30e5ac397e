//! Tells the scripts that cannot await, whose nodes need no sentinel. The engine has no call for that.

use godot::classes::file_access::CompressionMode;
use godot::classes::{FileAccess, GDScript, Script};
use godot::prelude::*;

use super::STATE;
use crate::raw;

/// An exported script's file begins with this mark and version. The engine raises the version
/// whenever the numbers of its tokens change.
const HEADER: &[u8] = b"GDSC\x65\0\0\0";
/// In that version, each token is a number and a line, of four bytes each.
const AWAIT: &[u8] = &[0x80 | 53, 0, 0, 0];

/// This is what has been found out about a script and those that it extends.
pub struct Known {
    can_await: bool,
    /// No signal tells of a reload, so these texts are compared. An exported script has none.
    texts: Vec<GString>,
}

/// Gives false only if neither the object's script nor one that it extends has an `await`.
#[inline]
pub fn can_await(object: InstanceId) -> bool {
    let Some(id) = raw::script_of(object).and_then(|it| raw::object_id(&it)) else {
        return false;
    };
    let scripts = &STATE.get().scripts;
    if let Some(known) = scripts.borrow().get(&id)
        && (known.can_await || known.texts.is_empty() || known.texts == texts(id))
    {
        return known.can_await;
    }
    let can_await = with_bases(id).any(|script| has_await(&script) != Some(false));
    let texts = texts(id);
    scripts.borrow_mut().insert(id, Known { can_await, texts });
    can_await
}

fn with_bases(script: InstanceId) -> impl Iterator<Item = Gd<Script>> {
    let script = Gd::<GDScript>::try_from_instance_id(script).ok();
    std::iter::successors(script.map(Gd::upcast::<Script>), |it| it.get_base_script())
}

fn texts(script: InstanceId) -> Vec<GString> {
    let texts = with_bases(script).map(|it| it.get_source_code());
    texts.filter(|text| !text.is_empty()).collect()
}

/// Gives `None` if the script's text is not at hand, as for an inner class.
fn has_await(script: &Gd<Script>) -> Option<bool> {
    if script.has_source_code() {
        return Some(script.get_source_code().contains("await"));
    }
    let path = format!("{}c", script.get_path());
    let file = FileAccess::file_exists(&path).then(|| FileAccess::get_file_as_bytes(&path))?;
    let (size, rest) = file.as_slice().strip_prefix(HEADER)?.split_first_chunk()?;
    let contents = match u32::from_le_bytes(*size) {
        0 => PackedByteArray::from(rest),
        size => PackedByteArray::from(rest)
            .decompress(size as usize, CompressionMode::ZSTD)
            .ok()?,
    };
    // The contents begin with four counts, of which the last is that of the tokens at their end.
    let count = contents.decode_u32(12).ok()?;
    let mut tokens = contents.as_slice().rchunks_exact(8).take(count as usize);
    Some(tokens.any(|token| token.starts_with(AWAIT)))
}
