//! Compares each summary with its own propagator, on full assignments of its scope.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::subject::Subject;
use super::{Fault, Random};
use crate::Value;
use crate::engine::Engine;
use crate::store::{Atom, Slot};

const ASSIGNMENTS_PER_ORDER: usize = 16;

pub fn check<T: Value>(subject: &Subject<T>, rounds: usize, random: &mut Random) -> Result<(), Fault> {
    // In this form a propagator runs only on request.
    let network = subject.solver.unmerged_pool().network();
    let engine = &mut Engine::new(network.clone());
    if engine.start().is_err() {
        return Ok(());
    }
    for (number, entry) in network.registry.entries.iter().enumerate() {
        let slots = &entry.context.slots;
        for round in 0..if slots.is_empty() { 0 } else { rounds.div_ceil(8) } {
            let mut order: Vec<_> = (0..slots.len()).collect();
            match round {
                0 => {}
                1 => order.reverse(),
                _ => order.shuffle(random),
            }
            let solution = subject.solutions.choose(random).map_or(&[][..], Vec::as_slice);
            engine.push();
            fix_some(engine, slots, 0.2, solution, random);
            let fixed: Vec<_> =
                slots.iter().filter_map(|&slot| Some((slot, engine.store().fixed(slot)?))).collect();
            let summary = entry.filter.summary(&order, &mut engine.view(&entry.context));
            engine.pop();
            let Some(summary) = summary else { continue };
            for _ in 0..ASSIGNMENTS_PER_ORDER {
                engine.push();
                fixed.iter().for_each(|&(slot, index)| _ = engine.apply(slot, Atom::Equal(index)));
                fix_some(engine, slots, 1.0, if random.random() { solution } else { &[] }, random);
                let indices: Vec<_> = slots.iter().map(|&slot| engine.store().min(slot) as usize).collect();
                let holds = engine.run_alone(number).is_ok();
                engine.pop();
                let mut state = summary.start();
                if holds
                    != order
                        .iter()
                        .enumerate()
                        .all(|(step, &position)| summary.absorb(&mut state, step, indices[position]))
                {
                    let show = |(slot, &index): (&Slot, _)| {
                        subject.solver.catalog().domain(slot.var()).show(index as u64)
                    };
                    return Err(Fault(format!(
                        "in the order {order:?}, the summary {} {:?}, but its propagator does not",
                        if holds { "rejects" } else { "accepts" },
                        slots.iter().zip(&indices).map(show).collect::<Vec<_>>()
                    )));
                }
            }
        }
    }
    Ok(())
}

/// Fixes about this share of the variables, mostly to their values in `solution` where it has one.
fn fix_some(engine: &mut Engine, slots: &[Slot], share: f64, solution: &[usize], random: &mut Random) {
    for &slot in slots {
        let store = engine.store();
        let preferred =
            solution.get(slot.var().index()).copied().filter(|&index| store.contains(slot, index as u64));
        let index = preferred
            .filter(|_| random.random_bool(0.9))
            .or_else(|| Some(store.find_nth(slot, random.random_range(0..store.size(slot))) as usize));
        if let Some(index) = index.filter(|_| random.random_bool(share)) {
            _ = engine.apply(slot, Atom::Equal(index as u64));
        }
    }
}
