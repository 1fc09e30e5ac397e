//! Finding members in an engine object whose size nothing tells.
//!
//! A search is bounded by what has to lie inside the object, so that a landmark which an unknown
//! engine lacks ends it. It begins where known engines have the member, or at the start of a word,
//! so that it compares no padding on those.

use godot::prelude::*;

use super::Counted;

pub const WORD: usize = size_of::<usize>();

/// A reference-counted object, as bytes.
pub trait Memory {
    /// # Safety
    /// The four bytes have to lie inside the object, and `at` has to be a multiple of four.
    unsafe fn int(&self, at: usize) -> i32;

    /// Calls `then` with the reference count, which is one higher meanwhile.
    fn referenced<R>(&self, then: impl FnOnce(i32) -> R) -> R;
}

impl Memory for Counted {
    unsafe fn int(&self, at: usize) -> i32 {
        // SAFETY: as the caller promises, and the object is alive.
        unsafe { self.pointer.byte_add(at).cast::<i32>().read_volatile() }
    }

    fn referenced<R>(&self, then: impl FnOnce(i32) -> R) -> R {
        let another = self.clone();
        then(another.references() as i32)
    }
}

/// The places of `id`, from the start of the object up to `room` bytes after its reference count.
/// That count is the first member of RefCounted, so the class's own members follow it.
///
/// # Safety
/// The object has to have that many bytes from its count on, and no other thread may know it.
pub unsafe fn places_of(
    object: &impl Memory,
    id: InstanceId,
    room: usize,
) -> impl Iterator<Item = usize> {
    // Godot runs on little-endian machines only.
    let (low, high) = (id.to_i64() as i32, (id.to_i64() >> 32) as i32);
    let mut count_at = None;
    let inside = (0..).step_by(WORD).take_while(move |&at| {
        // SAFETY: the count is still to come, so this is inside the object.
        let is_here = |count| unsafe { object.int(at) } == count;
        // Another member may happen to have the count's value, but does not change with it.
        let follows = |count| is_here(count) && object.referenced(is_here);
        if count_at.is_none() && object.referenced(follows) {
            count_at = Some(at);
        }
        count_at.is_none_or(|count_at| at + size_of::<i64>() <= count_at + room)
    });
    // SAFETY: the count is still to come, or this is within the room after it.
    inside.filter(move |&at| unsafe { object.int(at) == low && object.int(at + 4) == high })
}

#[cfg(test)]
pub mod tests {
    use std::cell::Cell;

    use super::*;

    pub const ID: i64 = 0x1234_5678_0000_0009;
    /// Where [`Bytes::new`] puts the reference count.
    pub const COUNT: usize = 32;

    /// Panics at a read past its end, or of padding, which is `None`.
    pub struct Bytes(Vec<Option<i32>>, Cell<i32>);

    impl Bytes {
        /// `members` follow the count, at [`COUNT`] + 8. One before it has a value of the count.
        pub fn new(members: &[Option<i32>]) -> Self {
            let base = [7, 7, 2, 7, 7, 7, 7, 7, 0, 0].map(Some);
            let mut ints = [&base, members].concat();
            ints[3] = None;
            Self(ints, Cell::new(1))
        }
    }

    impl Memory for Bytes {
        unsafe fn int(&self, at: usize) -> i32 {
            match at {
                COUNT => self.1.get(),
                _ => self.0[at / 4].expect("padding was read"),
            }
        }

        fn referenced<R>(&self, then: impl FnOnce(i32) -> R) -> R {
            self.1.update(|count| count + 1);
            let result = then(self.1.get());
            self.1.update(|count| count - 1);
            result
        }
    }

    fn places(members: &[Option<i32>]) -> Vec<usize> {
        let (object, room) = (Bytes::new(members), 8 + 4 * members.len());
        // SAFETY: it checks each read.
        unsafe { places_of(&object, InstanceId::from_i64(ID), room) }.collect()
    }

    #[test]
    fn an_id_is_found_without_reading_padding() {
        let members = [Some(0), None, Some(9), Some(0x1234_5678)];
        assert_eq!(places(&members), [COUNT + 16]);
    }

    #[test]
    fn the_search_for_a_missing_id_ends_inside_the_object() {
        assert_eq!(places(&[Some(0), None, Some(9), Some(0)]), []);
    }
}
