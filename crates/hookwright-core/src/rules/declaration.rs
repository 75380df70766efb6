//! The macro with which a rule declares itself.

/// Declares `RULE`, the rule of the file in which it stands. Its page is `docs/rules/ID.md`.
///
/// Any other field of [`Rule`](crate::model::Rule) may follow the summary, to depart from the default policy.
macro_rules! rule {
    (
        id: $id:literal,
        severity: $severity:ident,
        summary: $summary:literal,
        $($field:ident: $value:expr,)*
    ) => {
        pub static RULE: $crate::model::Rule = $crate::model::Rule {
            $($field: $value,)*
            ..$crate::model::Rule::new(
                $id,
                $crate::model::Severity::$severity,
                $summary,
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules/", $id, ".md")),
            )
        };
    };
}
pub(super) use rule;
