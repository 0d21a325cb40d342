//! Every representation against a plain set, under random narrowing and backtracking.

use std::collections::BTreeSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

#[test]
fn domains_agree_with_sets_under_narrowing_and_undo() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let representations = [Representation::Bitset, Representation::DenseRange, Representation::SparseRange];
    for (size, representation) in
        [2, 7, 64, 65, 128, 300].into_iter().flat_map(|size| representations.map(|it| (size, it)))
    {
        let layout = Layout::new([(5, Representation::Bitset), (size, representation)].into_iter());
        let (mut store, slot) = (Store::new(&layout, Undo::Trail, 0), layout.slots[1]);
        let mut sets = vec![BTreeSet::from_iter(0..size)];
        for _ in 0..3000 {
            (0..layout.block_count).for_each(|block| store.commit_block(block));
            store.push();
            let (index, mask) =
                (random.random_range(0..size + 2), random.random::<u64>() | random.random::<u64>());
            let atom = [Atom::Equal, Atom::AtLeast, Atom::AtMost, Atom::NotEqual]
                [random.random_range(0..6).min(3)](index);
            let mut expected = sets[sets.len() - 1].clone();
            let outcome = if random.random_bool(0.3) {
                expected.retain(|value| mask >> (value % 61) & 1 == 1);
                store.retain(slot, |value| mask >> (value % 61) & 1 == 1)
            } else {
                expected.retain(|&value| atom.holds_for(value));
                store.apply(slot, atom)
            };
            assert_eq!(outcome.ok(), expected.first().map(|_| expected != sets[sets.len() - 1]));
            sets.push(expected);
            while sets.len() > 1 && (sets[sets.len() - 1].is_empty() || random.random_bool(0.45)) {
                sets.pop();
                store.pop(|_| {});
            }
            let expected = &sets[sets.len() - 1];
            assert!(store.indices(slot).map(|it| it as u64).eq(expected.iter().copied()));
            let (now, all) = (store.snapshot(slot), Store::new(&layout, Undo::Trail, 0).snapshot(slot));
            assert!(
                now.indices().eq(expected.iter().copied())
                    && all.difference(&now).eq((0..size).filter(|it| !expected.contains(it)))
            );
            assert_eq!((expected.first(), expected.last()), (Some(&store.min(slot)), Some(&store.max(slot))));
            assert_eq!(
                (store.size(slot), store.contains(slot, index)),
                (expected.len() as u64, expected.contains(&index))
            );
        }
    }
}
