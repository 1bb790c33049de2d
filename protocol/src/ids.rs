//! Identifiers. Those that become part of a subject or a path are checked as they are parsed.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an id: expected 1 to 64 letters, digits, '-' or '_'")]
pub struct InvalidId(String);

macro_rules! checked_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, utoipa::ToSchema)]
        #[serde(try_from = "String")]
        #[schema(value_type = String)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = InvalidId;

            fn from_str(text: &str) -> Result<Self, InvalidId> {
                if (1..=64).contains(&text.len()) && text.chars().all(is_id_char) {
                    Ok(Self(text.into()))
                } else {
                    Err(InvalidId(text.chars().take(80).collect()))
                }
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidId;

            fn try_from(text: String) -> Result<Self, InvalidId> {
                text.parse()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

checked_id!(JobId);
checked_id!(
    /// One run of one process's coordinator, worker or bridge. A restart gets a new id.
    NodeId
);
checked_id!(
    /// The SHA-256 of a blob's content.
    BlobId
);

impl JobId {
    pub fn random() -> Self {
        Self(hex::encode(rand::random::<[u8; 6]>()).into())
    }
}

impl NodeId {
    /// The host's name and a random suffix, so that people can tell nodes apart.
    pub fn random() -> Self {
        let host: String = hostname().chars().take_while(|&c| is_id_char(c)).take(24).collect();
        Self(format!("{host}-{}", hex::encode(rand::random::<[u8; 4]>())).into())
    }
}

impl BlobId {
    pub fn of(content: &[u8]) -> Self {
        Self(sha256(content).into())
    }
}

/// A model call's name within its job. Workflows choose it, and keep it stable across releases.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema,
)]
#[schema(value_type = String)]
pub struct CallId(Arc<str>);

impl CallId {
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One attempt at one call, granted to one worker.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema,
)]
pub struct Lease {
    /// Changes when a store is restored, since attempt numbers then run again.
    pub epoch: u32,
    pub job: JobId,
    pub call: CallId,
    pub attempt: u32,
}

/// SHA-256 in hexadecimal.
pub fn sha256(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}

pub fn hostname() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

fn is_id_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_escape_its_subject_or_folder() {
        for bad in ["", "a.b", "../x", "a b", ">", "*", &"x".repeat(65)] {
            assert!(bad.parse::<JobId>().is_err(), "{bad:?}");
            assert!(serde_json::from_value::<NodeId>(bad.into()).is_err(), "{bad:?}");
        }
        assert!(NodeId::random().as_str().parse::<NodeId>().is_ok());
    }
}
