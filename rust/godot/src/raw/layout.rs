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
//! knows, and no pointer is followed before the numbers around it have been checked.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::prelude::*;
use godot_coroutines_core::StackFrame;
use godot_coroutines_core::embed::stack_frame;

use super::{FunctionState, nil, type_of};

/// `self`, the class and nil, which a suspended function's stack has room for but does not hold.
const RESERVED: usize = 3;
/// More than the members of Object and RefCounted take, in any build.
const SEARCHED: usize = 640;
/// More than lies between `completed` and `line`.
const BETWEEN: usize = 96;
/// More than lies between `line` and `instances_list`.
const LISTS: usize = 104;

/// What the probe knows of its function.
#[derive(Clone, Copy)]
pub struct Landmarks {
    pub function: &'static str,
    /// The line of its name. That of the `await` is the next, but release builds do not count on.
    pub line: i32,
    pub first_argument: i64,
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

fn member<T>(state: &FunctionState, offset: usize) -> *mut T {
    state.0.pointer.wrapping_byte_add(offset).cast()
}

impl Layout {
    /// `resume` is called, unless something disagrees before.
    ///
    /// # Safety
    /// The function must never have been resumed, which would leave a stale `stack_size`. That of a
    /// cleared one is 0.
    pub unsafe fn find(
        state: &FunctionState,
        landmarks: Landmarks,
        resume: impl FnOnce(),
    ) -> Option<Self> {
        // SAFETY: each search goes up from the start of the object, and ends at a value which every
        // known engine has inside it.
        let (word, int, address) = unsafe {
            (
                |at| member::<i64>(state, at).read_unaligned(),
                |at| member::<i32>(state, at).read_unaligned(),
                |at| member::<usize>(state, at).read_unaligned(),
            )
        };
        // The first place is the object's own id.
        let is_own_id = |at: &usize| word(*at) == state.id().to_i64();
        let first = (0..SEARCHED).step_by(8).filter(is_own_id).nth(1)?;
        let mut after = (first + 24..first + BETWEEN).step_by(4);
        let line = after.find(|&at| {
            let (stack_size, ip) = (int(at - 8), int(at - 4));
            let is_line = int(at) == landmarks.line || int(at) == landmarks.line + 1;
            is_line && (4..32).contains(&stack_size) && (1..256).contains(&ip)
        })?;
        // A Vector is an empty member and an address.
        let names = line - 8 - 4 * size_of::<usize>();
        // SAFETY: a StringName is one address, which is the same for equal names.
        let name = unsafe { *ptr::from_ref(&StringName::from(landmarks.function)).cast() };
        let mut layout = Self {
            names: (address(names) == name && int(line) == landmarks.line + 1).then_some(names),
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
        let entries = line.next_multiple_of(size_of::<usize>())..line + LISTS;
        let entries = entries.step_by(size_of::<usize>());
        let own = state.0.pointer.addr();
        let mut lists = entries.filter(|&at| address(at + size_of::<usize>()) == own);
        if layout.names.is_some() {
            layout.lists = lists.next().zip(lists.next()).map(Into::into);
        }
        // Resuming clears the function's address. Padding may lie between that and `completed`.
        let places = (first.checked_sub(16)?..first - 8).step_by(size_of::<usize>());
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
                &*member::<GString>(state, names + size_of::<usize>()),
                member::<u32>(state, self.stack_size + 8).read_unaligned(),
            )
        };
        Some(stack_frame(source.to_string(), function.to_string(), line))
    }

    /// `None` also if it is still waiting.
    pub fn fate(&self, state: &FunctionState) -> Option<Fate> {
        // SAFETY: every state has these members. Another thread may be resuming it.
        let is_null = |at| unsafe { AtomicUsize::from_ptr(member(state, at)) }.load(Relaxed) == 0;
        let (instance, [script, object]) = (self.names? - size_of::<usize>(), self.lists?);
        match () {
            _ if is_null(self.function) => Some(Fate::Resumed),
            _ if is_null(object) && !is_null(instance) => Some(Fate::LostObject),
            _ => is_null(script).then_some(Fate::Reloaded),
        }
    }

    fn locals(&self, state: &FunctionState) -> Option<*mut [Variant]> {
        let address = self.stack_size - size_of::<usize>();
        // SAFETY: every state has these members.
        let (stack, size) = unsafe {
            (
                member::<*mut Variant>(state, address).read_unaligned(),
                member::<i32>(state, self.stack_size).read_unaligned(),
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
