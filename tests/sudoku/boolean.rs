//! The grid as 64 Booleans.

use std::collections::BTreeSet;

use arcwise::models::sudoku::{BoxShape, Cnf, Grid, Rules};

use crate::{NINE, NINE_SOLVED, rules_for};

fn solutions(puzzle: &Grid, rules: Rules) -> Vec<String> {
    let cnf = Cnf::new(puzzle, rules);
    let (model, booleans) = cnf.model();
    let solutions = model.solver().unwrap().solutions();
    solutions.map(|solution| cnf.grid(&solution.unwrap().values(&booleans)).to_string()).collect()
}

#[test]
fn both_sets_of_rules_give_the_288_grids() {
    let (sudoku, empty) = rules_for(&".".repeat(16));
    let grids = sudoku.given(&empty).unwrap().solutions().map(|it| sudoku.grid(&it.unwrap()).to_string());
    let grids: BTreeSet<_> = grids.collect();
    for rules in [Rules::Ground, Rules::WithDerived] {
        let (model, booleans) = Cnf::new(&empty, rules).model();
        assert_eq!((booleans.len(), model.solver().unwrap().count().unwrap()), (64, 288u32.into()));
        assert_eq!(BTreeSet::from_iter(solutions(&empty, rules)), grids);
    }
}

#[test]
fn each_derived_clause_follows_from_the_ground_rules() {
    let (model, booleans) = Cnf::new(&Grid::empty(BoxShape::FOUR), Rules::Ground).model();
    let (ground, derived) = (model.solver().unwrap(), Vec::from_iter(Cnf::derived_clauses(BoxShape::FOUR)));
    assert_eq!(derived.len(), 12 * 4 * 6);
    for clause in derived {
        let negated: Vec<_> =
            clause.iter().map(|literal| (booleans[literal.variable], !literal.holds)).collect();
        assert!(ground.given_all(negated.clone()).solve().unwrap().is_none());
        assert!(negated.iter().all(|&half| ground.given_all([half]).solve().unwrap().is_some()));
    }
}

#[test]
fn clues_are_clauses() {
    assert_eq!(solutions(&NINE.parse().unwrap(), Rules::WithDerived), [NINE_SOLVED]);
}

#[test]
fn dimacs_has_a_header_and_a_line_for_each_clause() {
    let mut bytes = Vec::new();
    Cnf::new(&".... ..3. .... ....".parse().unwrap(), Rules::Ground).write_dimacs(&mut bytes).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with('c')).collect();
    assert_eq!(lines[..3], ["p cnf 64 161", "1 2 3 4 0", "-1 -2 0"]);
    assert_eq!(lines[161..], ["27 0"]);
}
