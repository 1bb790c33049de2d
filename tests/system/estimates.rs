//! `--dry-run` against the bill that the same command then runs up.

use serde_json::Value;

use crate::support::{
    Project, outline,
    providers::{Provider, StandIn},
    words,
};

const BOOK: &str = "run book Tests --outline outline.md --words 9000 -o book.md";

fn project_with(config: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    project.write(".xsarena/config.yml", config);
    project.write("outline.md", outline(3, 4));
    project
}

fn run(project: &Project, command: &str) -> String {
    project.run(&words(command)).ok().stdout
}

fn json(project: &Project, command: &str) -> Value {
    serde_json::from_str(&run(project, &format!("{command} --json"))).unwrap()
}

fn estimate(project: &Project, command: &str) -> Value {
    json(project, &format!("{command} --dry-run"))["estimate"].take()
}

/// Runs `command` dry and then for real, and returns the estimate.
#[track_caller]
fn holds_the_bill(server: &StandIn, project: &Project, command: &str) -> Value {
    let before = server.ledger();
    let estimate = estimate(project, command);
    assert_eq!(server.ledger().charges.len(), before.charges.len(), "the dry run called the model");
    project.run(&words(command));
    let bill = server.ledger().usd() - before.usd();
    let [least, most] = [0, 1].map(|end| estimate["cost_range_usd"][end].as_f64().unwrap());
    assert!(least > 0.0 && (least..most).contains(&bill), "{command}: ${bill} against {estimate}");
    estimate
}

#[test]
fn the_range_holds_the_bill_at_each_tier_and_for_a_job_that_is_run_again() {
    let server = StandIn::start(Provider::Openai);
    let project = project_with(server.config_yml());
    let standard = holds_the_bill(&server, &project, BOOK);
    assert!(standard["cost_usd"].as_f64() < standard["list_cost_usd"].as_f64());
    let id = json(&project, "ops jobs ls")[0]["id"].as_str().unwrap().to_owned();
    for tier in ["flex", "batch"] {
        let again = holds_the_bill(&server, &project, &format!("ops jobs fork {id} --tier {tier}"));
        assert_eq!(again["stages"][0]["tier"], tier);
        assert!(again["cost_usd"].as_f64() < standard["cost_usd"].as_f64());
        assert!(again["seconds"][1].as_u64() > standard["seconds"][1].as_u64());
    }
    let redo = estimate(&project, &format!("ops jobs redo {id} --piece 2 --piece 7"));
    assert_eq!(redo["calls"], 2);
}

#[test]
fn a_paused_job_is_estimated_for_what_is_left_with_its_stored_sources() {
    let server = StandIn::start(Provider::Openrouter);
    let project = project_with(server.config_yml());
    project.write("notes.md", crate::support::prose("notes", 6000));
    let command = format!("{BOOK} --source notes.md --concurrency 1 --max-cost 0.15");
    let whole = estimate(&project, &command);
    assert!(whole["notes"].to_string().contains("will probably pause"), "{whole}");
    project.run(&words(&command));
    let job = json(&project, "ops jobs ls")[0].take();
    let done = job["chunks_done"].as_u64().unwrap();
    assert!((1..12).contains(&done), "{job}");
    let resume = format!("ops jobs resume {} --max-cost 9", job["id"].as_str().unwrap());
    assert_eq!(holds_the_bill(&server, &project, &resume)["calls"], 12 - done);
}

#[test]
fn each_stage_has_its_own_price_and_an_unknown_one_is_named() {
    let backends = "backends:
  cheap: {kind: anthropic, model: claude-haiku-4-5, prices: {input: 1, output: 5}}
  dear: {kind: anthropic, model: claude-opus-4-8, prices: {input: 100, output: 500}}
  mystery: {kind: openrouter, model: some/model}
";
    let project = project_with(backends);
    let book = "run book Bees --chunks 12 --backend cheap";
    let plan_price =
        |estimate: &Value| estimate["stages"][0]["cost_range_usd"][1].as_f64().unwrap();
    let (plain, staged) =
        (estimate(&project, book), estimate(&project, &format!("{book} --plan-with dear")));
    assert!((plan_price(&staged) / plan_price(&plain) - 100.0).abs() < 0.01);
    assert_eq!(staged["stages"][1], plain["stages"][1]);

    let told = run(&project, &format!("{book} --dry-run"));
    let end: Vec<_> = told.lines().rev().take(2).collect();
    assert!(end[1].starts_with("Cost: $") && end[1].contains(" to $"), "{told}");
    assert!(end[0].starts_with("Time: ") && end[0].contains(" to "), "{told}");

    let told = run(&project, &format!("{book} --review-with mystery --dry-run"));
    assert!(told.contains("\nCost: unknown\n"), "{told}");
    assert!(told.contains("The price of `mystery` is unknown, as its key is not set"), "{told}");

    let agent = estimate(&project, "dev agent start tidy --steps 7 --backend cheap");
    assert_eq!((&agent["calls"], &agent["longest_chain"]), (&7.into(), &7.into()));
}

#[test]
fn the_time_follows_the_slots_the_flow_and_the_rate_limit() {
    let seconds = |limit: &str, flags: &str| {
        let config = format!(
            "backend: slow\nbackends: {{slow: {{kind: 'null', latency_ms: [1000, 2000]{limit}}}}}"
        );
        estimate(&project_with(config), &format!("{BOOK} {flags}"))["seconds"].to_string()
    };
    assert_eq!(seconds("", "--flow chapters"), "[4,8]");
    assert_eq!(seconds("", "--flow sections --concurrency 2"), "[6,12]");
    assert_eq!(seconds(", requests_per_minute: 6", "--flow sections"), "[110,110]");
}
