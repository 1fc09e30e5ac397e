use std::time::Duration;

use super::*;

const BOOM: &str = "ERROR: boom\n   at: f (a.cpp:1)\n   GDScript backtrace:\n       [0] test_fizz (res://a.gd:2)\n";

fn judged(log: &str) -> Judgement {
    judge(
        &Output {
            log: log.into(),
            ending: Ending::Success,
        },
        false,
    )
}

/// The verdict on a test that claims to pass after logging `body`.
fn verdict_after(body: &str) -> Verdict {
    let mut judgement = judged(&format!(
        "@test begin a\n{body}@test pass a\n@test done 1\n"
    ));
    assert_eq!(judgement.faults, [""; 0]);
    judgement.tests.remove(0).1
}

#[track_caller]
fn assert_fails_with(verdict: &Verdict, text: &str) {
    assert!(
        matches!(verdict, Verdict::Failed(why) if why.contains(text)),
        "{verdict:?}"
    );
}

#[track_caller]
fn assert_fault(judgement: &Judgement, text: &str) {
    assert!(
        judgement.faults.iter().any(|fault| fault.contains(text)),
        "{judgement:?}"
    );
}

#[test]
fn each_kind_of_verdict_is_read() {
    let judgement = judged(
        "Godot Engine\n@test begin a\n@test pass a\n@test begin b: c\n@test fail b: c: 1 is not 2\n\
         @test begin d\n@test skip d: debug only\n@test done 3\n",
    );
    let expected = [
        ("a".to_owned(), Verdict::Passed),
        ("b: c".to_owned(), Verdict::Failed("1 is not 2".into())),
        ("d".to_owned(), Verdict::Skipped("debug only".into())),
    ];
    assert_eq!(judgement.tests, expected);
    assert_eq!(judgement.faults, [""; 0]);
}

#[test]
fn an_unexpected_problem_fails_a_passing_test() {
    assert_fails_with(&verdict_after(BOOM), "boom");
    assert_fails_with(&verdict_after("WARNING: hm\n"), "hm");
    assert_fails_with(
        &verdict_after("thread 'main' panicked at a.rs:1:1:\nouch\n"),
        "ouch",
    );
    assert_fails_with(
        &verdict_after(&format!("@test allow other\n{BOOM}")),
        "boom",
    );
}

#[test]
fn an_expected_problem_must_come_exactly_as_often_as_it_is_expected() {
    for (expected, logged) in [(1, 0), (1, 1), (1, 2), (2, 1), (2, 2)] {
        let verdict =
            verdict_after(&("@test expect boom\n".repeat(expected) + &BOOM.repeat(logged)));
        assert_eq!(
            verdict == Verdict::Passed,
            expected == logged,
            "{expected}, {logged}"
        );
    }
}

#[test]
fn an_expectation_may_follow_its_problem() {
    assert_eq!(
        verdict_after(&format!("{BOOM}@test expect boom\n")),
        Verdict::Passed
    );
}

#[test]
fn a_backtrace_or_a_print_meets_no_expectation() {
    assert_fails_with(
        &verdict_after(&format!("@test expect fizz\n{BOOM}fizz\n")),
        "found 0",
    );
}

#[test]
fn an_allowed_problem_may_come_any_number_of_times() {
    for logged in [0, 3] {
        assert_eq!(
            verdict_after(&format!("@test allow boom\n{}", BOOM.repeat(logged))),
            Verdict::Passed
        );
    }
}

#[test]
fn permissions_end_with_their_test() {
    let judgement = judged(&format!(
        "@test begin a\n@test allow boom\n@test pass a\n@test begin b\n{BOOM}@test pass b\n@test done 2\n"
    ));
    assert_fails_with(&judgement.tests[1].1, "boom");
}

#[test]
fn a_skip_drops_expectations_but_hides_no_problem() {
    let judgement = judged(&format!(
        "@test begin a\n@test expect x\n@test skip a: no\n@test begin b\n{BOOM}@test skip b: no\n@test done 2\n"
    ));
    assert_eq!(judgement.tests[0].1, Verdict::Skipped("no".into()));
    assert_fails_with(&judgement.tests[1].1, "boom");
}

#[test]
fn problems_before_and_after_the_tests_fail_the_run() {
    let judgement = judged(&format!(
        "{BOOM}@test begin a\n@test pass a\n@test done 1\nWARNING: ObjectDB instances leaked at exit\n"
    ));
    assert_fault(&judgement, "boom");
    assert_fault(&judgement, "leaked");
}

#[test]
fn a_hang_names_the_test_that_was_running() {
    let output = Output {
        log: "@test begin a\n".into(),
        ending: Ending::TimedOut(Duration::from_secs(5)),
    };
    let judgement = judge(&output, false);
    assert_fails_with(&judgement.tests[0].1, "never ended");
    assert_fault(&judgement, "never printed `@test done`");
    assert_fault(&judgement, "killed after 5 s");
}

#[test]
fn a_bad_exit_fails_a_run_that_passed() {
    let log = "@test begin a\n@test pass a\n@test done 1\n".into();
    assert_fault(
        &judge(
            &Output {
                log,
                ending: Ending::Flooded,
            },
            false,
        ),
        "was killed",
    );
}

#[test]
fn the_count_must_agree() {
    assert_fault(
        &judged("@test begin a\n@test pass a\n@test done 2\n"),
        "counted 2",
    );
}

#[test]
fn only_a_filter_excuses_an_empty_run() {
    assert_fault(&judged("@test done 0\n"), "no test");
    let output = Output {
        log: "@test done 0\n".into(),
        ending: Ending::Success,
    };
    assert_eq!(judge(&output, true).faults, [""; 0]);
}

#[test]
fn lines_that_break_the_protocol_are_faults() {
    for log in [
        "@test pass a\n",
        "@test expect boom\n",
        "@test begin a\n@test pass ab\n",
        "@test begin a\n@test allow \n",
        "@test done many\n",
        "@test done 0\n@test begin a\n",
        "@test passed a\n",
    ] {
        assert_fault(&judged(log), "malformed or out of place");
    }
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    assert_fails_with(&verdict_after(&BOOM.repeat(MAX_REASONS + 5)), "and 5 more");
}

#[cfg(unix)]
#[test]
fn only_a_failed_test_explains_an_exit_code_of_1() {
    use std::os::unix::process::ExitStatusExt;

    let faults = |verdict: &str, code: i32| {
        let log = format!("@test begin a\n@test {verdict}\n@test done 1\n");
        let ending = Ending::Failure(ExitStatusExt::from_raw(code << 8));
        judge(&Output { log, ending }, false).faults.len()
    };
    assert_eq!(faults("fail a: no", 1), 0);
    assert_eq!(faults("fail a: no", 134), 1);
    assert_eq!(faults("pass a", 1), 1);
}
