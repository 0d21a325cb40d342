//! Giving one variable each of its values, in every state of a layer.

use super::field::BitField;
use super::moves::{Change, PADDING};
use super::{Edges, Frontier, Layer};
use crate::count::keys::max_distinct;
use crate::count::residual::Link;
use crate::count::scheduler::{CHUNK, CountResult, CountScheduler, EDGE_WORK, Interrupt, STEP_WORK};

#[derive(Clone, Copy)]
struct Expansion<'a> {
    /// Those of the old layer.
    keys: &'a [u64],
    /// The variable's value indices, by rank.
    indices: &'a [u64],
    with_values: bool,
}

impl<'a> Frontier<'a> {
    /// Turns `layer` into the one after the variable at `position` of the plan, and leaves the edges between
    /// them in `self.edges`.
    pub fn step(
        &mut self,
        layer: &mut Layer,
        position: usize,
        with_values: bool,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let var = self.plan.order[position] as usize;
        scheduler.spend(STEP_WORK + layer.used.len())?;
        scheduler.enter(layer.len())?;
        self.weigh(layer, scheduler);
        self.find_inline_fields(layer, var, scheduler)?;
        let words = layer.used.len();
        self.open_fields(layer, var, scheduler)?;
        self.classes.number_masked(&layer.keys, &self.touched, &mut self.class_of, scheduler)?;
        layer.used.iter_mut().zip(&self.touched).for_each(|(used, touched)| *used &= !touched);
        self.find_moves(&mut layer.used, var, scheduler)?;
        while layer.used.len() > 1 && layer.used.pop_if(|used| *used == 0).is_some() {}
        self.moves.finish(self.classes.len(), layer.used.len(), scheduler)?;

        let mut edges = 0;
        for classes in self.class_of.chunks(CHUNK) {
            scheduler.spend(classes.len())?;
            edges += classes.iter().map(|&class| self.moves.of(class).len()).sum::<usize>();
        }
        if edges >= u32::MAX as usize / 2 {
            return Err(Interrupt::Full);
        }
        self.weigh(layer, scheduler);
        self.next.reset(layer.used.len(), max_distinct(edges, &layer.used), scheduler)?;
        let Edges { sources, targets, values } = &mut self.edges;
        for (list, len) in [(sources, edges), (targets, edges), (values, edges * usize::from(with_values))] {
            scheduler.refill(list, len)?;
        }
        let expansion = Expansion { keys: &layer.keys, indices: self.residual.values.get(var), with_values };
        match layer.used.len() {
            1 if words == 1 => self.expand(expansion, 1, 1, scheduler)?,
            2 if words == 2 => self.expand(expansion, 2, 2, scheduler)?,
            new_words => self.expand(expansion, words, new_words, scheduler)?,
        }
        self.finish_inline_fields(layer, scheduler);
        std::mem::swap(&mut layer.keys, &mut self.next.keys);
        scheduler.finish_step(self.plan.share(position));
        Ok(())
    }

    /// The links to each neighbour that comes later.
    fn links_ahead(&self, var: usize) -> impl Iterator<Item = &'a [Link]> + use<'a> {
        let positions = &self.plan.positions;
        let to_each = self.residual.links.get(var).chunk_by(|a, b| a.other == b.other);
        to_each.filter(move |links| positions[links[0].other as usize] > positions[var])
    }

    /// Opens the fields that the variable is the first to touch, and marks the bits of all that it touches.
    fn open_fields(
        &mut self,
        layer: &mut Layer,
        var: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let (residual, plan) = (self.residual, self.plan);
        self.touched.clear();
        self.touched.resize(layer.used.len(), 0);
        let own = self.fields[var].is_some().then_some(var);
        let neighbours = self.links_ahead(var).map(|links| links[0].other as usize);
        let scopes = residual.scopes_of.get(var).iter().map(|&scope| residual.len() + scope as usize);
        for number in own.into_iter().chain(neighbours).chain(scopes) {
            if let Some(field) = &self.fields[number] {
                self.touched[field.place.word] |= if field.is_inline { 0 } else { field.place.mask };
                continue;
            }
            scheduler.spend(50)?;
            let mut field = self.spare.pop().unwrap_or_default();
            if let Some(scope) = number.checked_sub(residual.len()) {
                let reader =
                    residual.scopes[scope].reader(residual, |var| plan.positions[var as usize], scheduler)?;
                field.contents.clone_from(&field.reader.insert(reader).start);
            } else {
                residual.write_domain(number, &mut field.contents);
            }
            (field.place, field.words, field.len) = (BitField::default(), field.contents.len(), 1);
            field.is_inline = false;
            scheduler.hold(field.bytes())?;
            self.fields[number] = Some(field);
            layer.fields.push(number as u32);
        }
        Ok(())
    }

