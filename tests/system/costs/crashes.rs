//! Batches, with `kill -9` at the awkward moments.

use std::time::Duration;

use super::*;
use crate::support::wait_until;

#[test]
fn a_batch_outlives_kill_9_and_the_same_command_collects_it() {
    for provider in Provider::ALL {
        let customer = Customer::of(provider);
        customer.hand_in().kill();
        let status = customer.site.jobs(&["status", &customer.site.newest_id()]);
        let status = status.ok().says("ops jobs resume").stdout;
        assert!(
            status.contains("with 9 calls, sent") && status.contains("0 calls in flight"),
            "{status}"
        );

        customer.provider.behave(|it| it.holds_batches = false);
        customer.provider.pass(Duration::from_mins(50));
        let job = customer.write("batch", &[]).wait().ok().says("Resuming job").json();
        customer.has_paid_once(&job, 9);
        assert_eq!(customer.provider.ledger().batches, 1);
    }
}

#[test]
fn a_batch_that_was_out_at_a_backup_is_collected_after_the_restore() {
    let customer = Customer::of(Provider::Anthropic);
    customer.hand_in().kill();
    for step in ["backup", "restore"] {
        customer.site.project.run(&["ops", "store", step, "copy.redb"]).ok();
    }
    customer.provider.behave(|it| it.holds_batches = false);
    customer.has_paid_once(&customer.write("batch", &[]).wait().ok().json(), 9);
    assert_eq!(customer.provider.ledger().batches, 1);
}

#[test]
fn a_rescue_pauses_a_job_that_has_lost_its_batch_and_resuming_sends_another() {
    let (of_a_lease, of_the_job) = ("aborting", "calls_made_ready");
    for field in [of_a_lease, of_the_job] {
        let customer = Customer::of(Provider::Anthropic);
        customer.hand_in().kill();
        crate::store::spoil(&customer.site, field);
        let report = customer.site.project.run(&["ops", "store", "rescue", "--json"]).ok().json();
        let loss = &report["losses"][0];
        assert!(loss["lost"].to_string().contains("a batch, which may have been paid"), "{report}");
        assert_eq!(loss["needs_resuming"], true);

        customer.provider.behave(|it| it.holds_batches = false);
        assert_eq!(customer.write("batch", &[]).wait().ok().json()["chunks_done"], 9);
        assert_eq!(customer.provider.ledger().batches, 2);
    }
}

#[test]
fn a_batch_whose_id_was_never_heard_is_found_and_not_created_again() {
    for provider in Provider::ALL {
        let customer = Customer::of(provider);
        customer.provider.behave(|it| it.stalls_after_create = true);
        let mut run = customer.write("batch", &[]);
        wait_until("the batch", || customer.provider.ledger().batches == 1);
        wait_until("the warming to be counted", || customer.site.newest_job()["calls"] == 1);
        run.kill();

        customer.provider.behave(|it| it.stalls_after_create = false);
        customer.has_paid_once(&customer.write("batch", &[]).wait().ok().json(), 9);
        assert_eq!(customer.provider.ledger().creates_asked, 1);
    }
}

#[test]
fn a_batch_that_died_on_its_way_is_sent_again() {
    let customer = Customer::of(Provider::Openai);
    customer.provider.behave(|it| it.stalls_before_create = true);
    let mut run = customer.write("batch", &[]);
    wait_until("the request", || customer.provider.ledger().creates_asked == 1);
    wait_until("the warming to be counted", || customer.site.newest_job()["calls"] == 1);
    run.kill();
    // The request comes to nothing.
    customer.provider.behave(|it| (it.has_no_credit, it.stalls_before_create) = (true, false));
    assert!(customer.site.newest_job()["batches"][0]["id"].is_null());
    customer.provider.behave(|it| it.has_no_credit = false);

    customer.has_paid_once(&customer.write("batch", &[]).wait().ok().json(), 9);
    assert_eq!(customer.provider.ledger().batches, 1);
}

#[test]
fn another_worker_collects_a_batch_after_its_sender_and_the_coordinator_are_killed() {
    let mut customer = Customer::on(Link::Nats, StandIn::start(Provider::Anthropic));
    let client = customer.hand_in();
    customer.site.services.clear();
    customer.provider.behave(|it| it.holds_batches = false);

    let (project, nats) = (&customer.site.project, customer.site.url());
    let _services = [project.start_worker(&nats, &[]), project.start_coordinator(&nats)];
    customer.has_paid_once(&client.wait().ok().json(), 9);
    assert_eq!(customer.provider.ledger().batches, 1);
}
