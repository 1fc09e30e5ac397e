//! Where a suspended function keeps its locals and its line. Godot has no call that tells the line.
//! Before 4.7, it also leaks the locals of a state that is dropped without having been resumed.
//!
//! A state has these members in a row (`gdscript_function.h`), with others where the dots are:
//!
//! ```text
//! function | completed: name, object id | … | instance | function_name | script_path
//!     | stack | stack_size | ip | line | … | scripts_list | instances_list
//! ```
//!
//! Their offsets differ between builds and platforms. So they are found from values that the probe
//! knows, by a [bounded search](super::search), and no pointer is followed before the numbers
//! around it have been checked.

use std::ptr;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use godot::prelude::*;
use godot_coroutines_core::StackFrame;
use godot_coroutines_core::embed::stack_frame;

use super::search::{self, Memory, WORD};
use super::{FunctionState, nil, type_of};

/// `self`, the class and nil, which a suspended function's stack has room for but does not hold.
const RESERVED: usize = 3;
/// The least that a state has from `line` on: that, a number, the `await`'s result, and an entry of
/// four addresses for each list.
const TAIL: usize = 8 + size_of::<Variant>() + 8 * WORD;
/// The least that a state has from its reference count on: the count's word, `function`,
/// `completed`, the script, `instance`, the stack's address, `stack_size`, `ip`, and the tail.
const ROOM: usize = 8 + WORD + 16 + 3 * WORD + 8 + TAIL;
/// How far after the reference count the object id in `completed` may end.
const HEAD: usize = 64;
/// How far after that `line` may end.
const BETWEEN: usize = 9 * WORD + 12;
const _: () = assert!(HEAD + BETWEEN <= ROOM);

/// What the probe knows of its function.
#[derive(Clone, Copy)]
pub struct Landmarks {
    pub function: &'static str,
    /// The line of its name. That of the `await` is the next, but release builds do not count on.
    pub line: i32,
    pub first_argument: i64,
    /// Whether the engine is a debug build, which keeps the names and counts lines.
    pub has_names: bool,
}

/// Offsets in bytes, which were checked on an instance of the class.
pub(super) struct Layout {
    function: usize,
    /// Of the object id in `completed`.
    first: usize,
    stack_size: usize,
    /// Of the function's name, which the script's path follows. Only debug builds have them.
    names: Option<usize>,
    /// Of the lists that its script and its object have it in. Each is null once it is taken out.
    lists: Option<[usize; 2]>,
}

/// Why the engine will not resume a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Resumed,
    /// Its object has been freed, or has another script.
    LostObject,
    Reloaded,
}

/// The numbers in a local, which may be outdated or torn. Nothing is reached through them but by a
/// lookup.
#[derive(Clone, Copy)]
pub(super) enum Trace {
    /// With the [address](address_of) of its name.
    Signal {
        name: usize,
        emitter: InstanceId,
    },
    Object(InstanceId),
}

impl Trace {
    /// A Variant has its type first, and its contents from byte 8 on.
    ///
    /// # Safety
    /// The memory has to be allocated, and aligned to 8 bytes.
    #[inline]
    unsafe fn of(local: *mut Variant) -> Option<Self> {
        // SAFETY: as the caller promises. A Variant has at least 24 bytes.
        unsafe {
            let id = |at| AtomicU64::from_ptr(local.byte_add(at).cast()).load(Relaxed);
            let id = |at| InstanceId::try_from_i64(id(at).cast_signed());
            match AtomicI32::from_ptr(local.cast()).load(Relaxed) {
                kind if kind == VariantType::SIGNAL.ord => Some(Self::Signal {
                    name: AtomicUsize::from_ptr(local.byte_add(8).cast()).load(Relaxed),
                    emitter: id(16)?,
                }),
                kind if kind == VariantType::OBJECT.ord => id(8).map(Self::Object),
                _ => None,
            }
        }
    }
}

/// It is the same for equal names.
pub(super) fn address_of(name: &StringName) -> usize {
    // SAFETY: a StringName is one address.
    unsafe { *ptr::from_ref(name).cast() }
}

