//! The engine's lists of suspended functions. No public call leads from an object to its states.
//!
//! Each GDScript and each of its instances lists its states, the newest first, and the language lists
//! its scripts. One mutex guards all these lists. No call takes that mutex for us, but the destructor
//! of an instance holds it while it disconnects the instance's states. So our code runs under the
//! mutex as the engine drops a connection of ours.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::{AtomicPtr, Ordering::Acquire};

use godot::prelude::*;
use godot::sys::GDExtensionObjectPtr as ObjectPtr;
use rustc_hash::FxHashMap;

use super::function::serial;
use super::layout::Layout;
use super::{
    Connection, Counted, FunctionState, Hears, STATE, api, call, construct, pointer, probe, search,
    table, to_mut,
};

/// The engine's `SelfList`.
#[repr(C)]
struct Entry {
    list: *mut List,
    owner: ObjectPtr,
    next: *mut Entry,
    previous: *mut Entry,
}

#[repr(C)]
struct List {
    first: *mut Entry,
    last: *mut Entry,
}

/// # Safety
/// The list has to be alive, and the mutex has to be held while the iterator is.
unsafe fn owners(list: *mut List) -> impl Iterator<Item = ObjectPtr> {
    // SAFETY: as the caller promises. An entry leaves its list before its memory goes.
    unsafe {
        std::iter::successors((*list).first.as_ref(), |entry| entry.next.as_ref())
            .map(|entry| entry.owner)
    }
}

/// # Safety
/// The state has to be in a list, and the mutex has to be held.
unsafe fn waiting(state: ObjectPtr) -> Option<FunctionState> {
    // SAFETY: a listed state is allocated. One that another thread is about to free gives null.
    let value = unsafe { construct(|out| (table().from_object)(out, to_mut(&state))) };
    FunctionState::new(value)
        .ok()
        .filter(|it| it.is_waiting() == Some(true))
}

pub(super) struct Lists {
    /// An Object has the address of its script's instance at this offset.
    instance: usize,
    /// An instance of a GDScript begins with this address.
    virtuals: usize,
    /// An instance has its list at this offset.
    in_instance: usize,
    /// A script has its list at this offset.
    in_script: usize,
    scripts: *mut List,
    /// Instances of the probe's script lead us under the mutex.
    pub script: Counted,
    calls: RefCell<Calls>,
}

/// A caller knows only the first state of the call that it awaits, and no state knows the next.
#[derive(Default)]
struct Calls {
    /// For the first state of each call, this has the latest that was seen.
    latest: FxHashMap<InstanceId, InstanceId>,
    /// No state that was seen is newer than this.
    newest: i64,
    /// The calls that have ended are forgotten when `latest` has grown beyond this size.
    limit: usize,
}

impl Lists {
    /// # Safety
    /// `state` has to be the only suspended function of `object` and of its script, and no other
    /// thread may know them.
    pub unsafe fn find(layout: &Layout, state: &FunctionState, object: &Counted) -> Option<Self> {
        let script = Counted::new(super::script_of(object.id())?, |_| true).ok()?;
        let [its_script, instance] = layout.holders(state);
        (its_script == script.pointer.cast()).then_some(())?;
        // SAFETY: the layout has found these entries, and each is in a list. A list's offset is used
        // only if it is one into the script or the instance. A script's own entry comes just before
        // its list, and is followed only if it names the script.
        unsafe {
            let offset = |entry: *mut Entry, holder: *mut u8| {
                let list = (*entry).list;
                let offset = list.addr().checked_sub(holder.addr())?;
                (offset < 4096 && (*list).first == entry && (*list).last == entry).then_some(offset)
            };
            let [in_script, in_instance] = layout.entries(state);
            let in_script = offset(in_script.cast(), its_script)?;
            let own = &*its_script
                .add(in_script.checked_sub(size_of::<Entry>())?)
                .cast::<Entry>();
            (own.owner == script.pointer && !own.list.is_null()).then_some(Self {
                instance: search::place_of_address(object, instance.addr())?,
                virtuals: *instance.cast(),
                in_instance: offset(in_instance.cast(), instance)?,
                in_script,
                scripts: own.list,
                script,
                calls: RefCell::default(),
            })
        }
    }

    fn get() -> Option<Rc<Self>> {
        STATE.if_open()?.lists.borrow().clone()
    }

    /// Gives the list of an object that has an instance of a GDScript, unless that list is empty.
    fn of_object(&self, object: InstanceId) -> Option<*mut List> {
        // SAFETY: the object is alive, and keeps its instance alive. Only a GDScript's has the list.
        unsafe {
            let instance = *pointer(object)?
                .byte_add(self.instance)
                .cast::<*mut usize>();
            (*instance.as_ref()? == self.virtuals).then_some(())?;
            let list = instance.byte_add(self.in_instance).cast::<List>();
            let first = AtomicPtr::from_ptr(&raw mut (*list).first).load(Acquire);
            (!first.is_null()).then_some(list)
        }
    }

