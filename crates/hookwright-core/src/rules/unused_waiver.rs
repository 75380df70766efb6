//! A waiver that covers nothing. `check` reports it once every other rule has spoken.

super::rule!(
    "unused-waiver",
    Warning,
    "A waiver in hookwright.toml is no longer needed"
);
