//! The table of a group's members.

use xsarena_group::GroupMember;

pub(crate) const HEADER: &[&str] = &["MEMBER", "HOST", "ROLE", "LAG", "VERSION"];

pub(crate) fn row(member: &GroupMember) -> Vec<String> {
    let role = match (member.leader, member.voter) {
        (true, _) => "leader",
        (false, true) => "voter",
        (false, false) => "spare",
    };
    vec![
        member.id.to_string(),
        member.host.clone(),
        if member.heard { role.into() } else { format!("{role}, silent") },
        member.lag.map_or("?".into(), |lag| lag.to_string()),
        member.version.clone().unwrap_or_default(),
    ]
}
