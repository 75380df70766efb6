//! A new hook is announced when a session of a real host starts.
