//! Tells the carriage returns that a shell script may need from those that break it.

/// A here-document may need its carriage returns, as an HTTP request does.
pub(super) fn is_only_in_here_documents(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut delimiter = None;
    for line in text.split('\n') {
        if let Some(word) = delimiter {
            if line.trim_start_matches('\t') == word {
                delimiter = None;
            } else if line.trim() == word {
                // The shell does not take this line for the end of the document.
                return false;
            }
        } else if line.ends_with('\r') {
            return false;
        } else {
            delimiter = opening_delimiter(line);
        }
    }
    true
}

/// The delimiter of the here-document that this line opens.
fn opening_delimiter(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("<<")?;
    rest.trim_start_matches(['-', ' ', '\'', '"'])
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .filter(|word| word.starts_with(char::is_alphabetic))
}
