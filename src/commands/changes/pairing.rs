//! Finds, for each of an owner's hooks, the one that it used to be.

use std::collections::BTreeMap;

use super::record::SeenHook;

/// How alike two commands must be, from 0 to 1, to be one hook although its matcher has changed too.
const MIN_SIMILARITY: f64 = 0.7;
/// Where there are more possible pairs, hooks are paired by their order and not by their commands.
const MAX_COMPARISONS: usize = 2_500;

/// For each of `now`, its index in `before`. On another event a hook is a new one, unless a repair moved it
/// there, which keeps its id.
pub(super) fn pair(before: &[SeenHook], now: &[SeenHook]) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        before,
        now,
        partners: vec![None; now.len()],
        is_taken: vec![false; before.len()],
    };
    pairing.pair_in_order(|it| &it.entry);
    pairing.pair_in_order(|it| (event_and_matcher(it), &it.entry.command));
    pairing.pair_in_order(|it| &it.id);
    pairing.pair_in_order(|it| (&it.entry.event, &it.entry.command));
    pairing.pair_most_similar(event_and_matcher, 0.0);
    pairing.pair_in_order(event_and_matcher);
    pairing.pair_most_similar(|it| &it.entry.event, MIN_SIMILARITY);
    pairing.partners
}

fn event_and_matcher(hook: &SeenHook) -> (&str, &str) {
    (&hook.entry.event, &hook.entry.matcher)
}

struct Pairing<'a> {
    before: &'a [SeenHook],
    now: &'a [SeenHook],
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    fn pair_in_order<K: Ord>(&mut self, key: impl Fn(&'a SeenHook) -> K) {
        for (old, new) in self.unpaired_by(key) {
            for (old, new) in old.into_iter().zip(new) {
                self.join(old, new);
            }
        }
    }

    fn pair_most_similar<K: Ord>(&mut self, key: impl Fn(&'a SeenHook) -> K, minimum: f64) {
        for (olds, news) in self.unpaired_by(key) {
            if olds.len() * news.len() > MAX_COMPARISONS {
                continue;
            }
            let mut candidates = Vec::new();
            for &old in &olds {
                for &new in &news {
                    let similarity = strsim::sorensen_dice(
                        &self.before[old].entry.command,
                        &self.now[new].entry.command,
                    );
                    candidates.push((similarity, old, new));
                }
            }
            candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
            for (similarity, old, new) in candidates {
                if similarity >= minimum && !self.is_taken[old] && self.partners[new].is_none() {
                    self.join(old, new);
                }
            }
        }
    }

    /// The indexes of the old and the new hooks that have no partner yet, for each value of `key`.
    fn unpaired_by<K: Ord>(
        &self,
        key: impl Fn(&'a SeenHook) -> K,
    ) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut groups = BTreeMap::<K, (Vec<_>, Vec<_>)>::new();
        for (index, hook) in self.before.iter().enumerate() {
            if !self.is_taken[index] {
                groups.entry(key(hook)).or_default().0.push(index);
            }
        }
        for (index, hook) in self.now.iter().enumerate() {
            if self.partners[index].is_none() {
                groups.entry(key(hook)).or_default().1.push(index);
            }
        }
        groups.into_values().collect()
    }

    fn join(&mut self, old: usize, new: usize) {
        self.partners[new] = Some(old);
        self.is_taken[old] = true;
    }
}
