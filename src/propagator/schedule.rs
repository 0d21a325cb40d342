//! When a propagator runs.

/// The change to a variable that makes a propagator run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wake {
    /// It lost any value.
    #[default]
    OnChange,
    /// It has one value left.
    OnFixed,
}

/// An event on a variable that a propagator can subscribe to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Trigger {
    #[default]
    Change,
    Fixed,
    /// The lowest index rose. On a bitset, this and the next two mean any change.
    Min,
    Max,
    Bounds,
}

/// When a [`Propagator`](super::Propagator) runs. Start from [`Schedule::on`] or the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub(crate) trigger: Trigger,
    pub(crate) idempotent: bool,
    pub(crate) lists_changes: bool,
    pub(crate) optional: bool,
    pub(crate) low_priority: bool,
    /// For an optional propagator that never pays during search.
    pub(crate) outside_search: bool,
    /// For one that runs user code, whose duration is unknown, so that the limits are polled more often.
    pub(crate) runs_user_code: bool,
    /// For one that is domain consistent, if no open variable is in its scope twice.
    pub(crate) exact: bool,
}

impl Schedule {
    /// Runs after this kind of change to any variable in the scope.
    pub fn on(wake: Wake) -> Self {
        let trigger = if wake == Wake::OnFixed { Trigger::Fixed } else { Trigger::Change };
        Self { trigger, ..Self::default() }
    }

    /// Runs after a change to the least or the greatest value of a variable, and perhaps after other changes.
    pub fn on_bounds() -> Self {
        Self { trigger: Trigger::Bounds, ..Self::default() }
    }

    /// Runs only once the propagators without this mark have nothing left to prune. It suits a costly algorithm.
    pub fn low_priority(self) -> Self {
        Self { low_priority: true, ..self }
    }

    /// Promises that a second run straight after the first would neither prune nor fail, so that its own
    /// pruning need not wake it. The promise is ignored if a variable is in the scope twice.
    pub fn idempotent(self) -> Self {
        Self { idempotent: true, ..self }
    }

    /// Asks that [`View::changed`](super::View::changed) list only the positions that woke it, which makes long scopes cheap.
    pub fn listing_changes(self) -> Self {
        Self { lists_changes: true, ..self }
    }

    pub(crate) fn exact(self) -> Self {
        Self { exact: true, ..self }
    }

    /// Says that other parts of the model already enforce the constraint, and that this one is strong but
    /// costly. The search runs it only where it is struggling.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}
