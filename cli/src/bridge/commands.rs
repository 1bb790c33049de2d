//! `xsarena ops bridge`.

use std::net::SocketAddr;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use xsarena_bridge_node::Session;

use super::{client::Client, options};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    settings::{CONFIG_FILE, SettingsFile},
    terminal,
};

#[derive(Subcommand)]
pub(crate) enum OpsCommand {
    /// See and set up the browser tabs of a bridge node
    #[command(subcommand)]
    Bridge(Command),
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the connected tabs, and what each one needs
    #[command(alias = "status")]
    Tabs(Node),
    /// Show or set LMArena's session ids
    Ids(Ids),
    /// Say that you have dealt with a human check or a sign-in, so that work goes on
    Resume(Node),
    /// Make the node read config.yml and its model files again
    Reload(Node),
}

#[derive(Args)]
pub(crate) struct Node {
    /// The node's address [default: the node last started in this project]
    #[arg(long = "node", value_name = "ADDR", value_parser = options::parse_address)]
    address: Option<SocketAddr>,
}

#[derive(Args)]
pub(crate) struct Ids {
    /// The chat's id. Without --tab, both ids are saved in config.yml for any tab that has none
    #[arg(long, value_name = "ID", requires = "message_id")]
    session_id: Option<String>,
    /// The id of the reply in that chat that requests retry
    #[arg(long, value_name = "ID", requires = "session_id")]
    message_id: Option<String>,
    /// Give the ids to this connected tab alone
    #[arg(long, value_name = "N", requires = "session_id")]
    tab: Option<u32>,
    #[command(flatten)]
    node: Node,
}

impl OpsCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let Self::Bridge(command) = self;
        let (node, route, done) = match command {
            Command::Tabs(node) => return list_tabs(context, node).await,
            Command::Ids(ids) => return ids.run(context).await,
            Command::Resume(node) => (node, "resume", "The node's tabs are back in service."),
            Command::Reload(node) => (node, "reload", "The node has read its settings again."),
        };
        Client::new(context, node.address)?.call(route, Some(json!({}))).await?;
        report(context, done)
    }
}

impl Ids {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let client = Client::new(context, self.node.address)?;
        let Some((session, message)) = self.session_id.zip(self.message_id) else {
            return show_ids(context, &client).await;
        };
        let mut ids = json!(Session::new(&session, &message).map_err(Error::usage)?);
        if let Some(tab) = self.tab {
            ids["tab"] = tab.into();
            client.call("id_capture/update", Some(ids)).await?;
            return report(context, &format!("Tab {tab} has the ids."));
        }
        let mut file = SettingsFile::open(&context.root, CONFIG_FILE)?;
        for key in ["session_id", "message_id"] {
            file.set(&["bridge".into(), key.into()], &ids[key])?;
        }
        file.save()?;
        if let Err(error) = client.call_if_running("id_capture/update", Some(ids)).await {
            terminal::warn(error);
        }
        report(context, &format!("Saved the ids in {CONFIG_FILE}."))
    }
}

async fn list_tabs(context: &Context, node: Node) -> Result<Exit> {
    let tabs = Client::new(context, node.address)?.call("config", None).await?["tabs"].take();
    let columns = ["id", "site", "adapter", "slots", "free", "state", "detail"];
    let empty = "No tab is connected. Install the node's /xsarena.user.js, and open the chat site.";
    print(context, &tabs, &columns, empty)
}

async fn show_ids(context: &Context, client: &Client) -> Result<Exit> {
    let node = client.call_if_running("config", None).await?;
    let shared = match &node {
        Some(node) => node["bridge"].clone(),
        None => json!(options::session(context)?),
    };
    let tabs = node.iter().filter_map(|node| node["tabs"].as_array()).flatten();
    let owners =
        tabs.map(|tab| (tab["id"].clone(), &tab["session"])).chain([("any".into(), &shared)]);
    let rows = owners.filter(|(_, ids)| ids["session_id"].is_string()).map(|(tab, ids)| {
        json!({ "tab": tab, "session_id": ids["session_id"], "message_id": ids["message_id"] })
    });
    let empty = "No ids yet. Press Retry on a reply in a connected LMArena tab.";
    print(context, &rows.collect(), &["tab", "session_id", "message_id"], empty)
}

fn print(context: &Context, list: &Value, columns: &[&str], empty: &str) -> Result<Exit> {
    let cell = |item: &Value, column: &str| match item.get(column) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Null) | None => String::new(),
        Some(other) => other.to_string(),
    };
    let header = columns.iter().map(|column| column.replace('_', " ").to_uppercase()).collect();
    let items = list.as_array().into_iter().flatten();
    let rows = items.map(|item| columns.iter().map(|column| cell(item, column)).collect());
    let table: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    if context.global.json {
        terminal::json(list);
    } else if table.len() == 1 {
        terminal::note(empty);
    } else {
        terminal::table(&table);
    }
    Ok(Exit::Done)
}

fn report(context: &Context, done: &str) -> Result<Exit> {
    if context.global.json {
        terminal::json(&json!({ "status": "success" }));
    } else {
        terminal::out(done);
    }
    Ok(Exit::Done)
}
