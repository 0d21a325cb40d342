//! All the checks of one puzzle on one learning search.
//!
//! A clue that is needed becomes a fact. Those that are yet to be checked follow from one *selector* variable: clue
//! `i` holds if the selector is at most `i`. So a check has two assumptions, however many clues there are.

use super::Puzzle;
use crate::learning::PropagationError;
use crate::search::{Cdcl, Extra, Outcome};
use crate::store::{Atom, Literal};
use crate::util::ids::VarId;

pub struct LearningChecker {
    search: Cdcl,
    selector: VarId,
    /// The clues whose verdicts it has been told.
    known_count: usize,
    /// The first clue that the selector holds in the present check.
    first_held: Option<usize>,
    /// False once the facts alone rule out any other solution.
    is_consistent: bool,
}

impl LearningChecker {
    /// `None` if there is no solution at all.
    pub fn new(puzzle: &Puzzle) -> Result<Option<Self>, PropagationError> {
        let Some(search) = Cdcl::new(puzzle.context, None, Extra::SpareVars(1))? else { return Ok(None) };
        let selector = VarId(search.learner.engine.network.problem.var_count() as u32 - 1);
        let mut checker = Self { search, selector, known_count: 0, first_held: None, is_consistent: true };
        let differs = |&var: &VarId| Literal { var, atom: Atom::NotEqual(puzzle.solution[var.index()]) };
        checker.add_clause(puzzle.distinguishing.iter().map(differs));
        for (index, clue) in puzzle.clues.iter().enumerate() {
            checker.add_clause([!checker.hold_from(index), clue.literal]);
        }
        Ok(Some(checker))
    }

    /// The literal under which the clues from `index` on hold.
    fn hold_from(&self, index: usize) -> Literal {
        Literal { var: self.selector, atom: Atom::AtMost(index as u64) }
    }

    fn add_clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        let clause: Vec<_> = literals.into_iter().map(|it| self.search.learner.intern(it)).collect();
        self.is_consistent = self.is_consistent && self.search.add_clause(&clause);
    }

    pub fn effort(&self) -> i64 {
        self.search.effort()
    }

    /// Starts or resumes the check of the next clue, which is `broken`, or else that of all the clues together.
    /// Returns whether there is another solution, unless the effort reaches `max_effort` first.
    pub fn run(
        &mut self,
        puzzle: &Puzzle,
        broken: Option<Literal>,
        max_effort: i64,
    ) -> Result<Option<bool>, PropagationError> {
        let first_held = puzzle.are_needed.len() + usize::from(broken.is_some());
        if self.first_held.replace(first_held) != Some(first_held) {
            self.search.return_to_root();
            for index in self.known_count..puzzle.are_needed.len() {
                if puzzle.are_needed[index] {
                    self.add_clause([puzzle.clues[index].literal]);
                }
            }
            self.known_count = puzzle.are_needed.len();
            self.add_clause([Literal { var: self.selector, atom: Atom::AtLeast(first_held as u64) }]);
            let assumptions = [self.hold_from(first_held)].into_iter().chain(broken.map(|it| !it));
            self.search.assumptions = assumptions.map(|it| self.search.learner.intern(it)).collect();
            self.search.reset_restarts();
        }
        let outcome =
            if self.is_consistent { self.search.run(max_effort, u64::MAX)? } else { Outcome::Exhausted };
        self.search.learner.engine.meter().flush();
        self.is_consistent = outcome != Outcome::Exhausted;
        Ok((outcome != Outcome::Paused).then_some(outcome == Outcome::Solution))
    }
}
