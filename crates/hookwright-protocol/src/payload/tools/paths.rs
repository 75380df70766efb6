//! Reads paths out of a tool's input.

const PATCH_HEADERS: [&str; 4] = [
    "*** Add File:",
    "*** Update File:",
    "*** Delete File:",
    "*** Move to:",
];

pub(super) fn paths_in_patch(patch: &str) -> Vec<String> {
    let path = |line: &str| {
        PATCH_HEADERS
            .iter()
            .find_map(|header| Some(line.trim().strip_prefix(header)?.trim().into()))
    };
    patch.lines().filter_map(path).collect()
}

pub(super) fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
        {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
