//! Reads the items of a FlatZinc file in one pass.
//!
//! The `flatzinc` crate reads types and literals. Its item parsers are not used: they reject the predicate
//! declarations and nested annotations that MiniZinc writes, and allocate a string for each name.

mod expressions;
mod normalize;

use std::rc::Rc;

use arcwise::limits::MAX_BOUND;
use flatzinc::parameters::types::{ParType, par_type};
use flatzinc::variables::types::{VarType, var_type};
use flatzinc::{BasicParType, BasicType, BasicVarType};

use self::expressions::{Cursor, convert_range, convert_values};
pub use self::normalize::normalize_text;
use crate::instance::{Call, Constraint, Instance, Objective, Output, Set, SourceError, Value, Variable};

/// The elements of an array that is declared with no values, for each of which a variable is created.
const MAX_UNASSIGNED_LENGTH: i128 = 1 << 22;

struct Reader<'a> {
    cursor: Cursor<'a>,
    instance: Instance<'a>,
    /// Where the current item starts.
    offset: usize,
}

#[derive(Default)]
struct Type {
    length: Option<i128>,
    /// `None` for a parameter.
    domain: Option<Set>,
    is_boolean: bool,
}

/// `text` must be [normalized](normalize_text).
pub fn read_instance(text: &str) -> Result<Instance<'_>, SourceError> {
    let mut reader = Reader { cursor: Cursor::new(text), instance: Instance::default(), offset: 0 };
    let mut has_solve_item = false;
    while !(has_solve_item && reader.cursor.rest.is_empty()) {
        reader.offset = text.len() - reader.cursor.rest.len();
        let outcome = match reader.cursor.peek_word() {
            _ if has_solve_item => Err(reader.cursor.describe_mismatch("nothing after the solve item")),
            "constraint" => reader.read_constraint(),
            "var" | "array" | "int" | "bool" | "float" | "set" => reader.read_declaration(),
            "predicate" => reader.skip_predicate(),
            "solve" => reader.read_solve_item().inspect(|()| has_solve_item = true),
            _ if reader.cursor.rest.is_empty() => Err(reader.cursor.describe_mismatch("a solve item")),
            _ => Err(reader.cursor.describe_mismatch("a declaration, a constraint or a solve item")),
        };
        // The cursor is past the offending token, or at the next one, which may be lines further on.
        let end = text[..text.len() - reader.cursor.rest.len()].trim_ascii_end().len();
        let offset = if reader.cursor.rest.is_empty() { end } else { end.max(reader.offset) };
        outcome
            .and_then(|()| reader.cursor.expect(";"))
            .map_err(|message| SourceError { offset, message })?;
    }
    Ok(reader.instance)
}

impl<'a> Reader<'a> {
    fn skip_predicate(&mut self) -> Result<(), String> {
        self.cursor.advance(self.cursor.rest.find(')').unwrap_or(self.cursor.rest.len()));
        self.cursor.expect(")")
    }

    fn read_constraint(&mut self) -> Result<(), String> {
        self.cursor.expect("constraint")?;
        let name = self.cursor.read_identifier()?;
        self.cursor.expect("(")?;
        let (arguments, mut is_domain_consistent) = (self.cursor.read_list(")", 0, false)?, false);
        self.cursor.read_annotations(|it| {
            is_domain_consistent |= matches!(it.name, "domain" | "domain_propagation")
        })?;
        let call = Call { name, arguments };
        self.instance.constraints.push(Constraint { call, is_domain_consistent, offset: self.offset });
        Ok(())
    }

    fn read_solve_item(&mut self) -> Result<(), String> {
        self.cursor.expect("solve")?;
        self.instance.solve_offset = self.offset;
        self.cursor
            .read_annotations(|it| self.instance.search_annotations.push(Value::Annotation(Rc::new(it))))?;
        let is_maximised = self.cursor.accept("maximize");
        if is_maximised || self.cursor.accept("minimize") {
            self.instance.objective =
                Some(Objective { value: self.cursor.read_expression(0, false)?, is_maximised });
        } else if !self.cursor.accept("satisfy") {
            return Err(self.cursor.describe_mismatch("`satisfy`, `minimize` or `maximize`"));
        }
        Ok(())
    }

