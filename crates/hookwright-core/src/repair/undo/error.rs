//! The reasons why a repair cannot be undone.

use hookwright_syntax::document::Document;

use crate::fs::ReadError;
use crate::repair::content::LoadError;

const EDITED_SINCE_REPAIR: &str = "it has been edited or replaced since its repair";

/// Each message follows "cannot undo the repair of FILE:".
#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("{EDITED_SINCE_REPAIR}")]
    EditedSince,
    #[error("{EDITED_SINCE_REPAIR}, so its mode stays {after:o}; it was {before:o}")]
    ModeStays { before: u32, after: u32 },
    /// Names what stays changed, such as "encoding".
    #[error("{EDITED_SINCE_REPAIR}, so the change to its {0} stays")]
    ChangeStays(&'static str),
    #[error("it cannot be read: {0}")]
    Unreadable(ReadError),
    #[error("it is not valid {language} (line {line}: {cause}). Mend that, and try again")]
    SyntaxError {
        language: &'static str,
        line: usize,
        cause: String,
    },
    #[error("it cannot be read as {0}")]
    Unparsable(&'static str),
    #[error("its text cannot be edited without loss")]
    LossyEdit,
    #[error(transparent)]
    JournalCopy(#[from] LoadError),
}

impl UndoError {
    /// The error for a document that could not be parsed.
    pub(in crate::repair) fn unparsable(document: &Document) -> Self {
        let language = document.syntax.language();
        match &document.syntax_error {
            Some(error) => Self::SyntaxError {
                language,
                line: document.location(error.span.clone()).line(),
                cause: error.cause.trim_end_matches('.').into(),
            },
            None => Self::Unparsable(language),
        }
    }
}
