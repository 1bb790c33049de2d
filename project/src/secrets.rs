//! What a secret looks like, and which files exist to hold one.

use std::{borrow::Cow, fs::File, io::Read, ops::Range, path::Path, sync::LazyLock};

use regex::Regex;
use serde::Serialize;

const PRIVATE_KEY: &str = "private key";
const PASSWORD: &str = "password in a URL";
const ASSIGNED: &str = "key, token or password";

/// Group 1 is the secret. Where two overlap, the one that starts first wins, then the one listed
/// first. `(?-u:\b)` lets a key follow Chinese or Japanese text without a space.
const SHAPES: &[(&str, &str)] = &[
    (
        PRIVATE_KEY,
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:[^-]|-[^-])*-----END [A-Z ]+-----|(?:\s*[A-Za-z0-9+/=]{16,})+))",
    ),
    ("OpenRouter key", r"(?-u:\b)(sk-or-[A-Za-z0-9_-]{16,})"),
    ("Anthropic key", r"(?-u:\b)(sk-ant-[A-Za-z0-9_-]{16,})"),
    (
        "OpenAI-style key",
        r"(?-u:\b)(sk-(?:(?:proj|svcacct|admin)-[A-Za-z0-9_-]{20,}|[A-Za-z0-9]{20,}))",
    ),
    ("Google API key", r"(?-u:\b)(AIza[A-Za-z0-9_-]{35,})"),
    ("Groq key", r"(?-u:\b)(gsk_[A-Za-z0-9]{30,})"),
    ("xAI key", r"(?-u:\b)(xai-[A-Za-z0-9]{30,})"),
    ("Hugging Face token", r"(?-u:\b)(hf_[A-Za-z0-9]{30,})"),
    ("GitHub token", r"(?-u:\b)(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,})"),
    ("GitLab token", r"(?-u:\b)(glpat-[A-Za-z0-9_-]{20,})"),
    ("AWS access key", r"(?-u:\b)((?:AKIA|ASIA)[A-Z0-9]{16})(?-u:\b)"),
    ("Slack token", r"(?-u:\b)(xox[abeprs]-[A-Za-z0-9-]{20,})"),
    ("Stripe key", r"(?-u:\b)([sr]k_live_[A-Za-z0-9]{20,})"),
    ("npm or PyPI token", r"(?-u:\b)(npm_[A-Za-z0-9]{36,}|pypi-AgE[A-Za-z0-9_-]{40,})"),
    ("NATS seed", r"(?-u:\b)(S[UAO][A-Z2-7]{56})(?-u:\b)"),
    ("JSON web token", r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,})"),
    (PASSWORD, r#"://[^\s:/@"']*:([^\s/@"']{4,})@"#),
    (ASSIGNED, r"(?i-u:bearer) +([A-Za-z0-9_.+/=~-]{20,})"),
    (
        ASSIGNED,
        r#"(?i-u:(?:api|access|secret|private)[_-]?key|token|secret|passw(?:or)?d)["']?[ \t]*[:=][ \t]*["']?([A-Za-z0-9_.+/=~!@#%^&*-]{12,})"#,
    ),
];

static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    SHAPES
        .iter()
        .map(|&(kind, shape)| (kind, Regex::new(shape).expect("a valid pattern")))
        .collect()
});

struct Secret {
    kind: &'static str,
    range: Range<usize>,
}

impl Secret {
    /// Enough to tell which key it is, and too little to help guess it.
    fn masked(&self, text: &str) -> String {
        let secret = &text[self.range.clone()];
        let shown = match self.kind {
            PRIVATE_KEY => 10,
            PASSWORD | ASSIGNED => 0,
            _ => (secret.len() / 5).min(8),
        };
        format!("{}********", &secret[..shown])
    }
}

/// Every secret in `text`, in order.
fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for &(kind, ref pattern) in PATTERNS.iter() {
        let values = pattern.captures_iter(text).filter_map(|captures| captures.get(1));
        let real = values.filter(|value| is_real(kind, value.as_str()));
        found.extend(real.map(|value| Secret { kind, range: value.range() }));
    }
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|later, kept| {
        let overlaps = later.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(later.range.end);
        }
        overlaps
    });
    found
}

/// `text` with a label in place of each secret, and how many there were.
pub fn redact(text: &str) -> (Cow<'_, str>, usize) {
    let secrets = find(text);
    if secrets.is_empty() {
        return (text.into(), 0);
    }
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for Secret { range, .. } in &secrets {
        clean += &text[copied..range.start];
        clean += "[REDACTED]";
        // Line numbers stay true.
        clean.extend(text[range.clone()].matches('\n'));
        copied = range.end;
    }
    ((clean + &text[copied..]).into(), secrets.len())
}

