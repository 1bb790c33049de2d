//! Limits, waits and budgets.

use xsarena_protocol::{BackendLimits, Control, JobState, QuietHours};

use super::{kit::worker, *};

fn limited(limits: BackendLimits) -> Limits {
    Limits { backends: [("a".into(), limits)].into(), ..Limits::default() }
}

#[test]
fn each_limit_holds_across_workers() {
    let granted = |limits, options| {
        let mut bench = Bench::new(limits, &[worker("w1", "a", 4), worker("w2", "a", 4)]);
        bench.submit("book", &[1; 20], options);
        bench.grants().len()
    };
    assert_eq!(granted(Limits::default(), usual()), 8);
    assert_eq!(granted(Limits { total: Some(5), ..Limits::default() }, usual()), 5);
    assert_eq!(
        granted(limited(BackendLimits { concurrency: Some(6), ..Default::default() }), usual()),
        6
    );
    assert_eq!(granted(Limits::default(), JobOptions { concurrency: Some(3), ..usual() }), 3);
}

#[test]
fn a_rate_limit_belongs_to_the_account_whatever_its_name() {
    let mut alias = worker("w2", "alias", 9);
    alias.offers[0].account = "a".into();
    let limits = limited(BackendLimits { requests_per_minute: Some(3), ..Default::default() });
    let mut bench = Bench::new(limits, &[worker("w1", "a", 9), alias]);
    bench.submit("book", &[1; 5], on(&["alias"]));
    assert_eq!(bench.rounds(), [3]);
    assert!(bench.reason("book").contains("3 requests a minute"));
    bench.pass(59_000);
    assert!(bench.grants().is_empty());
    bench.pass(2_000);
    assert_eq!(bench.rounds(), [2]);
}

#[test]
fn quiet_hours_wrap_past_midnight_and_exclude_their_end() {
    let mut limits = Limits::default();
    limits.quiet_hours[0] = Some(QuietHours { start: 22, end: 6 });
    // Hours from Monday noon.
    for (hours, quiet) in
        [(-9, false), (9, false), (10, true), (17, true), (18, false), (34, false)]
    {
        let mut bench = Bench::new(limits.clone(), &[worker("w", "a", 1)]);
        bench.now.wall += jiff::SignedDuration::from_hours(hours);
        bench.pass(1);
        bench.submit("book", &[1], usual());
        assert_eq!(bench.grants().is_empty(), quiet, "{hours}");
        assert_eq!(bench.reason("book").contains("quiet hours to end at 06:00"), quiet);
    }
}

#[test]
fn a_429_holds_every_worker_and_concurrency_recovers_gradually() {
    let mut bench = Bench::with(&[worker("w1", "a", 4), worker("w2", "a", 4)]);
    bench.submit("book", &[1; 40], JobOptions { max_retries: 0, ..usual() });
    let grants = bench.grants();
    bench.pass(10);
    bench.fail(&grants[0], Failure::Wait { message: "429".into(), after_ms: Some(5_000) });
    grants[1..].iter().for_each(|grant| bench.reply(grant));
    bench.pass(4_999);
    assert!(bench.grants().is_empty());
    assert_eq!(bench.scheduler.next_deadline(), Some(bench.now.millis + 1));
    bench.pass(1);
    assert_eq!(bench.rounds()[..3], [4, 6, 8]);
    assert_eq!(bench.status("book").state, JobState::Done);
}

#[test]
fn a_failing_backend_is_rested_and_probed_one_call_at_a_time() {
    let mut bench = Bench::with(&[worker("w", "a", 4)]);
    bench.submit("book", &[1; 30], JobOptions { max_retries: 0, ..usual() });
    for expected in [4, 1, 1] {
        let grants = bench.grants();
        assert_eq!(grants.len(), expected);
        bench.pass(1);
        grants.iter().for_each(|grant| {
            bench.fail(grant, Failure::Unreachable { message: "down at x:1".into() })
        });
        assert!(bench.grants().is_empty() && bench.reason("book").contains("x:1"));
        bench.pass(5_000);
    }
    assert_eq!(bench.rounds().into_iter().max(), Some(4));
    assert_eq!(bench.status("book").state, JobState::Done);
}

#[test]
fn a_bad_key_stops_its_own_worker_and_pauses_the_job_only_when_none_is_left() {
    let mut other_key = worker("good", "a", 1);
    other_key.offers[0].account = "other".into();
    let mut bench = Bench::with(&[worker("bad", "a", 1), other_key]);
    bench.submit("book", &[1; 4], usual());
    let rejected = || Failure::Pause { message: "the key was rejected".into() };
    let grants = bench.grants();
    bench.fail(&grants[0], rejected());
    bench.reply(&grants[1]);
    let grants = bench.grants();
    assert_eq!(workers_of(&grants), ["good"]);

    bench.fail(&grants[0], rejected());
    bench.grants();
    assert_eq!(
        (bench.status("book").state, &*bench.reason("book")),
        (JobState::Paused, "the key was rejected")
    );
    let resume = Control::Resume { route: None, max_cost: None, max_tokens: None };
    bench.scheduler.control(&"book".parse().unwrap(), resume).unwrap();
    assert_eq!(bench.rounds(), [2, 1]);
}

#[test]
fn parallel_calls_cannot_run_past_a_budget() {
    let mut bench = Bench::with(&[worker("w", "a", 9)]);
    bench.submit("book", &[1; 9], JobOptions { max_tokens: Some(1_000), ..usual() });
    // Each call may take 300 tokens, and takes 200.
    assert_eq!(bench.rounds(), [3, 1]);
    let status = bench.status("book");
    assert_eq!((status.state, status.tokens), (JobState::Paused, 800));
}

#[test]
fn without_prices_one_call_goes_alone_to_show_what_calls_cost() {
    let mut unpriced = worker("w", "a", 9);
    unpriced.offers[0].prices = None;
    for (cost_usd, next_round) in [(Some(0.25), 3), (None, 0)] {
        let mut bench = Bench::with(&[unpriced.clone()]);
        bench.submit("book", &[1; 9], JobOptions { max_cost: Some(1.0), ..usual() });
        let [alone] = &bench.grants()[..] else { panic!("more than one call went") };
        let mut result = kit::result(&alone.lease, &alone.worker, Ok("good"));
        result.usage.cost_usd = cost_usd;
        bench.deliver(result);
        assert_eq!(bench.grants().len(), next_round);
        assert_eq!(bench.status("book").cost_usd, cost_usd);
        assert_eq!(bench.reason("book").contains("give it prices"), cost_usd.is_none());
    }
}

#[test]
fn a_refused_prompt_is_asked_again_within_the_window_that_the_server_named() {
    let mut bench = Bench::with(&[worker("w", "a", 1)]);
    bench.submit("book", &[1], usual());
    let mut windows = Vec::new();
    while let Some(grant) = bench.grants().pop() {
        windows.push(grant.window);
        bench.fail(&grant, Failure::Shrink { message: "too long".into(), window: Some(4_096) });
    }
    assert_eq!(windows[..3], [None, Some(4_096), Some(3_072)]);
    assert_eq!(bench.status("book").state, JobState::Failed);
}
