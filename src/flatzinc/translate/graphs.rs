//! The predicates that `library/arcwise_graphs.mzn` declares.

use arcwise::Condition;
use arcwise::constraints::{acyclic, connected, single_path, spanning_connected};

use super::bindings::Bindings;
use super::validate_lengths;
use crate::instance::{Call, Value};

fn convert_index(number: i64) -> Result<usize, String> {
    usize::try_from(number).map_err(|_| format!("{number} is not a node or a number of nodes"))
}

fn read_edges(from: &Value, to: &Value) -> Result<Vec<(usize, usize)>, String> {
    let (from, to) = (from.to_integers()?, to.to_integers()?);
    validate_lengths(&[from.len(), to.len()])?;
    from.into_iter().zip(to).map(|(u, v)| Ok((convert_index(u)?, convert_index(v)?))).collect()
}

impl Bindings {
    /// Returns whether the call is one of these.
    pub fn post_graph(&mut self, Call { name, arguments }: &Call) -> Result<bool, String> {
        let read_index = |value: &Value| convert_index(value.to_integer()?);
        let constraint = match (*name, &arguments[..]) {
            ("arcwise_connected", [from, to, nodes]) => {
                connected(self.get_conditions(nodes)?, read_edges(from, to)?)
            }
            ("arcwise_spanning_connected", [from, to, selected, node_count]) => {
                spanning_connected(read_index(node_count)?, self.get_edges(from, to, selected)?)
            }
            ("arcwise_acyclic", [from, to, selected]) => acyclic(self.get_edges(from, to, selected)?),
            ("arcwise_single_path", [from, to, selected, start, end]) => {
                single_path(self.get_edges(from, to, selected)?, read_index(start)?, read_index(end)?)
            }
            _ => return Ok(false),
        };
        self.model.add(constraint);
        Ok(true)
    }

    fn get_edges(
        &mut self,
        from: &Value,
        to: &Value,
        selected: &Value,
    ) -> Result<Vec<(usize, usize, Condition)>, String> {
        let (edges, conditions) = (read_edges(from, to)?, self.get_conditions(selected)?);
        validate_lengths(&[edges.len(), conditions.len()])?;
        Ok(edges.into_iter().zip(conditions).map(|((u, v), condition)| (u, v, condition)).collect())
    }
}
