//! Makes filters and regular expressions from `grammar.txt`, the same ones for the same seed.

use std::collections::HashMap;

pub const GRAMMAR: &str = include_str!("grammar.txt");

/// Now and then one of these is swapped for a value of any kind, as happens when a payload lacks a field.
const VALUES: [&str; 4] = ["string", "number", "array", "object"];

pub struct Generator {
    /// For each kind, the choices on each of its lines.
    kinds: HashMap<&'static str, Vec<Vec<&'static str>>>,
    state: u64,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut kinds = HashMap::new();
        for section in GRAMMAR.split("\n\n") {
            let mut lines = section.lines().skip_while(|line| line.starts_with('#'));
            if let Some(name) = lines.next() {
                kinds.insert(
                    name.trim_matches(['[', ']']),
                    lines.map(|line| line.split(" ¦ ").collect()).collect(),
                );
            }
        }
        Generator { kinds, state: seed }
    }

    /// SplitMix64.
    pub fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub fn make(&mut self, kind: &str, depth: usize) -> String {
        let is_swapped = VALUES.contains(&kind) && self.below(16) == 0;
        let goes_deeper = depth > 0 && self.below(6) > 0;
        let lines = &self.kinds[if is_swapped { "any" } else { kind }];
        let choices = if goes_deeper && lines.len() > 1 {
            lines[1..].concat()
        } else {
            lines[0].clone()
        };
        let choice = choices[self.below(choices.len())];
        // A choice that only names another kind nests nothing.
        let is_alias =
            choice.starts_with('«') && choice.ends_with('»') && choice.matches('«').count() == 1;
        let depth = if is_alias {
            depth
        } else {
            depth.saturating_sub(1)
        };
        let pieces = choice.split(['«', '»']).enumerate();
        pieces
            .map(|(at, piece)| {
                if at % 2 == 0 {
                    piece.to_owned()
                } else {
                    self.make(piece, depth)
                }
            })
            .collect()
    }
}
