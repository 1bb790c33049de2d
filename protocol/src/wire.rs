//! MessagePack with named fields, inside an envelope that carries the format's version.

use bytes::Bytes;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum WireError {
    #[error("the message has wire format {0}, and this release reads format {VERSION}")]
    Version(u32),
    #[error("the message is malformed: {0}")]
    Malformed(String),
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    v: u32,
    body: T,
}

pub fn encode<T: Serialize>(body: &T) -> Bytes {
    rmp_serde::to_vec_named(&Envelope { v: VERSION, body }).expect("messages are plain data").into()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, WireError> {
    #[derive(Deserialize)]
    struct Header {
        v: u32,
    }

    match rmp_serde::from_slice::<Envelope<T>>(bytes) {
        Ok(Envelope { v: VERSION, body }) => Ok(body),
        Ok(Envelope { v, .. }) => Err(WireError::Version(v)),
        Err(error) => Err(match rmp_serde::from_slice::<Header>(bytes) {
            Ok(Header { v }) if v != VERSION => WireError::Version(v),
            _ => WireError::Malformed(error.to_string()),
        }),
    }
}

/// For the subjects that stock NATS tools read.
pub fn json<T: Serialize>(body: &T) -> Bytes {
    serde_json::to_vec(body).expect("messages are plain data").into()
}
