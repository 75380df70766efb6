//! Messages that are leaks, and messages that only look like one. `«` and `»` stand for angle brackets.

use proptest::prelude::*;

use super::*;

const CALL: &str =
    "«invoke name=\"Bash\"»\n«parameter name=\"command\"»ls -l«/parameter»\n«/invoke»";
const ONE_LINE: &str = "«invoke name=\"Bash\"»«parameter name=\"command\"»ls«/parameter»«/invoke»";
const OPEN_VALUE: &str = "«invoke name=\"Bash\"»\n«parameter name=\"command\"»";

fn expand(text: &str) -> String {
    let text = text
        .replace("CALL", CALL)
        .replace("ONE_LINE", ONE_LINE)
        .replace("OPEN_VALUE", OPEN_VALUE);
    text.replace('«', "<").replace('»', ">")
}

fn find_leak(text: &str) -> Option<Leak> {
    find(&expand(text), &StrayTokens::default())
}

#[test]
fn a_call_that_ends_the_message_is_a_leak() {
    for text in [
        "CALL",
        "\u{feff}CALL\u{200b}\n",
        "Let me look:\n\nCALL",
        "Let me look:CALL",
        "Next step. card CALL",
        "Looking. ONE_LINE",
        "Plan:\n- build\n- test\nCALL",
        "«thinking»\nhm\n«/thinking»\nCALL",
        "«function_calls»\n    «invoke name='A'»\n    «/invoke»\n«/function_calls»",
        "«x:tool_call»\n«x:invoke name=\"Grep\"»\n«x:parameter name=\"-n\" string=\"false\"»1«/x:parameter»\n«/x:invoke»",
        "CALL\n\ncourt\nCALL\ncourt",
        "A lone ` mark.\nOPEN_VALUEecho `date`«/parameter»\n«/invoke»",
        "OPEN_VALUEgrep '«/invoke»' a; grep '«/parameter»' b«/parameter»\n«/invoke»",
        "OPEN_VALUEgrep '«parameter name=\"a\"»' a«/parameter»\n«/invoke»",
        "OPEN_VALUEcat <<E\n\n```\nCALL\n```\nMore.\nE«/parameter»\n«/invoke»",
        "OPEN_VALUEa\n\n```\nb«/parameter»\n«/invoke»\n\nThat did not run.\n\nCALL",
        "It breaks off:\n```\nOPEN_VALUEls\n```\nAgain.\n\nCALL",
        "The `«invoke name=\"Bash\"»` tag leaked.\n\nCALL",
    ] {
        assert!(find_leak(text).is_some(), "missed: {text}");
    }
}

#[test]
fn an_announced_call_is_a_leak_wherever_it_is_cut() {
    for lead in ["Checking.\n\ncount\n", "Checking.\n<function_calls>\n"] {
        let call = expand(CALL);
        for end in "<invoke".len()..=call.len() {
            let text = format!("{lead}{}", &call[..end]);
            assert!(
                find(&text, &StrayTokens::default()).is_some(),
                "missed: {text}"
            );
        }
    }
}

#[test]
fn examples_and_prose_are_not_leaks() {
    for text in [
        "",
        "CALL\n\nThat is what it printed.",
        "CALL\n\nCall me if it fails.",
        "```\nCALL",
        "Example:\n    ONE_LINE",
        "Example: ONE_LINE",
        "It prints markup, e.g. ONE_LINE",
        "The model wrote ONE_LINE",
        "The model wrote `ONE_LINE",
        "It wrote `\nOPEN_VALUE` and no more",
        "> ONE_LINE",
        "1. Done. ONE_LINE",
        "CALL\n\nand in the log:\n\n> ONE_LINE",
        "«details»\n```\nOPEN_VALUEls\n```\n«/details»",
        "«pre»\nCALL",
        "The tag is\n\n«invoke name=\"Bash\"»",
        "The wrapper is\n\n«function_calls»\n«/function_calls»",
        "OPEN_VALUE...«/parameter»\n«/invoke»",
        "«invoke name=\"$TOOL\"»\n«/invoke»",
        "«invoke-all name=\"a\"»\n«/invoke»",
        "«invoke name=\"a\" port=\"b\"»\n«/invoke»",
        "count\nOPEN_VALUEls\n\nand there it stops. I added a test.",
        "count\nOPEN_VALUEls\n\n**There it stops.**",
        "OPEN_VALUEls\n\nChanges:\n- a test",
        "count\nOPEN_VALUEls«/parameter»\n\nand no closing tag",
        "count\n«invoke name= is how it begins",
    ] {
        assert_eq!(find_leak(text), None, "wrong alarm: {text}");
    }
}

#[test]
fn only_a_listed_word_on_its_own_is_the_token() {
    let token = |text: &str, list: &str| {
        find(&expand(text), &StrayTokens::from_list(list))
            .unwrap()
            .token
    };
    assert_eq!(
        token("Hm.\r\n  Court \r\nCALL", " , ").as_deref(),
        Some("court")
    );
    assert_eq!(token("Hm. count CALL", "").as_deref(), Some("count"));
    assert_eq!(token("Let me count\nCALL", ""), None);
    assert_eq!(token("count\nCALL", "호출, a.b"), None);
    assert_eq!(token("호출\nCALL", "호출, a.b").as_deref(), Some("호출"));
}

/// Each of these would take hours if any step were quadratic.
#[test]
fn megabytes_of_near_misses_are_judged() {
    for piece in [
        "«invoke name=\"a\"» ",
        "x. «invoke ",
        "\nOPEN_VALUE«/parameter» x",
        "\nOPEN_VALUE`«/parameter»«/invoke» x",
    ] {
        let text = expand(piece).repeat(20_000) + "\nThe end.";
        assert_eq!(find(&text, &StrayTokens::default()), None, "{piece}");
    }
}

proptest! {
    #[test]
    fn nothing_in_a_fence_is_a_leak_and_nothing_panics(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                "CALL", "ONE_LINE", "OPEN_VALUE", "«/parameter»", "«/invoke»", "«invoke", "«function_calls»", "count",
                "\n", "\r", "\n\n", "```", "`", "> ", "- ", "    ", "é", "。", "«", "\u{200b}",
            ]),
            0..14,
        )
    ) {
        let text = pieces.concat();
        find_leak(&text);
        prop_assert_eq!(find_leak(&format!("~~~\n{text}")), None);
    }
}
