//! The one error that every reader and writer gives.

use std::fmt::{self, Write};
use std::path::Path;

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong with a file. It prints as `file: place: cause`, leaving out what is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<String>,
    place: Option<String>,
    cause: String,
}

impl Error {
    /// An error whose file and place are still to be given.
    pub fn new(cause: impl fmt::Display) -> Error {
        Error { file: None, place: None, cause: cause.to_string() }
    }

    /// Adds where in the file it is, such as `line 7` or `meshes[2]`, in front of any narrower place.
    pub fn at(mut self, place: impl fmt::Display) -> Error {
        self.place = Some(match self.place {
            Some(narrower) => format!("{place}, {narrower}"),
            None => place.to_string(),
        });
        self
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Error {
        self.file.get_or_insert_with(|| file.as_ref().display().to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.file, &self.place].into_iter().flatten() {
            write_safely(out, part)?;
            out.write_str(": ")?;
        }
        write_safely(out, &self.cause)
    }
}

/// Messages quote strangers' files, which must not send commands to a terminal or fill a screen.
fn write_safely(out: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    const LONGEST: usize = 2000;
    for letter in text.chars().take(LONGEST) {
        match letter.is_control() && letter != '\n' {
            true => write!(out, "{}", letter.escape_default())?,
            false => out.write_char(letter)?,
        }
    }
    out.write_str(if text.chars().nth(LONGEST).is_some() { "..." } else { "" })
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::new(error)
    }
}
