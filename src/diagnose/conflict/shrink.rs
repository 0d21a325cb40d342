//! The order in which candidates are tried.
//!
//! A pass halves its candidates again and again, and clears a whole part at once when the rest are refuted
//! without it (Junker's QuickXplain). The engine's levels follow the halving, so a trial adds only a little
//! to the one before. Cheap refutations are sought first: they make the conflicts that people can follow.

use super::CoreCandidates;
use super::rotation::Rotation;
use super::trial::Trials;
use crate::diagnose::bounded::Verdict;
use crate::engine::Assignment;
use crate::search::{QueryContext, Search};
use crate::util::budget::StopReason;

/// When this many candidates in a pass have survived propagation, the conflict is a long one.
const LONG: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Propagation,
    Search,
}

pub struct Shrinker<'a> {
    candidates: &'a mut CoreCandidates,
    unmerged: &'a QueryContext,
    trials: Trials<'a>,
    rotation: Rotation,
    effort: Effort,
    /// The candidates that this pass has failed to clear by propagation.
    survivors: usize,
}

impl<'a> Shrinker<'a> {
    pub fn new(candidates: &'a mut CoreCandidates, unmerged: &'a QueryContext) -> Self {
        let (trials, rotation) =
            (Trials::new(unmerged, candidates.constraints), Rotation::new(unmerged, candidates));
        Self { candidates, unmerged, trials, rotation, effort: Effort::Propagation, survivors: 0 }
    }

    pub fn run(&mut self, merged: &QueryContext) -> Result<(), StopReason> {
        let everyone: Vec<usize> = self.candidates.undecided().collect();
        let (constraints, givens) = everyone.split_at(self.candidates.constraints);
        let Some(mut search) = self.unmerged.lease()? else {
            self.candidates.clear(&everyone);
            return Ok(());
        };
        search.engine.push();
        let needs_search = self.trials.impose(&mut search.engine, self.candidates, &everyone)?;
        search.engine.pop();
        if needs_search && self.trials.prefers_learning() {
            self.trials.keep_core(self.candidates)?;
        } else if needs_search {
            // With every constraint in force, the fast form can try the givens.
            match merged.lease()? {
                Some(mut merged) => self.pass(&mut merged, givens, Effort::Search)?,
                None => self.candidates.clear(givens),
            }
        } else {
            self.look_for_direct_clash(&mut search, constraints, givens)?;
            self.pass(&mut search, givens, Effort::Propagation)?;
            let constraints: Vec<usize> =
                self.candidates.undecided().take_while(|&index| index < constraints.len()).collect();
            self.pass(&mut search, &constraints, Effort::Propagation)?;
        }
        loop {
            let undecided: Vec<usize> = self.candidates.undecided().collect();
            if undecided.is_empty() {
                return Ok(());
            }
            self.pass(&mut search, &undecided, Effort::Search)?;
        }
    }

    /// If the givens break one constraint by itself, no other constraint is worth mentioning.
    fn look_for_direct_clash(
        &mut self,
        search: &mut Search,
        constraints: &[usize],
        givens: &[usize],
    ) -> Result<(), StopReason> {
        let engine = &mut search.engine;
        engine.push();
        if self.trials.impose(engine, self.candidates, givens)? {
            for (index, &constraint) in constraints.iter().enumerate() {
                engine.push();
                let holds = self.trials.impose(engine, self.candidates, &[constraint])?;
                engine.pop();
                if !holds {
                    self.candidates.clear(&constraints[..index]);
                    self.candidates.clear(&constraints[index + 1..]);
                    break;
                }
            }
        } else {
            self.candidates.clear(constraints);
        }
        engine.pop();
        Ok(())
    }

    /// Tries some of the candidates, in ascending order, with all the others in force.
    fn pass(&mut self, search: &mut Search, tried: &[usize], effort: Effort) -> Result<(), StopReason> {
        (self.effort, self.survivors) = (effort, 0);
        let others: Vec<usize> =
            self.candidates.cleared.zeroes().filter(|other| tried.binary_search(other).is_err()).collect();
        self.try_without(search, tried, &others, false, false)
    }

    /// Puts `held` in force, after which every candidate is but those `tried`, and decides what it can of those.
    /// `solvable` says that there was a solution before `held` was added.
    fn try_without(
        &mut self,
        search: &mut Search,
        tried: &[usize],
        held: &[usize],
        solvable: bool,
        backwards: bool,
    ) -> Result<(), StopReason> {
        let needed = tried.iter().filter(|&&candidate| self.candidates.needed[candidate]).count();
        if needed == tried.len() {
            return Ok(());
        }
        let solvable =
            needed > 0 || (solvable && held.iter().all(|&candidate| self.candidates.cleared[candidate]));
        search.engine.push();
        let verdict = if !self.trials.impose(&mut search.engine, self.candidates, held)? {
            Verdict::Refuted
        } else if solvable {
            Verdict::Solved(None)
        } else {
            self.judge(search, tried)?
        };
        match (verdict, tried) {
            (Verdict::Refuted, _) => self.candidates.clear(tried),
            (Verdict::Unknown, [_]) => {}
            (Verdict::Solved(solution), &[candidate]) => {
                self.candidates.needed.insert(candidate);
                if let Some(solution) = solution {
                    if self.is_milestone() && self.candidates.given(candidate).is_some() {
                        self.trials.try_givens_near(self.candidates, &solution)?;
                    }
                    self.rotation.spread(
                        self.candidates,
                        solution,
                        self.trials.parts_of(candidate),
                        candidate,
                    )?;
                }
            }
            (verdict, _) => {
                // Rotation may run only one way along a chain, so neither end is always taken first.
                let solvable = matches!(verdict, Verdict::Solved(_));
                let (early, late) = tried.split_at(tried.len() / 2);
                let (first, second) = if backwards { (early, late) } else { (late, early) };
                self.try_without(search, first, second, solvable, !backwards)?;
                self.try_without(search, second, first, solvable, !backwards)?;
            }
        }
        search.engine.pop();
        Ok(())
    }

    /// Whether it is time for work that takes a pass over the model, and pays only in a long conflict.
    fn is_milestone(&self) -> bool {
        self.survivors >= LONG && self.survivors.is_power_of_two()
    }

    /// What becomes of a trial that has survived propagation.
    fn judge(
        &mut self,
        search: &mut Search,
        tried: &[usize],
    ) -> Result<Verdict<Option<Assignment>>, StopReason> {
        self.survivors += usize::from(tried.len() == 1);
        let verdict = if self.effort == Effort::Search {
            self.trials.search(search, self.candidates, tried)?
        } else {
            // In a long conflict, one solution can show that most of it is needed and spare the other trials.
            if tried.len() == 1 && self.is_milestone() {
                self.trials.search_briefly(search)?
            } else {
                Verdict::Unknown
            }
        };
        Ok(match verdict {
            Verdict::Solved(solution) => Verdict::Solved(Some(solution)),
            Verdict::Refuted if self.effort == Effort::Search => Verdict::Refuted,
            _ => Verdict::Unknown,
        })
    }
}
