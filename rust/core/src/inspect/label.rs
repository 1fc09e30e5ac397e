//! The words for a wait, which are put together only if someone looks.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::timer::Delay;

/// Says what a wait is for. Its text is the kind, followed by the detail if there is one.
#[derive(Clone, Default)]
pub struct Label {
    kind: &'static str,
    detail: Detail,
}

/// Only `Text` takes an allocation.
#[derive(Clone, Default)]
enum Detail {
    #[default]
    None,
    Text(Rc<dyn Display>),
    Id(u64),
    Items(usize),
    /// This is the whole length of a timer, in seconds or frames.
    Length(Delay, f64),
}

impl Label {
    /// With this label, [`described`](super::described) keeps the words of the wait inside it.
    pub const INNER: Self = Self::plain("");

    /// Makes a label that has no detail.
    pub const fn plain(kind: &'static str) -> Self {
        let detail = Detail::None;
        Self { kind, detail }
    }

    /// Neither showing nor dropping `detail` may run user code.
    pub fn named(kind: &'static str, detail: impl Display + 'static) -> Self {
        Self::shared(kind, Rc::new(detail))
    }

    /// Does what [`Self::named`] does, without an allocation.
    #[inline]
    pub fn shared(kind: &'static str, detail: Rc<dyn Display>) -> Self {
        let detail = Detail::Text(detail);
        Self { kind, detail }
    }

    /// The text is like "coroutine #7".
    pub fn coroutine(id: u64) -> Self {
        let (kind, detail) = ("coroutine", Detail::Id(id));
        Self { kind, detail }
    }

    /// The text is like "all of 3 items", where the kind is "all of".
    pub fn group(kind: &'static str, items: usize) -> Self {
        let detail = Detail::Items(items);
        Self { kind, detail }
    }

    pub(crate) fn timer(delay: Delay, length: f64) -> Self {
        let (kind, detail) = (delay.kind(), Detail::Length(delay, length));
        Self { kind, detail }
    }

    /// Waits that are alike have the same kind, whatever their details.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Tells whether this is [`Self::INNER`].
    pub fn is_inner(&self) -> bool {
        self.kind.is_empty()
    }
}

impl From<&'static str> for Label {
    fn from(kind: &'static str) -> Self {
        Self::plain(kind)
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind;
        match &self.detail {
            Detail::None => f.write_str(kind),
            Detail::Text(text) => write!(f, "{kind} {text}"),
            Detail::Id(id) => write!(f, "{kind} #{id}"),
            Detail::Items(count) => write!(f, "{kind} {count} items"),
            Detail::Length(delay, length) => match delay {
                Delay::Deadline => write!(f, "an interval of {length} seconds"),
                Delay::Timeout => write!(f, "a timeout of {length} seconds"),
                Delay::RealTimeout => write!(f, "a timeout of {length} real seconds"),
                Delay::EndOfFrame => f.write_str(kind),
                _ => write!(f, "{length} {kind}"),
            },
        }
    }
}