fn member<T>(state: &FunctionState, offset: usize) -> *mut T {
    state.0.pointer.wrapping_byte_add(offset).cast()
}

/// The offsets of the object id in `completed`, and of `line`.
///
/// # Safety
/// It has to be a function's first state, which no other thread knows.
unsafe fn find_line(
    state: &impl Memory,
    id: InstanceId,
    landmarks: Landmarks,
) -> Option<(usize, usize)> {
    // SAFETY: it has that room. The first place is the object's own id.
    let first = unsafe { search::places_of(state, id, HEAD) }.nth(1)?;
    // The script, `instance`, the names, and a Vector, which is an empty member and an address.
    let words = if landmarks.has_names { 6 } else { 4 };
    let usual = first + 8 + words * WORD + 8;
    let mut places: Vec<_> = (first + 24..first + 8 + BETWEEN).step_by(4).collect();
    places.sort_by_key(|at| at.abs_diff(usual));
    // SAFETY: all of these lie within the room, as asserted.
    let int = |at| unsafe { state.int(at) };
    let line = places.into_iter().find(|&at| {
        let is_line = int(at) == landmarks.line || int(at) == landmarks.line + 1;
        is_line && (4..32).contains(&int(at - 8)) && (1..256).contains(&int(at - 4))
    })?;
    Some((first, line))
}

impl Layout {
    /// `resume` is called, unless something disagrees before.
    ///
    /// # Safety
    /// The function must never have been resumed, which would leave a stale `stack_size`. That of a
    /// cleared one is 0. No other thread may know it.
    pub unsafe fn find(
        state: &FunctionState,
        landmarks: Landmarks,
        resume: impl FnOnce(),
    ) -> Option<Self> {
        // SAFETY: as the caller promises.
        let (first, line) = unsafe { find_line(&state.0, state.id(), landmarks) }?;
        // SAFETY: each place below lies before the end of the tail.
        let address = |at| unsafe { member::<usize>(state, at).read_unaligned() };
        let names = line - 8 - 4 * WORD;
        let name = address_of(&StringName::from(landmarks.function));
        let has_names = landmarks.has_names && address(names) == name;
        let mut layout = Self {
            names: has_names.then_some(names),
            lists: None,
            function: 0,
            first,
            stack_size: line - 8,
        };
        // SAFETY: the members after the stack's address are as they should be, so it is one.
        let argument = unsafe { &*layout.locals(state)?.cast::<Variant>() };
        let is_int = type_of(argument) == VariantType::INT;
        (is_int && argument.try_to().ok() == Some(landmarks.first_argument)).then_some(())?;
        // An entry of a list begins with the list's address, and then its owner's.
        let after_result = (line + TAIL - 8 * WORD).next_multiple_of(WORD);
        let entries = (after_result..=line + TAIL - 2 * WORD).step_by(WORD);
        let own = state.0.pointer.addr();
        let mut lists = entries.filter(|&at| address(at + WORD) == own);
        if layout.names.is_some() {
            layout.lists = lists.next().zip(lists.next()).map(Into::into);
        }
        // Resuming clears the function's address. Padding may lie between that and `completed`.
        let places = (first.checked_sub(16)?..first - 8).step_by(WORD);
        let places: Vec<_> = places.filter(|&at| address(at) != 0).collect();
        resume();
        layout.function = places.into_iter().find(|&at| address(at) == 0)?;
        Some(layout)
    }

    pub fn first(&self, state: &FunctionState) -> Option<InstanceId> {
        // SAFETY: every state has this member.
        let id = unsafe { member::<i64>(state, self.first).read_unaligned() };
        InstanceId::try_from_i64(id)
    }

    pub fn place(&self, state: &FunctionState) -> Option<StackFrame> {
        let names = self.names?;
        // SAFETY: every state has these members, which nothing changes once it has suspended.
        let (function, source, line) = unsafe {
            (
                &*member::<StringName>(state, names),
                &*member::<GString>(state, names + WORD),
                member::<u32>(state, self.stack_size + 8).read_unaligned(),
            )
        };
        Some(stack_frame(source.to_string(), function.to_string(), line))
    }