/// Whether a file of this name, or in this folder, exists to hold keys.
pub fn is_key_file(path: &Path) -> bool {
    const FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg", ".kube", ".docker"];
    const STARTS: &[&str] = &[".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
    const ENDS: &[&str] = &[".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".creds", ".nk"];
    const TEMPLATES: &[&str] = &[".example", ".sample", ".template", ".pub"];
    const NAMES: &[&str] = &[
        ".envrc",
        ".netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".git-credentials",
        "credentials",
        "credentials.json",
        "credentials.toml",
        "endpoint.json",
        "secrets.json",
        "secrets.toml",
        "secrets.yaml",
        "secrets.yml",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ends_with = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    let named = NAMES.contains(&name.as_str())
        || ends_with(ENDS)
        || STARTS.iter().any(|start| name.starts_with(start));
    (named && !ends_with(TEMPLATES))
        || path.iter().any(|part| FOLDERS.iter().any(|folder| part.eq_ignore_ascii_case(folder)))
}

/// Tells a key from the stand-ins that manuals and code put where a key would go.
fn is_real(kind: &str, value: &str) -> bool {
    const STAND_INS: &[&str] = &["xxxxxxxx", "example", "your-", "your_", "changeme", "****"];
    if kind == PRIVATE_KEY {
        return value.len() > 80;
    }
    let lower = value.to_ascii_lowercase();
    if STAND_INS.iter().any(|mark| lower.contains(mark)) {
        return false;
    }
    match kind {
        PASSWORD => {
            !value.starts_with(['$', '<', '{', '[', '%'])
                && !["pass", "password", "secret"].contains(&lower.as_str())
        }
        // Names in code, such as `self.config.token`, seldom have two digits.
        ASSIGNED => {
            value.bytes().filter(u8::is_ascii_digit).count() >= 2
                && value.bytes().any(|byte| byte.is_ascii_alphabetic())
        }
        _ => true,
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Leak {
    pub file: String,
    pub line: usize,
    pub kind: &'static str,
    pub masked: String,
}

pub fn leaks(file: &str, text: &str) -> Vec<Leak> {
    let mut line = 1;
    let mut counted_to = 0;
    let locate = |secret: Secret| {
        line += text[counted_to..secret.range.start].matches('\n').count();
        counted_to = secret.range.start;
        Leak { file: file.into(), line, kind: secret.kind, masked: secret.masked(text) }
    };
    find(text).into_iter().map(locate).collect()
}

/// Keys are ASCII, so they are found even in a file whose other characters do not decode.
pub fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Saves reading the whole of a video or a database.
pub fn starts_as_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.is_ok() && lossy_text(&start).contains('\0')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Built here, so that this file holds nothing that a scanner would report.
    fn random(length: usize) -> String {
        "a1B2c3D4e5F6g7H8".chars().cycle().take(length).collect()
    }

    fn pem(edge: &str) -> String {
        format!("-----{edge} RSA PRIVATE KEY-----")
    }

    #[test]
    fn each_kind_is_found_once_masked_and_redacted() {
        let body = random(40);
        let cases = [
            (format!("OPENROUTER_API_KEY=sk-or-v1-{body}"), "OpenRouter key"),
            (format!("密钥是sk-proj-{body}。"), "OpenAI-style key"),
            (format!("\"token\": \"ghp_{body}\""), "GitHub token"),
            (format!("nats://writer:{body}@localhost"), PASSWORD),
            (format!("Authorization: Bearer {body}"), ASSIGNED),
            (format!("  internal_api_token: '{body}'"), ASSIGNED),
            (format!("{}\n{body}\n{body}\n{}", pem("BEGIN"), pem("END")), PRIVATE_KEY),
            (format!("{}\\n{body}\\n{body}\\n{}", pem("BEGIN"), pem("END")), PRIVATE_KEY),
            (format!("{}\n{body}\n{body}", pem("BEGIN")), PRIVATE_KEY),
        ];
        for (text, kind) in cases {
            let found = find(&text);
            assert_eq!(found.iter().map(|one| one.kind).collect::<Vec<_>>(), [kind], "{text}");
            assert!(!found[0].masked(&text).contains(&body[..6]), "{text}");
            let (clean, _) = redact(&text);
            assert!(!clean.contains(&body[..6]), "{clean}");
            assert_eq!(
                clean.lines().count(),
                text.split('\n').count() - usize::from(clean.ends_with('\n'))
            );
            assert!(find(&clean).is_empty(), "{clean}");
        }
    }

    #[test]
    fn prose_code_and_stand_ins_pass() {
        let text = "A risk-assessment-and-mitigation-framework. Das Passwort: geheim halten.\n\
            api_key: your-key-goes-here-123\nlet token = self.settings.access_token;\n\
            OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx\npostgres://user:${PASSWORD}@db\n\
            api_key_env: OPENROUTER_API_KEY\nmax_token: 100000000000000";
        assert_eq!(redact(text), (text.into(), 0));
    }

    #[test]
    fn key_files_are_known_by_name_and_folder() {
        for name in [".env", "app/.ENV.local", "prod.env", "tls/server.pem", ".ssh/config"] {
            assert!(is_key_file(Path::new(name)), "{name}");
        }
        for name in [".env.example", "src/keys.rs", "environment.md", "id_rsa.pub"] {
            assert!(!is_key_file(Path::new(name)), "{name}");
        }
    }
}
