//! Text and JSON as people's editors save them.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::de::DeserializeOwned;

use crate::{Error, Result, limits};

const MOST_NAMES_LISTED: usize = 8;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. Anything else is taken to be Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let unmarked = match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    // A byte-order mark overrules the guess. A UTF-16 file may end in half a letter: DOS's Ctrl-Z, or a script's newline.
    let (text, encoding, _) = unmarked.decode(bytes);
    match text.strip_suffix(char::REPLACEMENT_CHARACTER) {
        Some(whole) if encoding != UTF_8 && !bytes.len().is_multiple_of(2) => whole.to_owned().into(),
        _ => text,
    }
}

/// Parses JSON. An error gives the path to the value, its line and its column.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    // Some writers pad with zeros, and DOS ended a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(|letter: char| letter <= ' ');
    if text.is_empty() {
        return Err(Error::new("it is empty, where JSON was expected"));
    }
    if text.len() > limits::JSON_VALUES / 2 {
        let values = text.bytes().map(|byte| usize::from(byte == b',' || byte == b'[') + 3 * usize::from(byte == b'{'));
        limits::at_most(values.sum(), limits::JSON_VALUES, "JSON values")?;
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let (path, error) = (error.path().to_string(), error.inner());
        // serde reads a struct's fields from a list in order, and so blames the first item.
        let wants_object =
            || serde_json::from_str::<T>("0").is_err_and(|it| it.to_string().contains("expected struct"));
        if error.is_data() && text.trim_start().starts_with('[') && wants_object() {
            return Error::new("it is a list in [ ], where an object in { } was expected");
        }
        // Inside a value, serde_json says this of a list that goes on past its fixed length.
        let cause = match error.to_string().strip_prefix("trailing characters") {
            Some(place) => Error::new(format!("the list has too many items{place}")),
            None => explain(error, text),
        };
        if path == "." || path == "?" { cause } else { cause.at(path) }
    })?;
    parser.end().map_err(|error| explain(&error, text))?;
    Ok(value)
}

/// Adds the cause of a syntax error, where it is a habit from other formats or a word processor.
fn explain(error: &serde_json::Error, text: &str) -> Error {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).filter(|_| error.is_syntax()).unwrap_or_default();
    let hint = match line[line.floor_char_boundary(error.column().saturating_sub(1))..].chars().next() {
        Some('/' | '#') => "; JSON has no comments",
        Some('\'' | '“' | '”' | '‘' | '’') => "; JSON takes only straight double quotes",
        Some('\u{a0}') => "; that is a no-break space",
        Some('`') => "; remove the Markdown fence",
        Some('N' | 'I') => "; JSON has no NaN or Infinity",
        _ => "",
    };
    let message = error.to_string();
    Error::new(format_args!("{}{hint}", with_nearest_name(&message).unwrap_or(message)))
}

/// serde lists every name that it knows, which buries the rest of a notice when there are many.
fn with_nearest_name(message: &str) -> Option<String> {
    let (unknown, rest) = message.rsplit_once(", expected one of ")?;
    let (known, place) = rest.split_at(rest.rfind('`')? + 1);
    let known = known.split(", ").map(|name| name.trim_matches('`'));
    let meant = nearest(unknown.split('`').nth(1)?, known.clone()).filter(|_| known.count() > MOST_NAMES_LISTED)?;
    Some(format!("{unknown}{place}; did you mean `{meant}`?"))
}

/// Reads a JSON file that a person may have edited.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = limits::read_file(path, limits::JSON_BYTES)?;
    parse_json(&decode(&bytes)).map_err(|error| error.in_file(path))
}

/// The one of `names` that a mistyped `name` most likely meant.
pub fn nearest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The comparison is quadratic, so only the ends of long names are compared.
    let ending = |name: &str| name[name.ceil_char_boundary(name.len().saturating_sub(64))..].to_lowercase();
    let name = ending(name);
    names.into_iter().min_by_key(|candidate| strsim::osa_distance(&name, &ending(candidate)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "{\"tâke\": \"€5 “so”\"}";
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let marked = format!("\u{feff}{text}");
        let forms = [
            text.into(),
            marked.clone().into(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            utf16(&marked, u16::to_be_bytes),
            [utf16(&marked, u16::to_le_bytes), vec![b'\n']].concat(),
            b"{\"t\xE2ke\": \"\x805 \x93so\x94\"}".to_vec(),
        ];
        for (index, form) in forms.iter().enumerate() {
            assert_eq!(decode(form), text, "form {index}");
        }
    }

    #[test]
    fn a_list_for_an_object_and_a_list_too_long_are_called_so() {
        #[derive(Debug, serde::Deserialize)]
        struct File {
            stick: [u8; 2],
        }
        assert_eq!(parse_json::<File>(r#"{"stick": [0, 1]}"#).unwrap().stick, [0, 1]);
        let refusal = |json: &str| parse_json::<File>(json).unwrap_err().to_string();
        assert_eq!(refusal("[{}]"), "it is a list in [ ], where an object in { } was expected");
        assert!(refusal(r#"{"stick": [0, 1, 0]}"#).starts_with("stick: the list has too many items at line 1"));
    }
}
