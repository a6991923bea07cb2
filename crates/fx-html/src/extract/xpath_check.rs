//! Checks and prepares a parsed XPath expression. The library finds an unknown function or a wrong
//! type only when some page leads it there.

use xpath_eval::{Axis, Expr, FilterExpr, FunctionCall, NodeTest, PathExpr, PrimaryExpr, QName, Step};

/// Evaluation recurses once a level, and `a | b | c` counts as levels too.
const MOST_LEVELS: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Nodes,
    Number,
    /// A string or a boolean.
    Other,
}

/// Gives the type of the expression's value, or says what is wrong with it.
pub fn prepare(expression: &mut Expr) -> Result<Type, String> {
    Check::default().expression(expression)
}

#[derive(Default)]
struct Check {
    level: usize,
    /// How often a position has been asked for so far.
    positions: usize,
}

impl Check {
    fn expression(&mut self, expression: &mut Expr) -> Result<Type, String> {
        self.level += 1;
        if self.level > MOST_LEVELS {
            return Err(format!("it chains more than {MOST_LEVELS} operators"));
        }
        let found = match expression {
            Expr::Or(left, right)
            | Expr::And(left, right)
            | Expr::Equality(left, _, right)
            | Expr::Relational(left, _, right) => {
                self.expression(left).and(self.expression(right)).and(Ok(Type::Other))
            }
            Expr::Additive(left, _, right) | Expr::Multiplicative(left, _, right) => {
                self.expression(left).and(self.expression(right)).and(Ok(Type::Number))
            }
            Expr::Negate(operand) => self.expression(operand).and(Ok(Type::Number)),
            Expr::Union(left, right) => nodes(self.expression(left)?, "|").and(nodes(self.expression(right)?, "|")),
            Expr::Path(PathExpr::Location(path)) => self.steps(&mut path.steps, false),
            Expr::Path(PathExpr::Filter(filter)) => self.filter(filter),
            Expr::Path(PathExpr::FilterLocation(filter, path)) => {
                nodes(self.filter(filter)?, "/").and(self.steps(&mut path.steps, true))
            }
        };
        self.level -= 1;
        found
    }

    fn filter(&mut self, filter: &mut FilterExpr) -> Result<Type, String> {
        let found = match &mut filter.primary {
            PrimaryExpr::Variable(name) => return Err(format!("there is no variable ${}", name.local)),
            PrimaryExpr::Parenthesized(inner) => self.expression(inner)?,
            PrimaryExpr::Literal(_) => Type::Other,
            PrimaryExpr::Number(_) => Type::Number,
            PrimaryExpr::Function(call) => self.call(call)?,
        };
        self.predicates(&mut filter.predicates)?;
        if filter.predicates.is_empty() { Ok(found) } else { nodes(found, "a predicate") }
    }

    fn call(&mut self, call: &mut FunctionCall) -> Result<Type, String> {
        let name = whole_name(&call.name);
        let (arguments, found) = match name.as_str() {
            "last" | "position" => (0..=0, Type::Number),
            "true" | "false" => (0..=0, Type::Other),
            "number" | "string-length" => (0..=1, Type::Number),
            "string" | "normalize-space" | "name" | "local-name" | "namespace-uri" => (0..=1, Type::Other),
            "id" => (1..=1, Type::Nodes),
            "count" | "sum" | "floor" | "ceiling" | "round" => (1..=1, Type::Number),
            "boolean" | "not" | "lang" => (1..=1, Type::Other),
            "starts-with" | "contains" | "substring-before" | "substring-after" => (2..=2, Type::Other),
            "substring" => (2..=3, Type::Other),
            "translate" => (3..=3, Type::Other),
            "concat" => (2..=usize::MAX, Type::Other),
            _ => return Err(format!("XPath 1.0 has no function {name}()")),
        };
        if !arguments.contains(&call.args.len()) {
            return Err(format!("{name}() has the wrong number of arguments"));
        }
        self.positions += usize::from(matches!(name.as_str(), "last" | "position"));
        for argument in &mut call.args {
            let given = self.expression(argument)?;
            if matches!(name.as_str(), "count" | "sum" | "name" | "local-name" | "namespace-uri") {
                nodes(given, &format!("{name}()"))?;
            }
        }
        Ok(found)
    }

    /// Says whether any of the predicates may depend on a position.
    fn predicates(&mut self, predicates: &mut [Expr]) -> Result<bool, String> {
        let before = self.positions;
        for predicate in predicates {
            self.positions += usize::from(self.expression(predicate)? == Type::Number);
        }
        Ok(self.positions > before)
    }

    /// The library gathers what a step finds from every starting node before it drops the repeats, which
    /// for `//td/following::td` is gigabytes. So each step that can repeat nodes gets a [`tally`].
    fn steps(&mut self, steps: &mut [Step], mut starts_at_many: bool) -> Result<Type, String> {
        let mut is_positional = Vec::new();
        for step in steps.iter_mut() {
            is_positional.push(self.predicates(&mut step.predicates)?);
            match &mut step.node_test {
                // HTML has no prefixes: `o:p` is one name.
                NodeTest::QName(name) => *name = QName { prefix: None, local: whole_name(name) },
                NodeTest::NamespaceWildcard(prefix) => return Err(format!("HTML has no namespace {prefix}")),
                _ => {}
            }
        }
        for index in 0..steps.len() {
            let (axis, next) = (steps[index].axis, index + 1);
            if starts_at_many && !matches!(axis, Axis::Child | Axis::Attribute | Axis::SelfAxis | Axis::Parent) {
                // The library runs `//name` as one step, as long as its first half stays bare.
                let is_one_step = axis == Axis::DescendantOrSelf
                    && steps[index].node_test == NodeTest::Node
                    && steps[index].predicates.is_empty()
                    && steps.get(next).is_some_and(|step| step.axis == Axis::Child && !is_positional[next]);
                steps[if is_one_step { next } else { index }].predicates.push(tally());
            }
            starts_at_many |= axis != Axis::SelfAxis;
        }
        Ok(Type::Nodes)
    }
}

/// `boolean($tally)`: a predicate that is always true, and looks up the only variable for each node kept.
fn tally() -> Expr {
    let name = |name: &str| QName { prefix: None, local: name.to_owned() };
    let value = |primary| Expr::Path(PathExpr::Filter(FilterExpr { primary, predicates: Vec::new() }));
    let args = vec![value(PrimaryExpr::Variable(name("tally")))];
    value(PrimaryExpr::Function(FunctionCall { name: name("boolean"), args }))
}

fn nodes(found: Type, user: &str) -> Result<Type, String> {
    if found == Type::Nodes { Ok(found) } else { Err(format!("{user} needs nodes, and is given a single value")) }
}

fn whole_name(name: &QName) -> String {
    name.prefix.iter().flat_map(|prefix| [prefix, ":"]).chain([name.local.as_str()]).collect()
}
