//! From evidence to a reading for each column of a file. Everything here is a pure function.

use super::Typing;
use super::evidence::{Evidence, Sighting};
use super::moment::{self, Order};
use super::number::{self, Formats};
use super::reading::Reading;
use crate::plugin::TextTyping;
use crate::report::DecimalMark;
use crate::settings::SetType;

/// What a file as a whole says about the values that a column leaves open.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Habits {
    /// The mark and the order that its columns prove, if they agree.
    pub mark: Option<DecimalMark>,
    pub order: Option<Order>,
    /// Whether its columns prove both marks, and both orders.
    pub has_both_marks: bool,
    pub has_both_orders: bool,
    /// The mark that its layout suggests: a comma for a file of semicolons.
    pub suggested_mark: Option<DecimalMark>,
    /// What the other files of the read prove, as the last resort.
    pub borrowed_mark: Option<DecimalMark>,
    pub borrowed_order: Option<Order>,
    pub text_typing: TextTyping,
}

/// One column's evidence with the entry of `columnTypes` that names it.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub evidence: &'a Evidence,
    pub set_entry: Option<usize>,
}

/// A reading, and what a person should check about it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    pub reading: Reading,
    /// The decimal mark of the column's text, also where it stays text, for filters.
    pub mark: Option<DecimalMark>,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// Values like `1.250` were read with a decimal comma on the layout's word alone.
    AssumedComma,
    /// They were read with a decimal point in a file whose other columns disagree.
    AssumedPoint,
    /// Values like `1,250` could be read two ways.
    OpenNumbers,
    /// Values like `03/04/2025` could be read two ways.
    OpenDates,
    Amounts,
    ShortYears,
    /// At least half the values fit this reading, and the others keep the column text.
    Blocked(Reading),
}

