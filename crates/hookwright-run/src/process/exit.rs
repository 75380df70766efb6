//! How a process ends: by itself, or by a signal that is sent to this one.

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ProcessExit {
    Exited(i32),
    Signalled(i32),
    /// It was killed, with everything that it had started.
    TimedOut,
}

/// What a request to end this process (Ctrl-C, `SIGTERM`) does while a bounded child runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OnSignal {
    /// The child gets the signal and decides.
    Forward,
    /// The children are ended, and then this process.
    EndAll,
}
