//! Every command that a message advises is run in the state that gave the advice, and does what was promised.
//!
//! A message that names `hookwright VERB` fails this test until some scenario follows it with [`Stage::follow`].
// The scenarios' hooks and stand-ins are shell scripts, and their terminal is util-linux's `script`.
#![cfg(target_os = "linux")]

mod authors;
mod changes;
mod healing;
mod porting;
mod records;
mod repairs;
mod sources;
mod speed;
mod stage;
mod tracing;

use self::sources::advice_in_sources;
use self::stage::Stage;

type Scenario = fn(&mut Stage);

#[test]
fn every_advised_command_does_what_was_promised() {
    let scenarios = [
        repairs::SCENARIOS,
        healing::SCENARIOS,
        records::SCENARIOS,
        authors::SCENARIOS,
        porting::SCENARIOS,
        tracing::SCENARIOS,
        speed::SCENARIOS,
        changes::SCENARIOS,
    ];
    // Every scenario runs, also after one has failed.
    let play = |scenario: Scenario| {
        std::panic::catch_unwind(|| {
            let mut stage = Stage::new();
            scenario(&mut stage);
            stage.followed
        })
    };
    let results: Vec<_> = scenarios.concat().into_iter().map(play).collect();
    let failed = results.iter().filter(|result| result.is_err()).count();
    let mut followed: Vec<_> = results.into_iter().flatten().flatten().collect();

    // Each place in the sources needs a run of its own, also where two have the same words.
    let mut unfollowed = Vec::new();
    for advice in advice_in_sources() {
        match followed.iter().position(|words| advice.is_within(words)) {
            Some(index) => drop(followed.swap_remove(index)),
            None => unfollowed.push(advice.to_string()),
        }
    }
    assert!(
        failed == 0 && unfollowed.is_empty(),
        "{failed} scenarios failed, and none in tests/cli/advice follows this advice:\n{}",
        unfollowed.join("\n")
    );
}