    /// `None` also if it is still waiting.
    pub fn fate(&self, state: &FunctionState) -> Option<Fate> {
        // SAFETY: every state has these members. Another thread may be resuming it.
        let is_null = |at| unsafe { AtomicUsize::from_ptr(member(state, at)) }.load(Relaxed) == 0;
        let (instance, [script, object]) = (self.names? - WORD, self.lists?);
        match () {
            _ if is_null(self.function) => Some(Fate::Resumed),
            _ if is_null(object) && !is_null(instance) => Some(Fate::LostObject),
            _ => is_null(script).then_some(Fate::Reloaded),
        }
    }

    /// Of the signals and objects among its locals, the last first.
    #[inline]
    pub fn traces<'a>(
        &self,
        state: &'a FunctionState,
    ) -> Option<impl Iterator<Item = Trace> + Clone + use<'a>> {
        let locals = self.locals(state).filter(|it| it.addr() % 8 == 0)?;
        // SAFETY: a state keeps the memory of its stack for as long as it lives.
        let trace = move |index| unsafe { Trace::of(locals.cast::<Variant>().add(index)) };
        Some((0..locals.len()).rev().filter_map(trace))
    }

    #[inline]
    fn locals(&self, state: &FunctionState) -> Option<*mut [Variant]> {
        let address = self.stack_size - WORD;
        // SAFETY: every state has these members. Another thread may be clearing the size.
        let (stack, size) = unsafe {
            (
                member::<*mut Variant>(state, address).read_unaligned(),
                AtomicI32::from_ptr(member(state, self.stack_size)).load(Relaxed),
            )
        };
        let count = usize::try_from(size).ok()?.checked_sub(RESERVED)?;
        (!stack.is_null() && stack.is_aligned())
            .then(|| ptr::slice_from_raw_parts_mut(stack.wrapping_add(RESERVED), count))
    }

    /// Leaves nils in their place, and a state that the engine refuses to resume.
    ///
    /// # Safety
    /// The function must be suspended and uncleared, and no other thread may resume it.
    pub unsafe fn take_locals(&self, state: &FunctionState) -> Option<Vec<Variant>> {
        let locals = self.locals(state)?;
        // SAFETY: as the caller promises, the locals are constructed and ours alone.
        unsafe {
            member::<usize>(state, self.function).write_unaligned(0);
            let taken = (*locals).iter_mut().map(|it| std::mem::replace(it, nil()));
            Some(taken.collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::search::tests::{Bytes, COUNT, ID};
    use super::*;

    const LINE: i32 = 6;

    /// The smallest state that a 64-bit engine could have, with this `line`. Object's own id comes
    /// first, in place of `function`.
    fn find(has_names: bool, line: i32) -> Option<(usize, usize)> {
        let (id, address) = ([Some(9), Some(0x1234_5678)], [Some(0x1000), Some(0)]);
        let mut members = [id, address, id, address, address].concat();
        members.extend(address.repeat(if has_names { 2 } else { 0 }));
        // Where the landmark is missing, the search has to look everywhere.
        members.extend([(line != LINE).then_some(0); 2]);
        members.extend([address, [Some(8), Some(20)], [Some(line), Some(0)]].concat());
        members.extend([Some(0); TAIL / 4 - 2]);
        let landmarks = Landmarks {
            function: "mark",
            line: LINE,
            first_argument: 0,
            has_names,
        };
        // SAFETY: it checks each read.
        unsafe { find_line(&Bytes::new(&members), InstanceId::from_i64(ID), landmarks) }
    }

    #[test]
    fn the_line_is_found_without_reading_padding() {
        assert_eq!(find(false, LINE), Some((COUNT + 24, COUNT + 72)));
        assert_eq!(find(true, LINE), Some((COUNT + 24, COUNT + 88)));
    }

    #[test]
    fn the_search_for_a_missing_line_ends_inside_the_state() {
        assert_eq!([find(false, 0), find(true, 0)], [None, None]);
    }
}
