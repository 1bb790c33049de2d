//! `ops bridge`, and what a node refuses to start with.

use serde_json::json;

use super::Node;
use crate::support::Project;

#[test]
fn ids_are_saved_in_the_config_and_reach_a_running_node() {
    let project = Project::new();
    project.write(".xsarena/config.yml", "# mine\nmax_retries: 5\n");
    let _node = Node::of(project.start_program("xsarena-bridge", &["--listen", "0"]));
    let shown = || project.run(&["ops", "bridge", "ids", "--json"]).ok().json();
    assert_eq!(shown(), json!([]));
    project.run(&["project", "bridge-ids", "--session-id", "s1", "--message-id", "007"]).ok();
    assert_eq!(shown(), json!([{ "tab": "any", "session_id": "s1", "message_id": "007" }]));

    let config = project.read(".xsarena/config.yml");
    assert!(config.starts_with("# mine\nmax_retries: 5\n"), "{config}");
    project.write(".xsarena/config.yml", config.replace("s1", "s2"));
    project.run(&["ops", "bridge", "reload"]).ok();
    assert_eq!(shown(), json!([{ "tab": "any", "session_id": "s2", "message_id": "007" }]));

    project.write("models.json", "{");
    project.run(&["ops", "bridge", "reload"]).exits(1).says("models.json");
    project.run(&["ops", "bridge", "ids", "--session-id", "../s", "--message-id", "m"]).exits(2);
}

#[test]
fn a_node_says_why_it_cannot_start() {
    let project = Project::new();
    let start = |args: &[&str]| project.start_program("xsarena-bridge", args);
    start(&["--listen", "0.0.0.0:0"]).wait().exits(2).says("XSARENA_BRIDGE_PAIRING_TOKEN");
    start(&["--listen", "0", "--allow-origin", "*"]).wait().exits(2).says("not a site's address");
    let first = Node::of(start(&["--listen", "0"]));
    start(&["--listen", &first.port.to_string()]).wait().exits(2).says("choose another port");
}
