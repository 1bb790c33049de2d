//! What goes into a batch, and what the user is told of it. The simulation has the faults.

use xsarena_protocol::{BatchState, Consignment, Control, JobState, Refusal, Tier};

use super::*;

impl Bench {
    fn submit_batched(&mut self, chains: &[u32], options: JobOptions) {
        self.submit("book", chains, options);
        self.scheduler.restage(&"book".parse().unwrap(), kit::staging(Tier::Batch));
    }

    /// The batches that go out now.
    fn orders(&mut self) -> Vec<Consignment> {
        assert!(self.grants().is_empty());
        let order = |told| match told {
            Instruction::SendBatch(order) => Some(order.consignment),
            _ => None,
        };
        self.told.drain(..).filter_map(order).collect()
    }

    fn hear(&mut self, batch: &Consignment, state: BatchState) {
        self.scheduler.handle(Input::BatchNews(batch.news(Some("b-1".into()), state)));
    }

    fn collect(&mut self, batch: &Consignment) {
        for (_, lease) in &batch.leases {
            assert!(self.orders().is_empty(), "a round went before it was whole");
            self.deliver(kit::result(lease, &"a".parse().unwrap(), Ok("good")));
        }
    }
}

fn bench() -> Bench {
    Bench::quoting(&[("a", kit::tariff(false))])
}

#[test]
fn a_round_is_one_batch_that_holds_no_slot() {
    let mut bench = bench();
    bench.submit_batched(&[2; 20], usual());
    let [round] = &bench.orders()[..] else { panic!("not one batch") };
    bench.hear(round, BatchState::Running { finished: 3 });
    assert_eq!(
        bench.reason("book"),
        "waiting for batch b-1 at a, which may take a day (3 of 20 calls done, and 1 more round to \
         follow)"
    );
    bench.submit("other", &[1; 9], usual());
    assert_eq!(bench.rounds(), [9]);

    bench.collect(round);
    let [round] = &bench.orders()[..] else { panic!("not one batch") };
    bench.collect(round);
    assert_eq!((bench.status("book").state, bench.status("book").calls), (JobState::Done, 40));
}

#[test]
fn a_batch_holds_only_as_many_calls_as_the_budget_covers() {
    let mut bench = bench();
    // Each may cost $0.0003: half of its prompt's long cache write, and of its longest reply.
    bench.submit_batched(&[1; 20], JobOptions { max_cost: Some(0.001), ..usual() });
    let [round] = &bench.orders()[..] else { panic!("not one batch") };
    assert_eq!((round.intent.calls, bench.status("book").state), (3, JobState::Running));
    bench.collect(round);
    assert!(bench.orders().is_empty());
    assert_eq!(bench.status("book").state, JobState::Paused);
}

#[test]
fn a_long_round_is_cut_into_batches_that_any_provider_takes() {
    let mut bench = bench();
    bench.submit_batched(&[1; 1_200], usual());
    assert_eq!(Vec::from_iter(bench.orders().iter().map(|it| it.intent.calls)), [1_000, 200]);
}

#[test]
fn a_call_that_is_made_afresh_after_a_rescue_goes_in_a_batch_of_another_label() {
    let label_after = |millis| {
        let mut bench = bench();
        bench.pass(millis);
        bench.submit_batched(&[1; 2], usual());
        bench.orders().remove(0).intent.label
    };
    assert_ne!(label_after(0), label_after(1_000));
}

#[test]
fn a_job_cannot_be_removed_before_its_provider_is_told_to_cancel() {
    let (mut bench, id) = (bench(), "book".parse().unwrap());
    bench.submit_batched(&[1; 2], usual());
    let round = bench.orders().remove(0);
    let pause = Control::Pause { reason: "the user".into(), abort: true };
    for control in [pause, Control::Cancel] {
        bench.scheduler.control(&id, control.clone()).unwrap();
        assert!(matches!(bench.scheduler.remove(&id), Err(Refusal::Conflict(_))));
        bench.pass(1_000);
        bench.grants();
        let Some(Instruction::LookAtBatch(look)) = bench.told.pop() else { panic!("no look") };
        assert_eq!(look.cancel, control == Control::Cancel);
    }
    bench.hear(&round, BatchState::Cancelling);
    assert_eq!(bench.scheduler.remove(&id), Ok(()));
}

#[test]
fn batches_are_refused_where_there_are_none_and_wait_for_an_old_worker_to_be_upgraded() {
    let bench = Bench::quoting(&[("a", Tariff::default())]);
    let refusal = bench.scheduler.check_staging(&on(&["a"]).route, &kit::staging(Tier::Batch));
    assert!(refusal.unwrap_err().to_string().contains("`a` takes no batches"));

    let mut bench = Bench::with(&[kit::worker("old", "a", 4)]);
    bench.submit_batched(&[1], usual());
    assert!(bench.orders().is_empty() && bench.reason("book").contains("upgrade the workers"));
}

#[test]
fn a_batch_that_cannot_reach_its_provider_waits_and_is_not_warmed_again() {
    let mut bench = Bench::quoting(&[("a", kit::tariff(true))]);
    bench.submit_batched(&[1; 9], usual());
    bench.grants();
    let Some(Instruction::SendBatch(order)) = bench.told.pop() else { panic!("no batch") };
    let (worker, events) = ("a".parse().unwrap(), bench.status("book").last_seq);
    bench.pass(10);
    bench.deliver(kit::result(&order.warming.unwrap(), &worker, Ok("OK")));
    for (_, lease) in &order.consignment.leases {
        let failure = Failure::Unreachable { message: "offline".into() };
        bench.deliver(kit::result(lease, &worker, Err(failure)));
    }
    assert!(bench.orders().is_empty() && bench.reason("book").contains("offline"));
    assert_eq!(bench.status("book").last_seq, events + 1);

    bench.pass(5_000);
    bench.grants();
    let Some(Instruction::SendBatch(again)) = bench.told.pop() else { panic!("no batch") };
    assert_eq!((again.consignment.intent.calls, again.warming), (9, None));
}

#[test]
fn a_cost_budget_with_no_prices_pauses_the_job_before_any_batch() {
    let mut unpriced = kit::tariff(false);
    unpriced.rates = None;
    let mut bench = Bench::quoting(&[("a", unpriced)]);
    bench.submit_batched(&[1; 9], JobOptions { max_cost: Some(1.0), ..usual() });
    assert!(bench.orders().is_empty() && bench.reason("book").contains("give it prices"));
}
