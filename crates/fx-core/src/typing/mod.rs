//! Turning text into values.
//!
//! A column is typed only when every value fits, so the work has three steps. Each block of cells
//! yields [`evidence`] that can be merged. [`settle`] turns all of a file's evidence into one
//! [`reading`] a column. [`convert`] applies a reading to a block, and [`shape`] picks the Arrow
//! type that holds the values which came out. A block is converted under a guess while its evidence
//! is gathered, and again only if the guess proves wrong.

pub(crate) mod convert;
pub(crate) mod evidence;
pub(crate) mod moment;
pub(crate) mod number;
pub(crate) mod reading;
pub(crate) mod set_type;
pub(crate) mod settle;
pub(crate) mod shape;
pub(crate) mod short_number;
mod uniform;
pub(crate) mod words;
mod zone;

use self::moment::Orders;
use self::number::Formats;
use self::set_type::SetColumn;
use self::zone::Zone;
use crate::Result;
use crate::settings::{DateFormat, NumberFormat, ValueSettings, ValueTypes};

/// The settings about values, ready to use.
pub(crate) struct Typing {
    pub is_typed: bool,
    pub trims: bool,
    /// The number formats that the settings allow.
    pub formats: Formats,
    /// The date orders that the settings allow.
    pub orders: Orders,
    pub zone: Zone,
    pub null_values: Vec<String>,
    pub set_columns: Vec<SetColumn>,
    /// Whether a set type or a filter needs to know how numbers are written in text that is not otherwise typed.
    pub observes_all_text: bool,
}

impl Typing {
    pub fn new(settings: ValueSettings, has_filters: bool) -> Result<Self> {
        let trim = |text: String| if settings.trim_whitespace { text.trim().to_owned() } else { text };
        Ok(Self {
            is_typed: settings.value_types == ValueTypes::Auto,
            trims: settings.trim_whitespace,
            formats: match settings.number_format {
                NumberFormat::Auto => Formats::ALL,
                NumberFormat::DecimalPoint => Formats::WITH_POINT,
                NumberFormat::DecimalComma => Formats::COMMA,
                NumberFormat::SpaceGrouped => Formats::SPACED_COMMA,
            },
            orders: match settings.date_format {
                DateFormat::Auto => Orders { day_first: true, month_first: true },
                DateFormat::DayFirst | DateFormat::DayFirstDotted => Orders { day_first: true, month_first: false },
                DateFormat::MonthFirst => Orders { day_first: false, month_first: true },
                DateFormat::YearFirst => Orders { day_first: false, month_first: false },
            },
            zone: Zone::named(&settings.source_time_zone)?,
            observes_all_text: has_filters || !settings.column_types.is_empty(),
            set_columns: settings.column_types.into_iter().map(SetColumn::new).collect::<Result<_>>()?,
            null_values: settings.null_values.into_iter().map(trim).collect(),
        })
    }
}
