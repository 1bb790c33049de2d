//! Which call goes next, and where.

use xsarena_protocol::{BackendKind, Control, JobState, Tab, TabState};

use super::{kit::worker, *};

#[test]
fn equal_jobs_take_turns_and_an_urgent_one_gets_the_next_slot() {
    let mut bench = Bench::with(&[worker("w", "a", 4)]);
    bench.submit("one", &[1; 9], usual());
    bench.submit("two", &[1; 9], usual());
    let first = bench.grants();
    assert_eq!(jobs_of(&first), ["one", "two", "one", "two"]);

    bench.submit("urgent", &[1], JobOptions { priority: 1, ..usual() });
    bench.reply(&first[0]);
    assert_eq!(jobs_of(&bench.grants()), ["urgent"]);

    bench.scheduler.control(&"two".parse().unwrap(), Control::Boost { priority: None }).unwrap();
    first[1..].iter().for_each(|grant| bench.reply(grant));
    assert_eq!(jobs_of(&bench.grants()), ["two"; 3]);
}

#[test]
fn a_long_backlog_is_worked_off_oldest_first() {
    let mut bench = Bench::with(&[worker("w", "a", 1)]);
    (0..200).for_each(|job| bench.submit(&format!("j{job}"), &[2], usual()));
    bench.rounds();
    let order = jobs_of(&bench.sent);
    assert_eq!((order[127], order[128]), ("j127", "j0"));
    assert_eq!(order[256..260], ["j128", "j128", "j129", "j129"]);
}

#[test]
fn the_longest_chain_starts_first() {
    let mut bench = Bench::with(&[worker("w", "a", 2)]);
    bench.submit("book", &[2, 2, 2, 6], usual());
    assert_eq!(bench.rounds(), [2; 6]);
    assert_eq!(bench.status("book").state, JobState::Done);
}

#[test]
fn a_task_goes_only_where_its_backend_and_model_are() {
    let mut picky = worker("picky", "a", 9);
    picky.offers[0].models = vec!["small".into()];
    let mut bench = Bench::with(&[picky, worker("other", "b", 9)]);
    let mut large = on(&["a"]);
    large.route.choices[0].model = Some("large".into());
    bench.submit("unserved", &[1], large);
    bench.submit("served", &[1, 1], on(&["a"]));
    assert_eq!(workers_of(&bench.grants()), ["picky"; 2]);
    assert_eq!(bench.reason("unserved"), "waiting for a worker with backend a, model large");
}

#[test]
fn a_fallback_is_used_when_the_first_choice_is_down_but_not_when_it_is_busy() {
    let mut bench = Bench::with(&[worker("first", "a", 1), worker("second", "b", 9)]);
    bench.submit("book", &[1, 1], on(&["a", "b"]));
    let grants = bench.grants();
    assert_eq!(workers_of(&grants), ["first"]);
    bench.fail(&grants[0], Failure::Unreachable { message: "refused".into() });
    assert_eq!(workers_of(&bench.grants()), ["second"; 2]);
}

#[test]
fn a_private_worker_and_its_job_keep_to_each_other() {
    let mut bench = Bench::with(&[Advert { private: true, ..worker("own", "a", 9) }]);
    let mut pinned = on(&["a"]);
    pinned.route.worker = Some("own".parse().unwrap());
    bench.submit("left-behind", &[1], on(&["a"]));
    bench.submit("followed", &[2], pinned);
    let grants = bench.grants();
    assert_eq!(jobs_of(&grants), ["followed"]);

    bench.alive.push(worker("service", "a", 99));
    bench.beat();
    bench.reply(&grants[0]);
    assert_eq!(workers_of(&bench.grants()), ["service", "own"]);
}

#[test]
fn simulated_text_never_slips_into_a_real_book() {
    let mut null = worker("null", "null", 9);
    null.offers[0].kind = BackendKind::Null;
    let mut bench = Bench::with(&[null, worker("real", "a", 1)]);
    bench.submit("book", &[1, 1], usual());
    let grants = bench.grants();
    assert_eq!(workers_of(&grants), ["real"]);
    bench.reply(&grants[0]);
    bench.scheduler.handle(Input::Gone("real".parse().unwrap()));
    assert!(bench.grants().is_empty());
}

#[test]
fn a_site_that_says_stop_holds_its_tabs_on_every_node() {
    let node = |id: &str| {
        let (site, adapter) = ("https://chat.example".into(), "openai".into());
        let tab = Tab {
            id: "t".into(),
            site,
            adapter,
            models: Vec::new(),
            slots: 1,
            free: 1,
            api_busy: 0,
            state: TabState::Ready,
            detail: None,
        };
        Advert { tabs: vec![tab], ..Advert::new(Role::Bridge, id.parse().unwrap()) }
    };
    let mut relay = worker("relay", "bridge", 99);
    relay.offers[0].kind = BackendKind::Bridge;
    let mut bench = Bench::with(&[relay]);
    bench.submit("book", &[1; 9], on(&["bridge"]));
    assert!(bench.grants().is_empty() && bench.reason("book").contains("install the userscript"));

    bench.alive.extend([node("n1"), node("n2")]);
    bench.beat();
    let grants = bench.grants();
    assert!(grants.len() == 2 && grants[0].tab != grants[1].tab);
    bench.fail(&grants[0], Failure::Wait { message: "429".into(), after_ms: Some(3_000) });
    bench.reply(&grants[1]);
    assert!(bench.grants().is_empty());

    (bench.alive[1].tabs[0].state, bench.alive[1].tabs[0].detail) =
        (TabState::NeedsYou, Some("pass the check".into()));
    bench.pass(4_000);
    assert!(bench.grants().is_empty() && bench.reason("book").contains("pass the check"));
    bench.alive[1] = node("n1");
    bench.beat();
    assert!(!bench.grants().is_empty());
}
