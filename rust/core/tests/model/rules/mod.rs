//! Races, skips, locks, channels and queues, judged by the rules of the manual.
//!
//! The manual leaves the order of some steps open, so there is no one right trace to compare with.
//! Instead a program logs what its own code sees, and a referee reads that log. It keeps its own
//! clocks, lines and values, and asks the scheduler nothing.

mod event;
pub mod program;
mod referee;
mod skip;
mod stage;
mod state;

pub use self::skip::compare_with_playing;

/// The first rule that a run breaks, after the events that led there.
pub fn judge(program: &program::Program) -> Result<(), String> {
    let events = stage::run(program);
    let mut referee = referee::Referee::default();
    for (index, event) in events.iter().enumerate() {
        referee.see(event).map_err(|broken| {
            let lines: Vec<_> = (events[..=index].iter().map(|it| format!("{it:?}"))).collect();
            format!("{}\n{broken}", lines.join("\n"))
        })?;
    }
    Ok(())
}
