//! Workers that die, freeze or come back.

use xsarena_protocol::{Control, JobState};

use super::{kit::worker, *};

/// One call in flight on `w1`, which falls silent, and `w2` idle.
fn one_call_on_a_silent_worker() -> (Bench, Grant) {
    let mut bench = Bench::with(&[worker("w1", "a", 1)]);
    bench.submit("book", &[2], JobOptions { max_retries: 0, ..usual() });
    let grant = bench.grants().remove(0);
    bench.alive = vec![worker("w2", "a", 1)];
    bench.beat();
    (bench, grant)
}

#[test]
fn a_killed_workers_call_runs_again_at_the_first_unanswered_ping() {
    let (mut bench, first) = one_call_on_a_silent_worker();
    bench.scheduler.handle(Input::Unanswered(first.worker));
    assert_eq!(bench.grants()[0].lease.attempt, 2);
}

#[test]
fn a_frozen_worker_is_replaced_and_its_late_failure_harms_nothing() {
    let (mut bench, first) = one_call_on_a_silent_worker();
    bench.pass(5_000);
    assert!(bench.grants().is_empty());
    bench.pass(2_000);
    let second = bench.grants().remove(0);
    bench.fail(&first, Failure::GiveUp { message: "late".into() });
    bench.reply(&second);
    bench.rounds();
    assert_eq!(bench.status("book").state, JobState::Done);
}

#[test]
fn the_first_good_reply_wins_and_both_are_paid_for_once() {
    let (mut bench, first) = one_call_on_a_silent_worker();
    bench.pass(7_000);
    let second = bench.grants().remove(0);
    for grant in [&first, &first, &second, &second] {
        bench.reply(grant);
    }
    assert_eq!(bench.status("book").tokens, 400);
    assert_eq!(bench.grants()[0].lease.call.as_str(), "0.1.1");
}

#[test]
fn no_lease_expires_while_the_coordinator_is_the_one_cut_off() {
    let (mut bench, first) = one_call_on_a_silent_worker();
    bench.jump(60_000);
    bench.scheduler.handle(Input::Unanswered(first.worker.clone()));
    bench.pass(1_000);
    bench.scheduler.handle(Input::Unanswered(first.worker));
    assert!(bench.grants().is_empty());
}

#[test]
fn a_heartbeat_exposes_a_task_that_never_arrived() {
    let mut bench = Bench::with(&[worker("w", "a", 1)]);
    bench.submit("book", &[1], usual());
    bench.grants();
    bench.pass(60_000);
    assert!(bench.grants().is_empty());
    bench.sent.clear();
    bench.beat();
    assert_eq!(bench.grants().len(), 1);
}

#[test]
fn an_illegal_move_names_the_state() {
    let mut bench = Bench::with(&[worker("w", "a", 1)]);
    bench.submit("book", &[1], usual());
    bench.rounds();
    let refusal = bench.scheduler.control(&"book".parse().unwrap(), Control::Cancel).unwrap_err();
    assert_eq!(refusal.to_string(), "cannot cancel job book: it is DONE");
}
