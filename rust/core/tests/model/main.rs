//! Random programs run on the scheduler and on a naive model, which must agree.
//!
//! The seed is fixed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

mod model;
mod program;
mod real;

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
}
