//! Finds a hook that gives up for lack of a program, by comparing what it does here with what it would do with it.
//!
//! A fallback is work that the hook does only without the program. So the form of the test does not matter:
//! `command -v`, a variable that stays empty, a loop over names, or a trial call.

use hookwright_protocol::Runtime;

use super::comparison::{Assumption, Miss, Work, WorkKind};
use super::facts::{Fact, FactKind, Handling, Loss};
use super::place::SourceLanguage;
use super::reader::Reader;
use crate::target::ProgramStatus;

/// Each costs one more reading of the hook's shell code.
const MAX_CANDIDATES: usize = 4;

impl Reader<'_> {
    /// For the usual reading, once it has ended. Notes the programs without which the hook gives up.
    pub fn note_giving_up(&mut self) {
        if self.misses.is_empty() {
            return;
        }
        let as_is = self.read_again(Assumption::AsIs, Vec::new());
        if as_is.steps_left == 0 {
            return;
        }
        let mut candidates: Vec<_> = as_is.misses.iter().collect();
        candidates.retain(|miss| !miss.reach.is_guess);
        candidates.sort_by_key(|miss| !self.can_be_supplied(&miss.program));
        let loss_without = |supplied: &[&Miss]| {
            let others = as_is.misses.iter().map(|miss| miss.program.clone());
            let others = others.filter(|name| supplied.iter().all(|miss| miss.program != *name));
            let assumption = Assumption::SuppliedExcept(others.collect());
            let with = self.read_again(assumption, as_is.work.clone());
            compare(&as_is.work, &with.work, supplied[0])
        };
        // One program is usually enough. A hook that tests a whole list first needs them all.
        let alone = candidates.chunks(1).take(MAX_CANDIDATES);
        let together = (candidates.len() > 1).then_some(&candidates[..]);
        let Some((misses, loss)) = alone
            .chain(together)
            .find_map(|misses| Some((misses, loss_without(misses)?)))
        else {
            return;
        };
        let complains = as_is.work.iter().any(|it| it.kind == WorkKind::Complains);
        for miss in misses {
            self.behaviour.facts.push(Fact {
                kind: FactKind::GivesUpWithout {
                    program: miss.program.clone(),
                    loss,
                    complains,
                },
                place: miss.place.clone(),
                language: miss.language,
                reach: miss.reach,
                handling: Handling::Unhandled,
                step: None,
                call_depth: 0,
            });
        }
    }

    /// `known_work` is what another reading has seen. The code that it starts is not read again.
    fn read_again(&self, assumption: Assumption, known_work: Vec<Work>) -> Self {
        let mut reader = Reader::new(self.context, self.hook, self.analysis);
        let is_in_shell = |miss: &Miss| miss.language == SourceLanguage::Shell;
        reader.known_work = self.misses.iter().all(is_in_shell).then_some(known_work);
        reader.assumption = assumption;
        reader.read_to_end();
        reader
    }

    /// A name with a version in it, such as `python3.12`, asks for more than the launcher promises.
    fn can_be_supplied(&self, name: &str) -> bool {
        let target = self.context.target;
        let runtime = Runtime::from_program(name).filter(|_| !name.contains('.'));
        name == "jq"
            || runtime.is_some_and(|runtime| target.has_runtime(runtime))
            || matches!(target.program_status(name, None), ProgramStatus::OffPath(_))
    }
}

/// What the hook loses at `miss`. `None` if it has a fallback, or the program only adds something on the side.
fn compare(without: &[Work], with: &[Work], miss: &Miss) -> Option<Loss> {
    let afterwards = || without.iter().filter(|work| work.is_past_miss);
    let has_fallback = afterwards().any(|work| work.can_decide() && !work.is_among(with));
    let loses_work = with.iter().any(|work| !work.is_among(without));
    if has_fallback || !loses_work {
        return None;
    }
    let goes_on = afterwards().any(Work::can_decide);
    let is_blind = !without.iter().any(Work::can_decide);
    let is_refusal = |work: &&Work| work.kind == WorkKind::Refuses && work.is_past_miss;
    let refuses_instead = afterwards()
        .filter(is_refusal)
        .any(|refusal| !refusal.is_among(with) || (is_blind && refusal.reach == miss.reach));
    if refuses_instead {
        return is_blind.then_some(Loss::RefusesEverything);
    }
    // A refusal is lost too where its condition is still tested, but on a value that has stayed empty.
    let is_lost = |refusal: &Work| {
        let mut same = without.iter().filter(|other| other.is_same(refusal));
        same.all(|other| !goes_on && (is_blind || other.reach != refusal.reach))
    };
    if with.iter().filter(is_refusal).any(is_lost) {
        if !goes_on {
            return Some(Loss::Checks);
        }
        // Once supplied, the program could use up the payload that a later check reads today.
        return miss.is_payload_read.then_some(Loss::SomeChecks);
    }
    let complains = afterwards().any(|work| work.kind == WorkKind::Complains);
    let does_its_job = without.iter().any(|work| match work.kind {
        WorkKind::Refuses => true,
        WorkKind::Inspects | WorkKind::Runs | WorkKind::Answers => work.is_past_miss,
        WorkKind::Writes => work.is_past_miss && !complains,
        WorkKind::Complains => false,
    });
    (!does_its_job && !miss.is_after_work).then_some(Loss::Job)
}