    pub(super) fn close_field(&mut self, number: usize, scheduler: &mut CountScheduler) {
        let Some(mut field) = self.fields[number].take() else { return };
        scheduler.held -= field.bytes();
        // Spare fields are not charged to the budget, so they must be small.
        if field.contents.capacity() <= 1 << 10 {
            field.reader = None;
            self.spare.push(field);
        }
    }

    fn find_moves(
        &mut self,
        used: &mut Vec<u64>,
        var: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let (residual, indices) = (self.residual, self.residual.values.get(var));
        let values = indices.len();
        self.moves.propose(
            &self.classes,
            self.fields[var].as_deref(),
            residual.values.get(var),
            scheduler,
        )?;
        self.close_field(var, scheduler);
        for links in self.links_ahead(var) {
            let field = self.fields[links[0].other as usize].as_mut().expect("opened for this step");
            let narrow = |domain: &mut [u64], value: usize| {
                for link in links {
                    domain
                        .iter_mut()
                        .zip(residual.supports(link).row(indices[value] as usize))
                        .for_each(|(word, row)| *word &= row);
                }
                domain.iter().any(|&word| word != 0)
            };
            let change = Change { values, work: 10 + 2 * field.words, change: narrow };
            self.moves.apply(&self.classes, field, Some(used), change, scheduler)?;
        }
        for number in residual.scopes_of.get(var).iter().map(|&scope| residual.len() + scope as usize) {
            let field = self.fields[number].as_mut().expect("opened for this step");
            if field.is_inline {
                continue;
            }
            let mut reader = field.reader.take().expect("the field of a scope has a reader");
            let read = |state: &mut [u64], value: usize| reader.read(state, indices[value] as usize);
            let change = Change { values, work: reader.work, change: read };
            self.moves.apply(
                &self.classes,
                field,
                (!reader.is_at_last()).then_some(used),
                change,
                scheduler,
            )?;
            if !reader.merges {
                residual.budget.check()?;
            }
            if reader.is_at_last() {
                self.close_field(number, scheduler);
            } else {
                reader.move_on();
                field.reader = Some(reader);
            }
        }
        Ok(())
    }

    /// Makes every move from every state. Inlined, so that each length of key gets a loop of its own.
    #[inline(always)]
    fn expand(
        &mut self,
        Expansion { keys, indices, with_values }: Expansion,
        words: usize,
        new_words: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let Self { edges, touched, class_of, moves, next, batch, fields, inline, .. } = self;
        let needs_ranks = with_values || !inline.is_empty();
        // A few moves too many, which the next state writes over, cost less than a loop of varying length.
        let padded = if moves.most_of_a_class <= PADDING { moves.most_of_a_class } else { 0 };
        let states = (CHUNK / (new_words * moves.most_of_a_class).max(1)).clamp(1, class_of.len().max(1));
        let room = states * moves.most_of_a_class;
        scheduler.lengthen(&mut batch.keys, room * new_words, 0)?;
        scheduler.lengthen(&mut batch.sources, room, 0)?;
        scheduler.lengthen(&mut batch.ranks, if needs_ranks { room } else { 0 }, 0)?;
        let touched = &touched[..words];
        for (chunk, (keys, classes)) in keys.chunks(states * words).zip(class_of.chunks(states)).enumerate() {
            let (new_keys, sources, ranks) =
                (&mut batch.keys[..], &mut batch.sources[..], &mut batch.ranks[..]);
            let mut len = 0;
            for ((old, &class), source) in
                keys.chunks_exact(words).zip(classes).zip((chunk * states) as u32..)
            {
                let own = moves.of(class);
                for at in 0..own.len().max(padded) {
                    let new = &mut new_keys[(len + at) * new_words..][..new_words];
                    new.copy_from_slice(&moves.keys[(own.start + at) * new_words..][..new_words]);
                    new.iter_mut()
                        .zip(old.iter().zip(touched))
                        .for_each(|(new, (old, touched))| *new |= old & !touched);
                    sources[len + at] = source;
                    if needs_ranks {
                        ranks[len + at] = moves.values[own.start + at];
                    }
                }
                len += own.len();
            }
            scheduler.spend(classes.len())?;
            for field in inline.iter().filter_map(|&number| fields[number].as_deref()) {
                let reader = field.reader.as_ref().expect("the field of a scope has a reader");
                scheduler.spend(len * reader.work / 2)?;
                len = batch.read((len, new_words), reader, field.list_words(), indices);
            }
            // One state alone can have millions of moves.
            for range in (0..len).step_by(CHUNK).map(|start| start..len.min(start + CHUNK)) {
                scheduler.spend(range.len() * (EDGE_WORK + new_words - 1))?;
                edges.sources.extend_from_slice(&batch.sources[range.clone()]);
                edges.values.extend_from_slice(if with_values { &batch.ranks[range.clone()] } else { &[] });
                let keys = &batch.keys[range.start * new_words..range.end * new_words];
                next.insert_all(keys, &mut edges.targets, scheduler)?;
            }
        }
        Ok(())
    }
}
