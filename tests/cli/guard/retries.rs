//! How often `guard stop` asks for a retry.

use super::*;

fn again() -> Value {
    json!({"last_assistant_message": leaked_call(), "stop_hook_active": true})
}

#[test]
fn it_asks_once_and_again_after_a_tool_has_run_or_a_new_prompt() {
    let session = Session::new(&[user("hi"), tool_result(), leak("1")]);
    assert!(session.blocks(&says(&leaked_call())));
    session.add(&[feedback(), tool_result(), leak("2")]);
    assert!(session.blocks(&again()));
    session.add(&[feedback(), leak("3")]);
    assert!(!session.blocks(&again()));
    session.add(&[user("next"), leak("4")]);
    assert!(session.blocks(&says(&leaked_call())));
    assert_eq!(
        session.logged("action"),
        ["block", "block", "give-up", "block"]
    );
}

#[test]
fn a_transcript_that_lags_or_stalls_is_no_progress() {
    let session = Session::new(&[user("hi")]);
    assert!(session.blocks(&says(&leaked_call())));
    session.add(&[tool_result(), leak("1"), feedback()]);
    assert!(!session.blocks(&again()), "that tool ran before the block");

    let stalled = Session::new(&[user("hi"), feedback(), tool_result()]);
    assert_eq!(
        [stalled.blocks(&again()), stalled.blocks(&again())],
        [true, false]
    );
}

#[test]
fn retries_allows_three_even_with_no_transcript() {
    let session = Session::new(&[]);
    let blocks = |is_active| {
        let keys = json!({"last_assistant_message": leaked_call(), "stop_hook_active": is_active, "transcript_path": null});
        is_block(&session.stop(&["--retries", "3"], &keys))
    };
    assert_eq!(
        [false, true, true, true, true].map(blocks),
        [true, true, true, false, false]
    );
}

#[test]
fn idle_calls_between_leaks_do_not_go_on_for_ever() {
    let session = Session::new(&[]);
    let rescue = |_: &usize| {
        session.add(&[feedback(), tool_result(), leak("1")]);
        session.blocks(&again())
    };
    assert_eq!((0..100).take_while(rescue).count(), 25);
    assert!(
        (0..30).all(|_| session.blocks(&says(&leaked_call()))),
        "each prompt counts anew"
    );
}

#[test]
fn another_hooks_block_of_a_sound_turn_is_not_a_retry() {
    assert!(
        Session::new(&[user("hi"), text("1", "Done."), feedback(), leak("2")]).blocks(&again())
    );
    assert!(!Session::new(&[user("hi"), leak("1"), feedback(), leak("2")]).blocks(&again()));
}

#[test]
fn with_nowhere_to_count_it_asks_only_the_first_time() {
    let mut session = Session::new(&[user("hi"), feedback(), tool_result()]);
    let file = session.sandbox.root.write("file", "");
    session.sandbox.set_env("HOOKWRIGHT_HOME", file);
    assert_eq!(
        [
            session.blocks(&says(&leaked_call())),
            session.blocks(&again())
        ],
        [true, false]
    );
}
