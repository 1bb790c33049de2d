//! What `scripts/fuzz bridge` runs. Nothing that a tab or a site sends may panic a reader, and where
//! a stream is cut may not change what it says. Not a stable interface.

use crate::{
    adapters::{Adapter, End, Parser},
    tab::fuzzed::check_frame,
};

const FRAMES: [&str; 7] = [
    r#"{"version":1,"adapter":"openai","slots":2,"models":["m"],"token":"t","page":"visited"}"#,
    r#"{"request_id":"r","data":"a0:\"text\"\n"}"#,
    r#"{"request_id":"r","data":{"error":"Bad response 403: <html>"}}"#,
    r#"{"request_id":"r","data":{"error":"slow","status":429,"retry_after":"1.5"}}"#,
    r#"{"request_id":"r","data":{"error":"","retry_after":"Sun, 06 Nov 1994 08:49:37 GMT"}}"#,
    r#"{"event":"captured","session":{"sessionId":"s-1","messageId":"m-1"}}"#,
    r#"{"event":"done","request_id":"r"}"#,
];
const LMARENA_STREAMS: [&str; 3] = [
    "ag:\"hm\"\na0:\"s\\u00e9l 塩\"\r\nb0:\"other\"\nad:{\"finishReason\":\"stop\"}\n",
    "b0:\"half\"\nb3:\"failed\"\n",
    "<html>\n{\"error\":\"no\"}",
];
const OPENAI_STREAMS: [&str; 2] = [
    r#": ping
data: {"choices":[{"delta":{"reasoning":"hm"}}]}
data: {"choices":[{"delta":{"content":"塩"},"finish_reason":"length"}]}
data: {"usage":{"prompt_tokens":3,"completion_tokens":4}}
data: [DONE]
"#,
    "event: error\ndata: {\"error\":{\"code\":429}}\n",
];

/// The first byte chooses the reader, and the second how long a stream's pieces are.
pub fn check(input: &[u8]) {
    let [choice, piece_bytes, body @ ..] = input else { return };
    let adapter = match choice % 3 {
        0 => return check_frame(body),
        1 => Adapter::Lmarena,
        _ => Adapter::Openai,
    };
    let pieces = body.chunks(usize::from(*piece_bytes) + 1);
    assert_eq!(parse(adapter, pieces), parse(adapter, [body]));
}

/// Sound inputs to start from.
pub fn seeds() -> Vec<Vec<u8>> {
    let kinds = (0..).zip([&FRAMES[..], &LMARENA_STREAMS, &OPENAI_STREAMS]);
    let seeds = kinds.flat_map(|(choice, bodies): (u8, _)| {
        bodies.iter().map(move |body| [&[choice, 2], body.as_bytes()].concat())
    });
    seeds.collect()
}

/// A whole response's text and ending.
pub(crate) fn parse<'a>(
    adapter: Adapter,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> (String, End) {
    let (mut parser, mut text) = (Parser::new(adapter), String::new());
    let mut emit = |piece: &str| text.push_str(piece);
    let early = pieces.into_iter().find_map(|piece| parser.push(piece, &mut emit));
    let end = early.unwrap_or_else(|| parser.close(&mut emit));
    (text, end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_frames_and_streams_are_refused_or_read_consistently() {
        xsarena_protocol::damage::check_damaged(seeds(), check);
    }
}
