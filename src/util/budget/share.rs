//! Sharing effort between a primary task and a secondary one: a token bucket on the primary task's effort.
//!
//! The secondary task is due whenever its credit is not negative. It pays for its runs, and may earn rewards.

#[derive(Clone, Copy, Default)]
pub struct EffortShare {
    /// The effort of the primary task at which the credit is zero.
    due: i64,
}

impl EffortShare {
    pub const NEVER: Self = Self { due: i64::MAX };

    pub fn due_at(due: i64) -> Self {
        Self { due }
    }

    #[inline(always)]
    pub fn is_due(self, now: i64) -> bool {
        now >= self.due
    }

    pub fn credit(self, now: i64) -> i64 {
        now.saturating_sub(self.due)
    }

    pub fn charge(&mut self, cost: i64) {
        self.due = self.due.saturating_add(cost);
    }

    /// Adds `amount` to the credit, which then lies between 0 and `max_credit`.
    pub fn reward(&mut self, now: i64, amount: i64, max_credit: i64) {
        self.due = (self.due - amount).clamp(now - max_credit, now);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_charge_postpones_and_a_reward_is_capped() {
        let mut share = super::EffortShare::due_at(10);
        share.charge(50);
        assert_eq!([59, 60].map(|now| share.is_due(now)), [false, true]);
        share.reward(40, 1000, 25);
        assert_eq!(share.credit(40), 25);
    }
}
