//! The codes of the [words](crate::raw::Word) that pass between C# and the library. `Value.cs` has
//! the same list.

// These codes stand for values. A float's number has its bits.
/// As the reply to a step, this asks for the next frame.
pub const NULL: i64 = 0;
pub const BOOL: i64 = 1;
pub const INT: i64 = 2;
pub const FLOAT: i64 = 3;
/// The number is an object's id.
pub const OBJECT: i64 = 4;
/// The number is the key of a [kept value](super::Values).
pub const KEPT: i64 = 5;
/// The number is the key of a kept Signal. As a reply, this is a port, or a signal to await plainly.
pub const SIGNAL: i64 = 6;

// These replies ask for a wait, and their number has the bits of a float.
pub const FRAMES: i64 = 7;
pub const PHYSICS_FRAMES: i64 = 8;
pub const END_OF_FRAME: i64 = 9;
pub const SECONDS: i64 = 10;
pub const REAL_SECONDS: i64 = 11;
pub const INTERVAL: i64 = 12;
pub const INTERVAL_CATCHING_UP: i64 = 13;
/// The number is the timeout of the predicate's wait.
pub const UNTIL: i64 = 14;
pub const WHILE: i64 = 15;

// After these replies, C# resumes the coroutine itself.
pub const EMISSION: i64 = 16;
pub const TASK: i64 = 17;

/// A nested call or a join has ended, which is where a stop from inside takes hold.
pub const GO_ON: i64 = 18;
/// The object of the method that was to go on has been freed.
pub const LOST: i64 = 19;
// These replies end a body, and their number is the key of the result or of the message.
pub const RETURNED: i64 = 20;
pub const FAILED: i64 = 21;
