//! Measures what `patch --rule slow-start` would save on each start of a hook.
