//! Where a suspended function keeps its locals, its line and its object. Godot has no call that tells
//! those, nor from 4.8 on whether the function still waits. Before 4.7, Godot also leaks the locals
//! of a state that is dropped without having been resumed.
//!
//! A state has these members in a row (`gdscript_function.h`), with others where the dots are:
//!
//! ```text
//! function | completed: name, object id | script | instance | function_name | script_path
//!     | stack | stack_size | ip | line | … | scripts_list | instances_list
//! ```
//!
//! Their offsets differ between builds and platforms. So they are found from values that the probe
//! knows, by a [bounded search](super::search), and no pointer is followed before the numbers
//! around it have been checked.

use std::ptr;
use std::sync::atomic::{
    AtomicI32, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering::Acquire,
};

use godot::prelude::*;
use godot_coroutines_core::StackFrame;
use godot_coroutines_core::embed::stack_frame;

use super::search::{self, Memory, WORD};
use super::{FunctionState, nil, type_of};

/// A suspended function's stack has room for `self`, the class and nil, but does not hold them.
const RESERVED: usize = 3;
/// A state has at least this much from `line` on: `line`, a number, the `await`'s result, and an entry of
/// four addresses for each list.
const TAIL: usize = 8 + size_of::<Variant>() + 8 * WORD;
/// A state has at least this much from its reference count on: the count's word, `function`,
/// `completed`, the script, `instance`, the stack's address, `stack_size`, `ip`, and the tail.
const ROOM: usize = 8 + WORD + 16 + 3 * WORD + 8 + TAIL;
/// The object id in `completed` ends at most this far after the reference count.
const HEAD: usize = 64;
/// `line` ends at most this far after that id.
const BETWEEN: usize = 9 * WORD + 12;
const _: () = assert!(HEAD + BETWEEN <= ROOM);

/// What the probe knows of its function.
#[derive(Clone, Copy)]
pub struct Landmarks {
    pub function: &'static str,
    /// This is the line of the function's name. The `await` is in the next, which only debug builds
    /// count on to.
    pub line: i32,
    pub first_argument: i64,
    /// Only a debug build of the engine keeps the names.
    pub has_names: bool,
    /// The function is a method of this object, and the only one of its script that is suspended.
    pub object: InstanceId,
}

/// Offsets in bytes, which were checked on an instance of the class.
pub(super) struct Layout {
    count: usize,
    function: usize,
    /// The object id in `completed` is here. The addresses of the script and its instance follow.
    first: usize,
    stack_size: usize,
    /// The function's name is here in debug builds, and the script's path follows it.
    names: Option<usize>,
    /// The entries for the lists of its script and of its instance are here. An entry begins with
    /// its list's address, which is null once the state has been taken out.
    entries: [usize; 2],
    /// A script's instance has the id of its object here.
    object: usize,
}

/// Why the engine will not resume a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LossCause {
    Resumed,
    /// The function's object has been freed, or has another script.
    LostObject,
    Reloaded,
}

/// The numbers in a local, which may be outdated or torn. Nothing is reached through them but by a
/// lookup.
#[derive(Clone, Copy)]
pub(super) enum Trace {
    /// The name is given by its [address](address_of).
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
            let id = |at| AtomicU64::from_ptr(local.byte_add(at).cast()).load(Acquire);
            let id = |at| InstanceId::try_from_i64(id(at).cast_signed());
            match AtomicI32::from_ptr(local.cast()).load(Acquire) {
                kind if kind == VariantType::SIGNAL.ord => Some(Self::Signal {
                    name: AtomicUsize::from_ptr(local.byte_add(8).cast()).load(Acquire),
                    emitter: id(16)?,
                }),
                kind if kind == VariantType::OBJECT.ord => id(8).map(Self::Object),
                _ => None,
            }
        }
    }
}

/// Equal names have the same address.
pub(super) fn address_of(name: &StringName) -> usize {
    // SAFETY: a StringName is one address.
    unsafe { *ptr::from_ref(name).cast() }
}

/// Counts the copies of a name, of which each Signal with that name holds one. The count is the
/// first member of the name's data, as the probe checks.
#[inline]
pub fn name_references(name: &StringName) -> u32 {
    // SAFETY: a StringName is the address of its data, which is null for the empty name.
    let count = unsafe { (*ptr::from_ref(name).cast::<*const AtomicU32>()).as_ref() };
    count.map_or(0, |count| count.load(Acquire))
}

fn member<T>(state: &FunctionState, offset: usize) -> *mut T {
    state.0.pointer.wrapping_byte_add(offset).cast()
}

