//! The stored list of the hooks that the user has seen.
