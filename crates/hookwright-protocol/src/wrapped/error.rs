//! What can be wrong with the arguments of `hookwright run`.

use crate::{InvalidRange, UnknownDialect, UnknownHost};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ArgumentError {
    #[error("it names no command")]
    NoCommand,
    #[error("`{0}` follows the command")]
    AfterCommand(String),
    #[error("`{0}` is not an option of `hookwright run`")]
    UnknownFlag(String),
    #[error("{0} takes no value")]
    UnexpectedValue(String),
    #[error("{0} lacks its value")]
    MissingValue(String),
    #[error("--on-failure takes pass or block, not `{0}`")]
    OnFailure(String),
    #[error("only hooks for `claude` can be translated, not those for `{0}`")]
    WrittenFor(String),
    #[error("--supply takes python3 and jq, not `{0}`")]
    Supply(String),
    #[error("--python-package takes a name of letters, digits and `_`, not `{0}`")]
    PackageName(String),
    #[error("--timeout takes seconds above 0, not `{0}`")]
    Timeout(String),
    #[error("its ~XX escapes are damaged")]
    DamagedEscapes,
    #[error(transparent)]
    Host(#[from] UnknownHost),
    #[error(transparent)]
    Dialect(#[from] UnknownDialect),
    #[error(transparent)]
    Range(#[from] InvalidRange),
}