impl Habits {
    pub fn of<'a>(
        columns: impl Iterator<Item = Case<'a>> + Clone,
        suggested_mark: Option<DecimalMark>,
        text_typing: TextTyping,
        typing: &Typing,
    ) -> Self {
        let is_set_to = |case: &Case<'_>, kinds: &[SetType]| {
            let set = case.set_entry.map(|entry| &typing.set_columns[entry]);
            set.map(|set| kinds.contains(&set.kind) && !set.has_pattern())
        };
        // A stray word keeps a column as text, and leaves its other values as good a proof as before.
        let marks = columns.clone().filter_map(|case| {
            let numbers = &case.evidence.numbers;
            let most_fit = (numbers.plain + numbers.amounts) * 3 > case.evidence.open_texts() * 2;
            match is_set_to(&case, &[SetType::Number]) {
                Some(is_number) => numbers.likelier_mark().filter(|_| is_number),
                None => {
                    numbers.fits.only_mark().filter(|_| most_fit && numbers.codes == 0 && !is_addresses(case.evidence))
                }
            }
        });
        let orders = columns.filter_map(|case| {
            let dates = &case.evidence.dates;
            let most_fit = dates.count * 3 > case.evidence.open_texts() * 2 && case.evidence.numbers.codes == 0;
            let is_of_one_mind = most_fit && dates.only_day_first.min(dates.only_month_first) == 0;
            dates
                .likelier_order()
                .filter(|_| is_set_to(&case, &[SetType::Date, SetType::DateTime]).unwrap_or(is_of_one_mind))
        });
        let (mark, order) = (agreed(marks.clone()), agreed(orders.clone()));
        let (has_both_marks, has_both_orders) =
            (mark.is_none() && marks.count() > 0, order.is_none() && orders.count() > 0);
        Self { mark, order, has_both_marks, has_both_orders, suggested_mark, text_typing, ..Self::default() }
    }

    /// The reading of one column.
    pub fn settle(&self, case: Case<'_>, typing: &Typing) -> Verdict {
        let evidence = case.evidence;
        let (mark, number_doubt) = self.mark_of(evidence, typing);
        let order = self.order_of(evidence, typing);
        let (reading, doubt) = match case.set_entry.map(|entry| (entry, typing.set_columns[entry].kind)) {
            Some((_, SetType::Text)) => (Reading::Shown, None),
            Some((entry, SetType::Boolean)) => (Reading::Set { entry, mark: None, order: None }, None),
            Some((entry, SetType::Number)) => (Reading::Set { entry, mark, order: None }, number_doubt),
            Some((entry, _)) if typing.set_columns[entry].has_pattern() => {
                (Reading::Set { entry, mark, order: None }, None)
            }
            Some((entry, _)) => {
                let is_open = order.is_none() && evidence.dates.traits & moment::traits::ORDER_MATTERS != 0;
                (Reading::Set { entry, mark: None, order }, is_open.then_some(Doubt::OpenDates))
            }
            None if !typing.is_typed => (Reading::Shown, None),
            None => self.infer(evidence, (mark, number_doubt), order, typing),
        };
        Verdict { reading, mark, doubt }
    }

    /// The reading that the whole column will most likely get, judging by some of it.
    pub fn guess(&self, case: Case<'_>, typing: &Typing) -> Reading {
        match self.settle(case, typing) {
            Verdict { reading: Reading::Text, doubt: Some(Doubt::OpenDates), .. } => Reading::Date(Order::DayFirst),
            Verdict { reading: Reading::Text, doubt: Some(Doubt::OpenNumbers), .. } => {
                Reading::Number(DecimalMark::Point)
            }
            verdict => verdict.reading,
        }
    }

    fn infer(
        &self,
        evidence: &Evidence,
        (mark, number_doubt): (Option<DecimalMark>, Option<Doubt>),
        order: Option<Order>,
        typing: &Typing,
    ) -> (Reading, Option<Doubt>) {
        let (numbers, dates, texts) = (&evidence.numbers, &evidence.dates, evidence.open_texts());
        if evidence.stored + evidence.literals > 0 || evidence.texts == 0 {
            return (Reading::Text, None);
        }
        if self.text_typing == TextTyping::IsoDates {
            let is_iso = dates.count == evidence.texts && dates.traits & moment::traits::NOT_ISO == 0;
            return (if is_iso { Reading::Date(Order::DayFirst) } else { Reading::Text }, None);
        }
        let has_lone_brackets =
            numbers.traits & (number::traits::BRACKETS | number::traits::MARKED) == number::traits::BRACKETS;
        let as_number = Reading::Number(mark.unwrap_or(DecimalMark::Point));
        let as_date =
            Reading::Date(order.filter(|_| dates.traits & moment::traits::NEEDS_ORDER != 0).unwrap_or(Order::DayFirst));
        if numbers.codes > 0 || is_addresses(evidence) {
            (Reading::Text, None)
        } else if numbers.plain == texts && numbers.fits & typing.formats != Formats::NONE && !has_lone_brackets {
            (if mark.is_some() { as_number } else { Reading::Text }, number_doubt)
        } else if dates.count == texts && dates_fit(evidence, typing) {
            let is_open = order.is_none() && dates.traits & moment::traits::ORDER_MATTERS != 0;
            if is_open { (Reading::Text, Some(Doubt::OpenDates)) } else { (as_date, None) }
        } else if evidence.booleans == texts {
            (Reading::Boolean, None)
        } else if evidence.times == texts {
            (Reading::Time, None)
        } else {
            let doubts = [
                (numbers.amounts, Doubt::Amounts),
                (dates.short_years, Doubt::ShortYears),
                (numbers.plain, Doubt::Blocked(as_number)),
                (dates.count, Doubt::Blocked(as_date)),
            ];
            (Reading::Text, doubts.into_iter().find(|(count, _)| count * 2 >= texts).map(|(_, doubt)| doubt))
        }
    }

    /// The setting, then the column, the file's other columns, its layout and the other files.
    fn mark_of(&self, evidence: &Evidence, typing: &Typing) -> (Option<DecimalMark>, Option<Doubt>) {
        let numbers = &evidence.numbers;
        let has = |traits: u8| numbers.traits & traits != 0;
        let own = typing.formats.only_mark().or(numbers.fits.only_mark()).or(numbers.likelier_mark());
        match (own.or(self.mark), self.suggested_mark) {
            (Some(mark), _) => (Some(mark), None),
            (None, Some(DecimalMark::Comma)) if has(number::traits::OPEN_POINT | number::traits::OPEN_COMMA) => {
                (Some(DecimalMark::Comma), Some(Doubt::AssumedComma))
            }
            (None, suggested) => match suggested.or(self.borrowed_mark) {
                None if has(number::traits::OPEN_COMMA) => (None, Some(Doubt::OpenNumbers)),
                _ if self.has_both_marks && has(number::traits::OPEN_POINT | number::traits::OPEN_COMMA) => {
                    (Some(DecimalMark::Point), Some(Doubt::AssumedPoint))
                }
                mark => (mark.or(Some(DecimalMark::Point)), None),
            },
        }
    }

    /// The setting, then the column, the file's other columns, dots or decimal commas, and the other files.
    fn order_of(&self, evidence: &Evidence, typing: &Typing) -> Option<Order> {
        if !(typing.orders.day_first && typing.orders.month_first) {
            return typing.orders.only();
        }
        let dates = &evidence.dates;
        let is_dotted =
            dates.traits & (moment::traits::NEEDS_ORDER | moment::traits::NOT_DOTTED) == moment::traits::NEEDS_ORDER;
        let marks = [typing.formats.only_mark(), self.mark, self.suggested_mark];
        let is_european = is_dotted || (marks.contains(&Some(DecimalMark::Comma)) && !self.has_both_orders);
        dates.likelier_order().or(self.order).or(is_european.then_some(Order::DayFirst)).or(self.borrowed_order)
    }
}

/// Whether one order that the settings allow fits every date.
fn dates_fit(evidence: &Evidence, typing: &Typing) -> bool {
    let dates = &evidence.dates;
    dates.traits & moment::traits::NEEDS_ORDER == 0
        || (typing.orders.day_first && dates.only_month_first == 0)
        || (typing.orders.month_first && dates.only_day_first == 0)
}

fn is_addresses(evidence: &Evidence) -> bool {
    evidence.numbers.plain > 0 && evidence.numbers.traits & number::traits::NOT_ADDRESS == 0
}

/// The one value that all have.
pub(crate) fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// Whether `text` is a value that keeps a column with this evidence from the reading.
pub(crate) fn is_in_the_way(text: &str, reading: Reading, evidence: &Evidence, typing: &Typing) -> bool {
    match (Sighting::of(text), reading) {
        (Sighting::Marker(_), _) => false,
        (Sighting::Number(numeral), Reading::Number(mark)) => {
            let brackets_are_minus = evidence.numbers.traits & number::traits::MARKED != 0;
            numeral.is_code
                || !(numeral.fits & typing.formats).allows(mark)
                || (numeral.traits & number::traits::BRACKETS != 0 && !brackets_are_minus)
        }
        (Sighting::Moment(moment), Reading::Date(order)) => {
            let has_banned_order = moment.traits & moment::traits::NEEDS_ORDER != 0
                && !typing.orders.day_first
                && !typing.orders.month_first;
            !moment.has_date() || moment.in_order(order).is_none() || has_banned_order
        }
        _ => true,
    }
}
