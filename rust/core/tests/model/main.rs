//! Random programs run on the scheduler and on a naive model, which must agree. Those with races
//! and shared things are judged by the [`rules`] instead.
//!
//! The seed is fixed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

mod model;
mod program;
mod real;
mod rules;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, contextualize_config};

fn config() -> ProptestConfig {
    contextualize_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_scheduler_agrees_with_the_model(program in program::any()) {
        prop_assert_eq!(real::run(&program), model::run(&program));
    }

    #[test]
    fn races_and_shared_things_keep_the_rules(program in rules::program::any()) {
        rules::judge(&program).map_err(TestCaseError::fail)?;
    }

    #[test]
    fn a_skip_does_what_playing_would_have(scripts in rules::program::cutscene()) {
        rules::compare_with_playing(&scripts).map_err(TestCaseError::fail)?;
    }
}
