//! LMArena, as it was in October 2025: a request retries one message of an existing chat, and the
//! reply is lines of `<side><kind>:<JSON>`.

use serde_json::{Value, json};
use xsarena_protocol::{Speaker, bridge::Chat};

use super::{Line, Unusable, finish_of};
use crate::{Session, Settings};

pub(super) fn payload(chat: &Chat, session: Option<&Session>, settings: &Settings) -> Value {
    let templates = chat.messages.iter().map(|message| {
        let position = if message.role == Speaker::System { "b" } else { "a" };
        json!({ "role": message.role, "content": message.content, "participantPosition": position })
    });
    json!({
        "message_templates": templates.collect::<Value>(),
        "target_model_id": chat.model.as_ref().and_then(|name| settings.model_ids.get(name)),
        "session_id": session.map(|ids| &ids.session_id),
        "message_id": session.map(|ids| &ids.message_id),
        "is_image_request": false,
    })
}

/// `speaker` is the side that spoke first. In a battle both do, and mixing them would be nonsense.
pub(super) fn read(line: &[u8], speaker: &mut Option<u8>) -> Result<Line, Unusable> {
    let &[side @ (b'a' | b'b'), kind, b':', ref body @ ..] = line else {
        return Err(Unusable::Foreign);
    };
    if speaker.is_some_and(|speaker| speaker != side) {
        return Ok(Line::default());
    }
    Ok(match kind {
        b'0' => {
            *speaker = Some(side);
            let text = serde_json::from_slice(body).map_err(|_| Unusable::Garbled)?;
            Line { text: Some(text), ..Line::default() }
        }
        b'g' => Line { text: Some(String::new()), ..Line::default() },
        b'3' => return Err(Unusable::Error(String::from_utf8_lossy(body).into())),
        b'd' => {
            let end: Value = serde_json::from_slice(body).map_err(|_| Unusable::Garbled)?;
            let finish = finish_of(end["finishReason"].as_str().unwrap_or_default())?;
            Line { finish: Some(finish), last: true, ..Line::default() }
        }
        _ => Line::default(),
    })
}