    /// Runs `work` with the mutex held. `work` must run no user code.
    fn locked<R: 'static>(work: impl FnOnce(&Self) -> R + 'static) -> Option<R> {
        let lists = Self::get()?;
        let instance = call(&lists.script, &"new".into(), &[]).ok()?;
        let instance = Counted::new(instance, |_| true).ok()?;
        let state = probe::suspend(&instance)?;
        let (work, result) = (Cell::new(Some(work)), Rc::new(Cell::new(None)));
        let out = result.clone();
        let dropped = Rc::new(move |_| out.set(work.take().map(|work| work(&lists))));
        let _connection = Connection::new(
            state.completed(),
            Some(state.id()),
            Hears::Once,
            Some(dropped),
        );
        // Since we hold the state, nothing but the instance's destructor drops that connection.
        drop(instance);
        result.take()
    }

    /// # Safety
    /// The mutex has to be held while the iterator is alive.
    unsafe fn newer_than(&self, oldest: i64) -> impl Iterator<Item = FunctionState> {
        // SAFETY: as the caller promises. A script leaves the language's list before its memory goes.
        unsafe {
            let id = |state| (api().object_get_instance_id)(state).cast_signed();
            let is_new = move |&state: &ObjectPtr| serial(id(state)) > oldest;
            let states = move |script: ObjectPtr| owners(script.byte_add(self.in_script).cast());
            let states = owners(self.scripts).flat_map(move |it| states(it).take_while(is_new));
            states.filter_map(|state| waiting(state))
        }
    }
}

/// Where the lists are unknown, these functions find nothing.
impl FunctionState {
    pub fn are_listed() -> bool {
        Lists::get().is_some()
    }

    /// Lists the waiting functions of these objects, the oldest of each object first.
    pub fn of_objects(objects: &[InstanceId]) -> Vec<Self> {
        let has_any = |id: &InstanceId| Lists::get().is_some_and(|it| it.of_object(*id).is_some());
        let objects: Vec<_> = objects.iter().copied().filter(has_any).collect();
        if objects.is_empty() {
            return Vec::new();
        }
        let found = Lists::locked(move |lists| {
            let lists = objects.iter().rev().filter_map(|&id| lists.of_object(id));
            // SAFETY: the mutex is held, so no instance can go.
            unsafe { Vec::from_iter(lists.flat_map(|it| owners(it)).filter_map(|it| waiting(it))) }
        });
        found.into_iter().flatten().rev().collect()
    }

    /// Lists the waiting functions of the whole game, the oldest first. Each comes with its object or
    /// null, which another thread might otherwise free.
    pub fn all() -> Vec<(Self, Variant)> {
        let with_object = |state: Self| {
            let object = state.object().and_then(super::object);
            (state, object.unwrap_or_default())
        };
        // SAFETY: the mutex is held.
        let all =
            Lists::locked(move |it| Vec::from_iter(unsafe { it.newer_than(0) }.map(with_object)));
        let mut all = all.unwrap_or_default();
        all.sort_by_key(|(state, _)| serial(state.id().to_i64()));
        all
    }

    /// Lists the waiting functions that have suspended since `object` was made, in no order.
    pub fn waiting_since(object: InstanceId) -> Vec<Self> {
        Self::newer_than(serial(object.to_i64()))
    }

    fn newer_than(oldest: i64) -> Vec<Self> {
        // SAFETY: the mutex is held.
        Lists::locked(move |it| unsafe { it.newer_than(oldest) }.collect()).unwrap_or_default()
    }

    /// Gives the waiting state of the call whose first state this is. A call that is running has
    /// none, and neither has one that has returned or can never go on.
    pub fn present(&self) -> Option<Self> {
        let lists = Lists::get()?;
        let known = || {
            let latest = lists.calls.borrow().latest.get(&self.id()).copied();
            Self::of(latest.unwrap_or(self.id())).filter(|it| it.is_waiting() == Some(true))
        };
        known().or_else(|| {
            let newest = lists.calls.borrow().newest;
            let states = Self::newer_than(newest);
            lists.calls.borrow_mut().add(&states);
            known()
        })
    }

    /// Ends a waiting function for good, whichever thread is about to resume it, and gives its locals
    /// in the order of their declaration. The engine complains if it still tries to resume it.
    pub fn cancel(&self) -> Option<Vec<Variant>> {
        let state = self.clone();
        let cancel = move |layout: &Layout| {
            layout.is_waiting(&state).then_some(())?;
            // SAFETY: the mutex is held, and the state is in its script's list. Out of that list it is
            // ours alone, since the engine looks there under the mutex before it resumes a function.
            unsafe {
                let entry = &mut *layout.entries(&state)[0].cast::<Entry>();
                let list = &mut *std::mem::replace(&mut entry.list, ptr::null_mut());
                let next = std::mem::replace(&mut entry.next, ptr::null_mut());
                let previous = std::mem::replace(&mut entry.previous, ptr::null_mut());
                *previous.as_mut().map_or(&mut list.first, |it| &mut it.next) = next;
                *next.as_mut().map_or(&mut list.last, |it| &mut it.previous) = previous;
                layout.take_locals(&state)
            }
        };
        Lists::locked(move |_| cancel(STATE.get().functions.layout.get()?))?
    }
}

impl Calls {
    fn add(&mut self, states: &[FunctionState]) {
        if self.latest.len() > self.limit {
            self.latest.retain(|_, latest| super::is_alive(*latest));
            self.limit = 2 * self.latest.len() + 64;
        }
        for state in states {
            self.newest = self.newest.max(serial(state.id().to_i64()));
            self.latest.extend(state.first().zip(Some(state.id())));
        }
    }
}
