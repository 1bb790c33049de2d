//! `xsarena author style-*`: switches that last from one run to the next.

use clap::{Args, Subcommand, builder::BoolishValueParser};
use serde_json::json;

use super::{SESSION_FILE, SettingsFile, document::fold};
use crate::{
    context::Context,
    directives::{Kind, Library},
    error::{Exit, Result},
    terminal,
};

#[derive(Subcommand)]
#[allow(clippy::enum_variant_names, reason = "they are the commands' names")]
pub(crate) enum AuthorCommand {
    /// Write later books in flowing prose that teaches each idea before using it
    StyleNarrative(Switch),
    /// Write later books in plain words, with no filler
    StyleNobs(Switch),
    /// End the chapters of later books with further reading
    StyleReading(Switch),
    /// Print the style that the next book gets
    StyleShow,
}

#[derive(Args)]
pub(crate) struct Switch {
    /// on or off
    #[arg(
        value_name = "STATE",
        default_value = "on",
        value_parser = BoolishValueParser::new(),
        action = clap::ArgAction::Set,
        hide_possible_values = true
    )]
    on: bool,
}

impl AuthorCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let (key, value) = match self {
            Self::StyleShow => return show(context),
            Self::StyleNarrative(Switch { on }) => {
                ("overlays_active", json!(switched(context, "narrative", on)?))
            }
            Self::StyleNobs(Switch { on }) => {
                ("overlays_active", json!(switched(context, "no_bs", on)?))
            }
            Self::StyleReading(Switch { on }) => ("reading_overlay_on", json!(on)),
        };
        let mut session = SettingsFile::open(&context.root, SESSION_FILE)?;
        session.set(&[key.into()], &value)?;
        session.save()?;
        show(&Context::lenient(context.global.clone())?)
    }
}

/// The active overlays, with `overlay` or without it.
fn switched(context: &Context, overlay: &str, on: bool) -> Result<Vec<String>> {
    let is_it = |name: &String| fold(name) == fold(overlay);
    let mut overlays: Vec<String> = context.settings.get("overlays_active").unwrap_or_default();
    if !on {
        overlays.retain(|name| !is_it(name));
        if overlays_of_profile(context)?.iter().any(is_it) {
            terminal::warn(format!("the active profile still brings `{overlay}`"));
            terminal::hint("drop the profile with `xsarena ops config unset active_profile`");
        }
    } else if !overlays.iter().any(is_it) {
        overlays.push(overlay.into());
    }
    Ok(overlays)
}

fn overlays_of_profile(context: &Context) -> Result<Vec<String>> {
    let Some(entry) = context.settings.entry("active_profile") else { return Ok(Vec::new()) };
    let profile = Library::new(&context.root).take(Kind::Profile, &entry.get::<String>());
    Ok(profile.map_err(|error| entry.locate(error))?.overlays)
}

fn show(context: &Context) -> Result<Exit> {
    let settings = &context.settings;
    let mut overlays = overlays_of_profile(context)?;
    for name in settings.get::<Vec<String>>("overlays_active").unwrap_or_default() {
        if !overlays.iter().any(|known| fold(known) == fold(&name)) {
            overlays.push(name);
        }
    }
    let [base, role, profile] =
        ["base", "role", "active_profile"].map(|key| settings.get::<String>(key));
    let reading = settings.is_on("reading_overlay_on");
    let style = json!({"base": base, "role": role, "profile": profile, "overlays": overlays, "further_reading": reading});
    let listed = (!overlays.is_empty()).then(|| overlays.join(", "));
    let [base, role, profile, overlays] =
        [base, role, profile, listed].map(|name| name.unwrap_or("none".into()));
    let reading = if reading { "on" } else { "off" };
    context.print(&style, format!("base: {base}\nrole: {role}\nprofile: {profile}\noverlays: {overlays}\nfurther reading: {reading}"));
    Ok(Exit::Done)
}
