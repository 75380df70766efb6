//! The faults that only a run of the hook shows. `fire` and `test` find them, so there is nothing to judge here.

use crate::model::Rule;

pub static HANGS: &Rule = {
    super::rule!(
        "hangs",
        Error,
        "The hook, or a child that holds its output, does not end in time"
    );
    &RULE
};

pub static STOP_LOOP: &Rule = {
    super::rule!(
        "stop-loop",
        Error,
        "A Stop hook blocks again and again, so the turn cannot end"
    );
    &RULE
};
