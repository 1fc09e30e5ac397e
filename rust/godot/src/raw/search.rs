//! Finding members in an engine object whose size nothing tells.
//!
//! A search is bounded by what has to lie inside the object, so that a landmark which an unknown
//! engine lacks ends the search.

use godot::prelude::*;

use super::Counted;

pub const WORD: usize = size_of::<usize>();

/// RefCounted has its count within this distance. Known engines have it before byte 400.
const FARTHEST_COUNT: usize = 1024;

/// The bytes of a reference-counted object.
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

/// Finds the reference count. It is the first member of RefCounted, so Object's members come before
/// it, and those of the object's own class after it.
///
/// # Safety
/// No other thread may know the object.
pub unsafe fn place_of_count(object: &impl Memory) -> Option<usize> {
    // C++ may put the count into the padding at the end of Object, in the middle of a word.
    (0..FARTHEST_COUNT).step_by(4).find(|&at| {
        // SAFETY: the count is still to come, so this is inside the object. That assumes an engine
        // which keeps the count in the object, as 32 bits. On another, the search ends in the heap
        // just behind the object, which it only reads.
        let is_here = |count| unsafe { object.int(at) } == count;
        // Another member may happen to have the count's value, but does not change with it.
        object.referenced(|count| is_here(count) && object.referenced(is_here))
    })
}

/// Lists the places of `id`, from the start of the object up to `room` bytes after its reference count.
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
    // SAFETY: as the caller promises.
    let end = unsafe { place_of_count(object) }.map_or(0, |count| count + room - 7);
    // SAFETY: these places end within the room.
    let has_id = move |&at: &usize| unsafe { object.int(at) == low && object.int(at + 4) == high };
    (0..end).step_by(WORD).filter(has_id)
}

/// Finds the member of Object that holds `address`.
///
/// # Safety
/// No other thread may know the object.
pub unsafe fn place_of_address(object: &Counted, address: usize) -> Option<usize> {
    // SAFETY: as the caller promises. Each of these words begins before the count.
    unsafe {
        let mut places = (0..place_of_count(object)?).step_by(WORD);
        places.find(|&at| object.pointer.byte_add(at).cast::<usize>().read_volatile() == address)
    }
}

#[cfg(test)]
pub mod tests {
    use std::cell::Cell;

    use super::*;

    pub const ID: i64 = 0x1234_5678_0000_0009;
    /// [`Bytes::new`] puts the reference count here.
    pub const COUNT: usize = 32;

    /// Panics at a read past its end, or of padding, which is `None`. The count is at `.2`.
    pub struct Bytes(Vec<Option<i32>>, Cell<i32>, usize);

    impl Bytes {
        /// `members` follow the count, at [`COUNT`] + 8. An earlier member has a value of the count.
        pub fn new(members: &[Option<i32>]) -> Self {
            let base = [7, 7, 2, 7, 7, 7, 7, 7, 0, 0].map(Some);
            Self([&base, members].concat(), Cell::new(1), COUNT)
        }
    }

    impl Memory for Bytes {
        unsafe fn int(&self, at: usize) -> i32 {
            if at == self.2 {
                return self.1.get();
            }
            self.0[at / 4].expect("padding was read")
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
        // SAFETY: the object checks each read.
        unsafe { places_of(&object, InstanceId::from_i64(ID), room) }.collect()
    }

    #[test]
    fn the_count_is_found_in_the_middle_of_a_word_or_given_up() {
        let object = |count| Bytes(vec![Some(7); FARTHEST_COUNT / 4], Cell::new(1), count);
        // SAFETY: the object checks each read.
        let found = [36, usize::MAX].map(|count| unsafe { place_of_count(&object(count)) });
        assert_eq!(found, [Some(36), None]);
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
