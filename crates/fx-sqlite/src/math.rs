//! SQLite's math functions (<https://sqlite.org/lang_mathfunc.html>).
//!
//! Most builds of SQLite have them, so queries, views and generated columns use them. The bundled
//! one leaves them out, and only the environment of the final build could change that.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};

type OfOne = fn(f64) -> f64;
type OfTwo = fn(f64, f64) -> f64;

/// These return an integer as it is, with every digit.
const ROUNDING: &[(&str, OfOne)] =
    &[("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];

#[rustfmt::skip]
const OF_ONE: &[(&str, OfOne)] = &[
    ("sin", f64::sin), ("cos", f64::cos), ("tan", f64::tan), ("asin", f64::asin), ("acos", f64::acos),
    ("atan", f64::atan), ("sinh", f64::sinh), ("cosh", f64::cosh), ("tanh", f64::tanh), ("asinh", f64::asinh),
    ("acosh", f64::acosh), ("atanh", f64::atanh), ("degrees", f64::to_degrees), ("radians", f64::to_radians),
    ("sqrt", f64::sqrt), ("exp", f64::exp), ("ln", |x| above(0.0, x).ln()), ("log2", |x| above(0.0, x).log2()),
    ("log", |x| above(0.0, x).log10()), ("log10", |x| above(0.0, x).log10()),
];

const OF_TWO: &[(&str, OfTwo)] = &[
    ("pow", f64::powf),
    ("power", f64::powf),
    ("atan2", f64::atan2),
    ("mod", |x, y| x % y),
    ("log", |base, x| above(0.0, x).log(above(1.0, base))),
];

/// SQLite turns a result of NaN into null.
pub fn register(connection: &Connection) -> rusqlite::Result<()> {
    let flags = || FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    for &(name, round) in ROUNDING {
        connection.create_scalar_function(name, 1, flags(), move |call| match call.get_raw(0) {
            ValueRef::Integer(whole) => Ok(Value::Integer(whole)),
            _ => Ok(number(call, 0).map_or(Value::Null, |x| Value::Real(round(x)))),
        })?;
    }
    for &(name, function) in OF_ONE {
        connection.create_scalar_function(name, 1, flags(), move |call| Ok(number(call, 0).map(function)))?;
    }
    for &(name, function) in OF_TWO {
        connection.create_scalar_function(name, 2, flags(), move |call| {
            Ok(number(call, 0).zip(number(call, 1)).map(|(x, y)| function(x, y)))
        })?;
    }
    connection.create_scalar_function("pi", 0, flags(), |_| Ok(std::f64::consts::PI))
}

/// An argument that is a number, or text that spells one.
fn number(call: &Context<'_>, index: usize) -> Option<f64> {
    match call.get_raw(index) {
        ValueRef::Integer(whole) => Some(whole as f64),
        ValueRef::Real(real) => Some(real),
        other => other.as_str().ok()?.trim().parse().ok().filter(|real: &f64| real.is_finite()),
    }
}

fn above(bound: f64, x: f64) -> f64 {
    if x > bound { x } else { f64::NAN }
}
