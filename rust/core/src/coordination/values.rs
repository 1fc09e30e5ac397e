//! The values of a channel, in the order of their sending.

use std::collections::{BTreeMap, VecDeque};

/// A value, with its number in the order of sending.
pub(super) type Item<T> = (u64, T);

pub(super) struct Values<T> {
    receivable: VecDeque<Item<T>>,
    /// These values keep their room, but lie apart so that no receiver has to pass over them. An
    /// entry is `None` while a later send has pushed its value out.
    concealed: BTreeMap<u64, Option<T>>,
    /// This counts the values of both.
    len: usize,
}

impl<T> Values<T> {
    pub fn new() -> Self {
        Self {
            receivable: VecDeque::new(),
            concealed: BTreeMap::new(),
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn has_receivable(&self) -> bool {
        !self.receivable.is_empty()
    }

    fn position(&self, number: u64) -> Result<usize, usize> {
        match (self.receivable.front(), self.receivable.back()) {
            (Some(first), _) if first.0 == number => Ok(0),
            (_, Some(last)) if last.0 < number => Err(self.receivable.len()),
            _ => self.receivable.binary_search_by_key(&number, |item| item.0),
        }
    }

    pub fn insert(&mut self, item: Item<T>) {
        self.len += 1;
        if let Some(place) = self.concealed.get_mut(&item.0) {
            *place = Some(item.1);
        } else {
            let (Ok(index) | Err(index)) = self.position(item.0);
            self.receivable.insert(index, item);
        }
    }

    pub fn remove(&mut self, number: u64) -> Option<Item<T>> {
        let value = match self.concealed.get_mut(&number) {
            Some(place) => place.take()?,
            None => self.receivable.remove(self.position(number).ok()?)?.1,
        };
        self.len -= 1;
        Some((number, value))
    }

    pub fn receive(&mut self) -> Option<Item<T>> {
        self.remove(self.receivable.front()?.0)
    }

    /// The oldest value may be a concealed one.
    pub fn remove_oldest(&mut self) -> Option<Item<T>> {
        let concealed = self.concealed.iter().find(|(_, value)| value.is_some());
        let receivable = self.receivable.front().map(|item| item.0);
        self.remove(
            concealed
                .map(|it| *it.0)
                .into_iter()
                .chain(receivable)
                .min()?,
        )
    }

    pub fn set_concealed(&mut self, number: u64, is_concealed: bool) {
        let item = self.remove(number);
        if is_concealed {
            self.concealed.insert(number, None);
        } else {
            self.concealed.remove(&number);
        }
        if let Some(item) = item {
            self.insert(item);
        }
    }
}