/// Finds the offsets of the object id in `completed`, and of `line`.
///
/// # Safety
/// The state has to be a function's first state, which no other thread knows.
unsafe fn find_line(
    state: &impl Memory,
    id: InstanceId,
    landmarks: Landmarks,
) -> Option<(usize, usize)> {
    // SAFETY: the state has that room. The first place is the object's own id.
    let first = unsafe { search::places_of(state, id, HEAD) }.nth(1)?;
    // Next come the script, `instance`, the names, and a Vector, which is an empty member and an
    // address.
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
    /// Calls `resume`, unless something disagrees with the landmarks before.
    ///
    /// # Safety
    /// The function must never have been resumed, which would leave a stale `stack_size`. No other
    /// thread may know the function, and the landmarks have to be true of it.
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
        // An entry of a list begins with the list's address, and then the state's own.
        let after_result = (line + TAIL - 8 * WORD).next_multiple_of(WORD);
        let places = (after_result..=line + TAIL - 2 * WORD).step_by(WORD);
        let mut entries = places.filter(|&at| address(at + WORD) == state.0.pointer.addr());
        let mut layout = Self {
            // SAFETY: as the caller promises.
            count: unsafe { search::place_of_count(&state.0) }?,
            function: 0,
            first,
            stack_size: line - 8,
            names: has_names.then_some(names),
            entries: [entries.next()?, entries.next()?],
            object: 0,
        };
        // SAFETY: the members after the stack's address are as they should be, so it is one.
        let argument = unsafe { &*layout.locals(state)?.cast::<Variant>() };
        let is_int = type_of(argument) == VariantType::INT;
        (is_int && argument.try_to().ok() == Some(landmarks.first_argument)).then_some(())?;
        // The instance's list is one of its members, and comes after the id of its object.
        let [_, instance] = layout.holders(state);
        let size = address(layout.entries[1]).checked_sub(instance.addr());
        let mut places = (0..size.filter(|&size| size < 512)?).step_by(WORD);
        // SAFETY: these places lie inside the instance.
        let id = |at| unsafe { instance.byte_add(at).cast::<i64>().read_unaligned() };
        layout.object = places.find(|&at| id(at) == landmarks.object.to_i64())?;
        // Resuming clears the function's address. Padding may lie between that and `completed`.
        let places = (first.checked_sub(16)?..first - 8).step_by(WORD);
        let places: Vec<_> = places.filter(|&at| address(at) != 0).collect();
        resume();
        layout.function = places.into_iter().find(|&at| address(at) == 0)?;
        Some(layout)
    }

    /// Reads a member that is an address, and that another thread may be changing.
    #[inline]
    fn address(state: &FunctionState, at: usize) -> *mut u8 {
        // SAFETY: the callers pass the offsets of such members, which every state has.
        unsafe { AtomicPtr::from_ptr(member(state, at)) }.load(Acquire)
    }

    /// Gives the addresses of the function's script and of that script's instance. Both may have been
    /// freed, and the instance is null for a function without `self`.
    #[inline]
    pub fn holders(&self, state: &FunctionState) -> [*mut u8; 2] {
        [8, 8 + WORD].map(|at| Self::address(state, self.first + at))
    }

    /// Gives the state's entries for the lists of its script and of its instance.
    pub fn entries(&self, state: &FunctionState) -> [*mut u8; 2] {
        self.entries.map(|at| member(state, at))
    }

    #[inline]
    pub fn references(&self, state: &FunctionState) -> i64 {
        // SAFETY: every state has this member.
        let count = unsafe { AtomicI32::from_ptr(member(state, self.count)) };
        count.load(Acquire).into()
    }

    /// The engine takes a state out of one list, or out of both, before it resumes or clears it.
    #[inline]
    pub fn is_waiting(&self, state: &FunctionState) -> bool {
        let is_set = |at| !Self::address(state, at).is_null();
        let [in_script, in_instance] = self.entries.map(is_set);
        is_set(self.function) && in_script && (in_instance || self.holders(state)[1].is_null())
    }

    #[inline]
    pub fn object(&self, state: &FunctionState) -> Option<InstanceId> {
        let [_, instance] = self.holders(state);
        (!instance.is_null() && self.is_waiting(state)).then_some(())?;
        // SAFETY: an instance takes its states out of its list before it goes. The number is only
        // looked up, in case another thread frees the instance in this very moment.
        let id = unsafe { instance.add(self.object).cast::<i64>().read_unaligned() };
        InstanceId::try_from_i64(id)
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

    /// `object` is what [`Self::object`] gave while the function waited.
    pub fn loss_cause(&self, state: &FunctionState, object: Option<InstanceId>) -> LossCause {
        let has_script = |object| {
            let script = super::script_of(object).and_then(|it| super::object_id(&it));
            script.and_then(super::pointer) == Some(self.holders(state)[0].cast())
        };
        // A function that returns loses its address before its locals. One that is cleared keeps it.
        let is_cleared = self.locals(state).is_none();
        if Self::address(state, self.function).is_null() {
            LossCause::Resumed
        } else if !object.is_none_or(has_script) {
            LossCause::LostObject
        } else if is_cleared {
            LossCause::Reloaded
        } else {
            LossCause::Resumed
        }
    }

    /// Lists the signals and objects among the function's locals, the last first.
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
                AtomicI32::from_ptr(member(state, self.stack_size)).load(Acquire),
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

    /// Searches the smallest state that a 64-bit engine could have, with this `line`. Object's own id comes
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
            object: InstanceId::from_i64(ID),
        };
        // SAFETY: the bytes check each read.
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
