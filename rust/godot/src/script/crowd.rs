//! Many functions that await one signal again and again, sharing a connection.
//!
//! An emission makes several passes over its connections, and with thousands each pass waits for
//! memory. The price is that a crowd resumes together, where its first member connected, so that a
//! listener which connected in between is called after all of it.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use godot::prelude::*;
use godot_coroutines_core::embed::CoroutineExt;

use super::source::Source;
use crate::handle::Record;
use crate::link::{Emission, Event, Link, Listener};
use crate::owner;

/// Up to this many awaits of one signal have a connection each.
const SINGLES: usize = 256;

/// Its members' suspensions hold it, so it disconnects when the last one is stopped.
pub struct Crowd {
    link: Link,
    members: RefCell<Vec<Weak<Record>>>,
    emission: OnceCell<Emission>,
}

impl Crowd {
    /// Adds a function to the source's crowd, if it has one or needs one.
    #[inline]
    pub fn join(source: &Source, record: &Rc<Record>) -> Option<Rc<Self>> {
        // Once an emission has begun, an await is for the next one.
        let open = source
            .crowd
            .borrow()
            .upgrade()
            .filter(|crowd| crowd.link.is_connected());
        // Each link holds the signal.
        let crowded = || Rc::strong_count(&source.signal) > SINGLES;
        let crowd = open.or_else(|| crowded().then(|| Self::gather(source)))?;
        let mut members = crowd.members.borrow_mut();
        if members.len() == members.capacity() && members.len() > 2 * Rc::strong_count(&crowd) {
            members.retain(|member| {
                member
                    .upgrade()
                    .is_some_and(|m| m.progress.coroutine().is_some())
            });
        }
        members.push(Rc::downgrade(record));
        drop(members);
        Some(crowd)
    }

    #[cold]
    fn gather(source: &Source) -> Rc<Self> {
        let link = Link::listen(source.signal.clone(), None);
        let crowd = Rc::new(Self {
            link,
            members: RefCell::default(),
            emission: OnceCell::new(),
        });
        let weak = Rc::downgrade(&crowd);
        source.crowd.replace(weak.clone());
        crowd
            .link
            .react(move |event| weak.upgrade().iter().for_each(|crowd| crowd.tell(event)));
        crowd
    }

    fn tell(&self, event: Event) {
        if let Some(emission) = self.link.take() {
            self.emission.get_or_init(|| emission);
        }
        for record in self.members.take().iter().filter_map(Weak::upgrade) {
            if event == Event::Lost {
                record.hear(event);
            } else if let Some(coroutine) = record.progress.coroutine() {
                record.progress.emitted.set(true);
                owner::refresh_unverified(|| coroutine.owner());
                coroutine.resume_now();
            }
        }
    }

    /// What `await` gives to one member; an Array of arguments is its own.
    pub fn value(&self) -> Variant {
        self.emission
            .get()
            .map_or_else(crate::raw::nil, Emission::to_value)
    }
}
