//! Futures with their type erased, in boxes that outlast them.
//!
//! A game starts the same few futures over and over. So an emptied box stays in its slot, and the
//! next future of that type moves in without an allocation.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

/// This is the size in bytes of the largest box that is kept.
const LARGEST_SPARE: usize = 512;

/// An `Option` of a future, or [`nothing`].
pub(crate) trait ErasedFuture {
    /// Gives `true` once the future has finished. A result other than `()` is left in `result`.
    fn advance(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        result: &mut Option<Box<dyn Any>>,
    ) -> bool;

    /// Drops the future, which runs user code.
    fn clear(self: Pin<&mut Self>);

    /// Gives an empty box of this type.
    fn twin(&self) -> BoxedFuture;

    /// Moves the box into `typed` if `typed` is an `Option` of this type of box. Nothing pinned can
    /// be downcast.
    fn downcast_into(self: Pin<Box<Self>>, typed: &mut dyn Any);
}

pub(crate) type BoxedFuture = Pin<Box<dyn ErasedFuture>>;

impl<F: Future<Output: 'static> + 'static> ErasedFuture for Option<F> {
    fn advance(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        result: &mut Option<Box<dyn Any>>,
    ) -> bool {
        let Some(Poll::Ready(value)) = self.as_pin_mut().map(|future| future.poll(cx)) else {
            return false;
        };
        if TypeId::of::<F::Output>() != TypeId::of::<()>() {
            *result = Some(Box::new(value));
        }
        true
    }

    fn clear(mut self: Pin<&mut Self>) {
        self.set(None);
    }

    fn twin(&self) -> BoxedFuture {
        Box::pin(None::<F>)
    }

    fn downcast_into(self: Pin<Box<Self>>, typed: &mut dyn Any) {
        if let Some(typed) = typed.downcast_mut::<Option<Pin<Box<Self>>>>() {
            *typed = Some(self);
        }
    }
}

struct Impossible(Infallible);

impl Future for Impossible {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        match self.0 {}
    }
}

/// Stands in for a box, and allocates nothing. It spares each step a test for `None`.
#[inline]
pub(crate) fn nothing() -> BoxedFuture {
    Box::pin(None::<Impossible>)
}

/// Puts a future into `spare`, an emptied box, or into a new one if it does not fit.
#[inline]
pub(crate) fn pack<F: Future<Output: 'static> + 'static>(
    future: F,
    spare: BoxedFuture,
) -> BoxedFuture {
    let mut fitting: Option<Pin<Box<Option<F>>>> = None;
    spare.downcast_into(&mut fitting);
    let mut boxed = fitting.unwrap_or_else(|| Box::pin(None));
    boxed.set(Some(future));
    boxed
}

pub(crate) fn is_worth_keeping(boxed: &BoxedFuture) -> bool {
    size_of_val::<dyn ErasedFuture>(&**boxed) <= LARGEST_SPARE
}
