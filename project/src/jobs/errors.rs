//! What the link, the store and the coordinator refuse, each with its next step.

use xsarena_coordinator::{MemberError, StartError, Store, StoreError};
use xsarena_protocol::{ClientError, Link, LinkError, Refusal};

use crate::error::Error;

/// The first release's words for an order of format 2. They name no cause that a user knows.
const ORDER_TOO_NEW: &str = "the spec has version 2; this release reads 1";
/// Some of its words for a request with a staging.
const STAGING_TOO_NEW: &str = "unknown variant `staged`";

const DAMAGED: &str = "with no coordinator running, `xsarena ops store rescue` keeps all that is sound and \
    names what is lost, and `xsarena ops store restore FILE` puts a backup in its place";
const FULL: &str = "make room, for example with `xsarena ops jobs gc --days N`, and run the same command \
    again; every accepted section is kept";

pub fn explain(error: ClientError) -> Error {
    match error {
        ClientError::Refused(Refusal::Invalid(why)) if why == ORDER_TOO_NEW => {
            Error::usage(format!("the coordinator is too old to do all that this job asks ({why})"))
                .hint("nothing was started; upgrade the coordinator, which keeps its jobs, or try --memory off")
        }
        ClientError::Refused(Refusal::Invalid(why)) if why.contains(STAGING_TOO_NEW) => {
            Error::usage("the coordinator is too old for --tier, --plan-with and --review-with")
                .hint("nothing was started; upgrade the coordinator, which keeps its jobs, or leave them out")
        }
        ClientError::Refused(Refusal::NotFound(why)) => {
            Error::usage(why).hint("`xsarena ops jobs ls` lists the jobs")
        }
        ClientError::Refused(Refusal::Invalid(why) | Refusal::Conflict(why)) => {
            with_store_hint(Error::usage(why))
        }
        ClientError::Refused(refusal) => with_store_hint(Error::failed(refusal)),
        ClientError::Link(LinkError::NoResponders | LinkError::TimedOut) => {
            Error::failed("no coordinator answers")
                .hint("start one with `xsarena-coord serve --nats URL`")
        }
        ClientError::Link(error @ LinkError::Unreachable { .. }) => Error::usage(error)
            .hint("check the address, and that `nats-server -js` is running there"),
        ClientError::Link(error @ LinkError::Denied { .. }) => Error::usage(error)
            .hint("check the NATS address, and this role's credentials and permissions"),
        ClientError::Link(error) => Error::failed(error),
    }
}

pub fn store_error(error: StoreError) -> Error {
    let hint = match error {
        StoreError::Held(_) => "stop the other xsarena process that uses this data folder",
        StoreError::Newer { .. } => "upgrade xsarena; the store was left untouched",
        StoreError::Damaged { .. } => DAMAGED,
        StoreError::Io { .. } => "check the folder's permissions and the free space on its disk",
    };
    with_store_hint(Error::usage(error).hint(hint))
}

pub fn store_failure(cause: String) -> Error {
    let hint = "every accepted section is kept; mend the cause, and run the same command again";
    with_store_hint(Error::failed(cause).hint(hint))
}

/// A store's error reaches a client, and leaves a failed coordinator, only as words.
pub fn with_store_hint(error: Error) -> Error {
    let says = |words| error.message.contains(words);
    if says("store.redb is damaged: ") {
        error.hint(DAMAGED)
    } else if says("its copy cannot be written in") {
        error.hint(
            "choose a folder on a disk with room; a running coordinator makes its copy in TMPDIR",
        )
    } else if says("store.redb: its disk is full") || says("store.redb: No space left") {
        error.hint(FULL)
    } else {
        error
    }
}

pub fn start_error(error: StartError) -> Error {
    match error {
        StartError::Rival(_) => {
            Error::usage(error).hint("stop that coordinator first, or use another NATS server")
        }
        StartError::Http(..) => Error::usage(error).hint("choose another address with --http"),
        StartError::Link(error) => explain(error.into()),
        StartError::Store(cause) => store_failure(cause),
    }
}

pub fn member_error(error: MemberError) -> Error {
    match error {
        MemberError::Store(error) => store_error(error),
        MemberError::Start(error) => start_error(error),
        MemberError::HoldsJobs(_) => Error::usage(error).hint(
            "join with an empty folder; or, where no group is running, keep these jobs with \
             --group found",
        ),
        _ => Error::usage(error).hint(
            "check the free space on its disk; if it is damaged, remove raft.redb, and this \
             member joins again under a new id",
        ),
    }
}

/// A member's store changes only through its group.
pub fn check_is_lone(store: &Store) -> Result<(), Error> {
    if !store.is_in_group().map_err(store_error)? {
        return Ok(());
    }
    Err(Error::usage("this folder's store belongs to a group of coordinators").hint(
        "reach the group with --nats URL, or start this member with `xsarena-coord serve`; if it \
         is the last, run `xsarena ops group recover`",
    ))
}

/// What a client waits for, after an error that may pass.
pub(super) fn no_coordinator(link: &Link, error: &ClientError) -> String {
    if let ClientError::Refused(Refusal::Unavailable(why)) = error {
        return format!("waiting for a coordinator: {why}");
    }
    match link.address() {
        Some(address) if link.status().borrow().up => {
            format!("waiting for a coordinator on {address}")
        }
        Some(address) => format!("waiting for NATS at {address}"),
        None => "waiting for the process that holds the store".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stores_fault_is_known_by_its_words_alone() {
        let hint = |fault: StoreError| {
            explain(ClientError::Refused(Refusal::Failed(fault.to_string()))).hint
        };
        let path = || ".xsarena/store.redb".into();
        let io = |cause: &str| StoreError::Io { path: path(), cause: cause.into() };
        let damaged = StoreError::Damaged { path: path(), cause: "a page is cut short".into() };
        assert_eq!(hint(damaged).as_deref(), Some(DAMAGED));
        assert_eq!(hint(io("No space left on device")).as_deref(), Some(FULL));
        assert_eq!(hint(io("Permission denied")), None);
    }
}