    fn read_type(&mut self) -> Result<Type, String> {
        let (length, basic) = match self.cursor.try_parser(var_type) {
            Some(VarType::BasicVarType(basic)) => (None, basic),
            Some(VarType::Array { ix, var_type }) => (Some(ix.0), var_type),
            None => {
                let (length, basic) = match self.cursor.try_parser(par_type) {
                    Some(ParType::BasicParType(basic)) => (None, basic),
                    Some(ParType::Array { ix, par_type }) => (Some(ix.0), par_type),
                    None if self
                        .cursor
                        .rest
                        .split(':')
                        .next()
                        .is_some_and(|it| it.contains("set of int")) =>
                    {
                        return Err(UNSUPPORTED_SET.into());
                    }
                    None => return Err(self.cursor.describe_mismatch("a type")),
                };
                return Ok(Type {
                    length,
                    domain: None,
                    is_boolean: basic == BasicParType::BasicType(BasicType::Bool),
                });
            }
        };
        let is_boolean = basic == BasicVarType::BasicType(BasicType::Bool);
        let domain = match basic {
            BasicVarType::BasicType(BasicType::Bool) => Set::from_range(0, 1),
            BasicVarType::BasicType(BasicType::Int) => Set::from_range(-MAX_BOUND, MAX_BOUND),
            BasicVarType::IntInRange(min, max) => convert_range(min, max)?,
            BasicVarType::IntInSet(values) => convert_values(values)?,
            BasicVarType::BasicType(BasicType::Float) | BasicVarType::BoundedFloat(..) => {
                return Err("float variables are not supported".into());
            }
            BasicVarType::SubSetOfIntSet(_) | BasicVarType::SubSetOfIntRange(..) => {
                return Err(UNSUPPORTED_SET.into());
            }
        };
        if domain.count_values() > 0 && (domain.min < -MAX_BOUND || domain.max > MAX_BOUND) {
            return Err(format!("the bounds {}..{} are outside ±2^62", domain.min, domain.max));
        }
        Ok(Type { length, domain: Some(domain), is_boolean })
    }

    fn read_declaration(&mut self) -> Result<(), String> {
        let Type { length, domain, is_boolean } = self.read_type()?;
        self.cursor.expect(":")?;
        let (name, mut is_introduced, mut output) = (self.cursor.read_identifier()?, false, None);
        self.cursor.read_annotations(|annotation| match annotation.name {
            "var_is_introduced" | "is_defined_var" => is_introduced = true,
            "output_var" | "output_array" => output = Some(annotation.arguments),
            _ => {}
        })?;
        let value = match domain {
            Some(domain) if !self.cursor.rest.starts_with('=') => {
                self.create_variables(length, domain, is_introduced)?
            }
            _ => self.read_assignment(length, domain)?,
        };
        if let Some(arguments) = output {
            self.instance.outputs.push(build_output(name, is_boolean, &arguments, &value)?);
        }
        self.cursor.names.insert(name, value).map_or(Ok(()), |_| Err(format!("`{name}` is declared twice")))
    }

    fn create_variables(
        &mut self,
        length: Option<i128>,
        domain: Set,
        is_introduced: bool,
    ) -> Result<Value<'a>, String> {
        let variables = &mut self.instance.variables;
        if length.is_some_and(|length| length.saturating_add(variables.len() as i128) > MAX_UNASSIGNED_LENGTH)
        {
            return Err(format!("an array with no values makes more than {MAX_UNASSIGNED_LENGTH} variables"));
        }
        let mut create = || {
            variables.push(Variable { domain: domain.clone(), is_introduced, offset: self.offset });
            Value::Variable(variables.len() - 1)
        };
        Ok(match length {
            Some(length) => Value::Array((0..length).map(|_| create()).collect()),
            None => create(),
        })
    }

    fn read_assignment(&mut self, length: Option<i128>, domain: Option<Set>) -> Result<Value<'a>, String> {
        self.cursor.expect("=")?;
        let value = self.cursor.read_expression(0, false)?;
        let items = if length.is_some() { value.to_array()? } else { std::slice::from_ref(&value) };
        if let Some(length) = length.filter(|&length| length.max(0) != items.len() as i128) {
            return Err(format!("the array is declared with {length} elements, but has {}", items.len()));
        } else if let Some(nested) = items.iter().find(|item| matches!(item, Value::Array(_))) {
            return Err(nested.describe_mismatch("a single value"));
        }
        for (item, domain) in domain.iter().flat_map(|domain| items.iter().map(move |item| (item, domain))) {
            let variables = &mut self.instance.variables;
            if let Value::Variable(index) = *item {
                variables[index].domain = variables[index].domain.intersect(domain);
            } else if !domain.contains(item.to_integer()?) {
                variables.push(Variable {
                    domain: Set::from_range(1, 0),
                    is_introduced: true,
                    offset: self.offset,
                });
            }
        }
        Ok(value)
    }
}

const UNSUPPORTED_SET: &str = "set variables are not supported in FlatZinc: compile with `minizinc --solver arcwise`, which replaces them";

fn build_output<'a>(
    name: &str,
    is_boolean: bool,
    arguments: &[Value],
    value: &Value<'a>,
) -> Result<Output<Value<'a>>, String> {
    let (dimensions, items) = match arguments.first() {
        Some(ranges) => {
            let ranges = ranges.to_array()?.iter().map(|range| range.to_set().map(|set| (set.min, set.max)));
            (Some(ranges.collect::<Result<_, _>>()?), value.to_array()?.to_vec())
        }
        None => (None, vec![value.clone()]),
    };
    match items.iter().find(|item| !matches!(item, Value::Integer(_) | Value::Variable(_))) {
        Some(item) => Err(item.describe_mismatch("an integer or a Boolean to output")),
        None => Ok(Output { name: name.into(), is_boolean, dimensions, items }),
    }
}
