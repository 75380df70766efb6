//! Shortens commands so that what tells one from another stays.

use std::ops::Range;

const GAP: &str = "...";
/// How many of the commands that sort next to one are compared with it, on each side.
const NEIGHBOURS: usize = 32;
const MAX_DIFFERENCES: usize = 3;

/// Each text in at most `room` characters: its start, the places where it parts from the others, and its end.
pub(super) fn shorten_apart(texts: &[String], room: usize) -> Vec<String> {
    let mut sorted: Vec<&str> = texts.iter().map(String::as_str).collect();
    sorted.sort_unstable();
    sorted.dedup();
    let shorten = |text: &String| {
        let chars: Vec<char> = text.chars().collect();
        if chars.len() <= room {
            return text.clone();
        }
        let index = sorted.partition_point(|other| *other < text.as_str());
        let near = index.saturating_sub(NEIGHBOURS)..sorted.len().min(index + NEIGHBOURS);
        let others = sorted[near].iter().filter(|other| **other != text);
        let common = |other: &&str| {
            other
                .chars()
                .zip(&chars)
                .take_while(|(a, b)| a == *b)
                .count()
        };
        cut(&chars, others.map(common).collect(), room)
    };
    texts.iter().map(shorten).collect()
}

/// `differences` are the offsets at which the text parts from another.
fn cut(text: &[char], mut differences: Vec<usize>, room: usize) -> String {
    let head = room / 4;
    differences.retain(|offset| *offset >= head);
    differences.sort_unstable();
    differences.dedup();
    let mut places = differences.split_off(differences.len().saturating_sub(MAX_DIFFERENCES));
    if places.is_empty() {
        // A script's name and its arguments come last.
        places.push(text.len());
    }
    let window = (room - head - GAP.len() * (places.len() + 1)) / places.len();
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut last = 0..head;
    for place in places {
        let start = place.saturating_sub(window / 3).min(text.len() - window);
        if start <= last.end + GAP.len() {
            last.end = last.end.max(start + window);
        } else {
            parts.push(std::mem::replace(&mut last, start..start + window));
        }
    }
    // What overlapping windows have saved goes to the last part.
    let used: usize = parts.iter().map(|part| part.len() + GAP.len()).sum();
    let rest = room - used;
    let is_cut = text.len() - last.start > rest;
    last.end = if is_cut {
        last.start + rest - GAP.len()
    } else {
        text.len()
    };
    parts.push(last);
    let parts: Vec<String> = parts
        .into_iter()
        .map(|part| text[part].iter().collect())
        .collect();
    parts.join(GAP) + if is_cut { GAP } else { "" }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_long_command_alone_keeps_its_end() {
        let command = format!("node {}/guard.js", "é".repeat(200));
        let [short] = &shorten_apart(&[command], 40)[..] else {
            panic!("one text gives one");
        };
        assert!(short.starts_with("node é") && short.ends_with("é/guard.js"));
    }

    proptest! {
        #[test]
        fn commands_that_differ_in_a_few_places_stay_different(
            changes in prop::collection::btree_set(0..300_usize, 1..=3),
            room in 40..100_usize,
        ) {
            let base: Vec<char> = "node -e require(root) ".chars().cycle().take(300).collect();
            let mut texts = vec![base.iter().collect::<String>()];
            for (offset, mark) in changes.iter().zip(['X', 'Y', 'Z']) {
                let mut changed = base.clone();
                changed[*offset] = mark;
                texts.push(changed.into_iter().collect());
            }
            let short = shorten_apart(&texts, room);
            prop_assert!(short.iter().all(|text| text.chars().count() <= room), "{short:?}");
            for (text, mark) in short[1..].iter().zip(['X', 'Y', 'Z']) {
                prop_assert!(text.contains(mark), "{text}");
            }
        }
    }
}
