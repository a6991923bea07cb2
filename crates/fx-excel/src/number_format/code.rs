//! The grammar of a format code (ECMA-376 part 1, 18.8.31).

/// Excel accepts 255 characters. The bound keeps the text that one cell shows small.
const LONGEST_CODE: usize = 512;

/// `General`, as old files spell it in the language of the Excel that wrote them.
const GENERAL: [&str; 9] =
    ["General", "Standard", "Standaard", "Geral", "Estándar", "G/標準", "G/通用格式", "G/표준", "Основной"];

/// One of the parts between semicolons.
#[derive(Clone, Debug, Default)]
pub(super) struct Section {
    pub tokens: Vec<Token>,
    pub condition: Option<Condition>,
    /// Whether the whole part has thousands separators.
    pub is_grouped: bool,
    /// The power of ten that percent signs and trailing commas multiply the number by.
    pub scale: i32,
}

/// A count is how often the letter is repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Literal(String),
    General,
    /// `@`
    Text,
    /// `0`, `#` or `?`
    Digit(char),
    Point,
    /// The bar of a fraction.
    Slash,
    Exponent {
        letter: char,
        shows_plus: bool,
    },
    Year(usize),
    BuddhistYear(usize),
    Era(usize),
    EraYear(usize),
    Month(usize),
    Day(usize),
    JapaneseWeekday(usize),
    Hour(usize),
    Minute(usize),
    Second(usize),
    /// The decimals of a second.
    Subsecond(usize),
    /// `[h]`, `[mm]` or `[ss]`
    Elapsed {
        seconds_each: i64,
        width: usize,
    },
    Meridiem(&'static str, &'static str),
}

/// A test such as `[<=9999999]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    below: bool,
    equal: bool,
    above: bool,
    bound: f64,
}

pub(super) fn parse(code: &str) -> Vec<Section> {
    if code.is_empty() || code.chars().count() > LONGEST_CODE || is_name(code) {
        return Vec::new();
    }
    let mut parser = Parser { rest: code, section: Section::default(), letters: Vec::new() };
    let mut sections = Vec::new();
    loop {
        let has_more = parser.section();
        sections.push(parser.finish());
        if !has_more || sections.len() == 4 {
            return sections;
        }
    }
}

/// Whether the code is a word, whose `e` or `m` would turn every amount into a date. Scripts write
/// `Number` or `Currency` in place of a code, and old files have `General` in any language.
/// A date is told by a doubled letter, as in `TTMMJJ`, or by its name.
fn is_name(code: &str) -> bool {
    let word = code.to_ascii_lowercase();
    let is_date_letter = |letter: &u8| b"ybgemdahs".contains(letter);
    word.chars().all(char::is_alphabetic)
        && word.bytes().any(|letter| is_date_letter(&letter))
        && word.bytes().any(|letter| letter.is_ascii() && !is_date_letter(&letter))
        && !["yy", "mm", "dd", "hh", "date", "time"].iter().any(|sign| word.contains(sign))
}

struct Parser<'a> {
    rest: &'a str,
    section: Section,
    /// The position and spelling of each token that is a date's letters.
    letters: Vec<(usize, &'a str)>,
}

impl<'a> Parser<'a> {
    /// Reads one section, and says whether another follows.
    fn section(&mut self) -> bool {
        while let Some(first) = self.rest.chars().next() {
            if self.keyword() || self.date_letters() {
                continue;
            }
            self.rest = &self.rest[first.len_utf8()..];
            match first {
                ';' => return true,
                '"' => {
                    let quoted = self.take_until('"');
                    self.literal(quoted);
                }
                '[' => {
                    let inside = self.take_until(']');
                    self.bracket(inside);
                }
                '\\' | '!' => {
                    let escaped = self.take_char();
                    self.literal(escaped);
                }
                // A gap as wide as the next character.
                '_' => {
                    self.take_char();
                    self.literal(" ");
                }
                // Padding to the width of the column.
                '*' => _ = self.take_char(),
                '0' | '#' | '?' => self.push(Token::Digit(first)),
                '@' => self.push(Token::Text),
                '.' => self.point(),
                ',' if self.decimals_of_second() > 0 => self.point(),
                ',' => self.commas(),
                '/' if matches!(self.section.tokens.last(), Some(Token::Digit(_))) => self.push(Token::Slash),
                '%' => {
                    self.section.scale += 2;
                    self.literal("%");
                }
                other => self.literal(other.encode_utf8(&mut [0; 4])),
            }
        }
        false
    }

    fn keyword(&mut self) -> bool {
        let rest = self.rest;
        let starts_with = |word: &str| rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let after_digits = matches!(self.section.tokens.last(), Some(Token::Digit(_) | Token::Point));
        let (length, token) = if let Some(word) = GENERAL.into_iter().find(|word| starts_with(word)) {
            (word.len(), Token::General)
        } else if starts_with("AM/PM") {
            (5, Token::Meridiem("AM", "PM"))
        } else if starts_with("A/P") {
            (3, if rest.starts_with('a') { Token::Meridiem("a", "p") } else { Token::Meridiem("A", "P") })
        } else if starts_with("上午/下午") {
            ("上午/下午".len(), Token::Meridiem("上午", "下午"))
        } else if after_digits && (starts_with("E+") || starts_with("E-")) {
            (2, Token::Exponent { letter: rest.as_bytes()[0].into(), shows_plus: starts_with("E+") })
        } else if starts_with("B1") || starts_with("B2") {
            // These choose a calendar, and show nothing.
            (2, Token::Literal(String::new()))
        } else {
            return false;
        };
        self.rest = &rest[length..];
        self.push(token);
        true
    }

    fn date_letters(&mut self) -> bool {
        let letter = self.rest.as_bytes()[0].to_ascii_lowercase();
        let count = self.rest.bytes().take_while(|byte| byte.to_ascii_lowercase() == letter).count();
        let token = match letter {
            b'y' => Token::Year(count),
            b'b' => Token::BuddhistYear(count),
            b'g' => Token::Era(count),
            b'e' => Token::EraYear(count),
            b'm' => Token::Month(count),
            b'd' => Token::Day(count),
            b'a' if count > 2 => Token::JapaneseWeekday(count),
            b'h' => Token::Hour(count),
            b's' => Token::Second(count),
            _ => return false,
        };
        let (spelling, rest) = self.rest.split_at(count);
        self.letters.push((self.section.tokens.len(), spelling));
        self.rest = rest;
        self.push(token);
        true
    }

    /// Colours, locales and numeral systems show nothing.
    fn bracket(&mut self, inside: &str) {
        let repeats = |letter: char| !inside.is_empty() && inside.chars().all(|c| c.eq_ignore_ascii_case(&letter));
        if let Some(currency) = inside.strip_prefix('$') {
            self.literal(currency.split('-').next().unwrap_or_default());
        } else if let Some((_, seconds_each)) =
            [('h', 3600), ('m', 60), ('s', 1)].into_iter().find(|unit| repeats(unit.0))
        {
            self.push(Token::Elapsed { seconds_each, width: inside.len() });
        } else if let Some(condition) = Condition::parse(inside) {
            self.section.condition = Some(condition);
        }
    }

    fn point(&mut self) {
        let decimals = self.decimals_of_second();
        self.rest = &self.rest[decimals..];
        self.push(if decimals > 0 { Token::Subsecond(decimals) } else { Token::Point });
    }

    /// The count of digits that come next, if seconds came last.
    fn decimals_of_second(&self) -> usize {
        match self.section.tokens.last() {
            Some(Token::Second(_) | Token::Elapsed { .. }) => {
                self.rest.bytes().take_while(|byte| matches!(byte, b'0' | b'#')).count()
            }
            _ => 0,
        }
    }

    /// Between digits a comma groups them, after the last it divides by a thousand, and elsewhere it is text.
    fn commas(&mut self) {
        if !matches!(self.section.tokens.last(), Some(Token::Digit(_) | Token::Point)) {
            self.literal(",");
        } else if self.rest.trim_start_matches(',').starts_with(['0', '#', '?']) {
            self.section.is_grouped |= !self.section.has(&Token::Point);
        } else {
            self.section.scale -= 3;
        }
    }

    fn finish(&mut self) -> Section {
        let mut section = std::mem::take(&mut self.section);
        // Generators also write a fixed time without quotes, as in `yyyy-mm-dd 00:00:00`.
        let fields = self.letters.iter().filter(|(_, spelling)| spelling.len() > 1).count();
        if fields > 1 && self.letters[0].0 == 0 {
            for token in section.tokens.iter_mut().filter(|token| **token == Token::Digit('0')) {
                *token = Token::Literal("0".to_owned());
            }
        }
        // Generators write units without quotes, as in `0 days`. Beside a digit, letters are no date.
        let is_amount =
            section.tokens.iter().any(|token| matches!(token, Token::Digit(_) | Token::General | Token::Text));
        for (position, spelling) in self.letters.drain(..).filter(|_| is_amount) {
            section.tokens[position] = Token::Literal(spelling.to_owned());
        }
        find_minutes(&mut section.tokens);
        section
    }

    fn literal(&mut self, text: &str) {
        match self.section.tokens.last_mut() {
            Some(Token::Literal(literal)) => literal.push_str(text),
            _ if text.is_empty() => {}
            _ => self.push(Token::Literal(text.to_owned())),
        }
    }

    fn push(&mut self, token: Token) {
        self.section.tokens.push(token);
    }

    fn take_char(&mut self) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.chars().next().map_or(0, char::len_utf8));
        taken
    }

    fn take_until(&mut self, end: char) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        taken
    }
}

/// `m` and `mm` mean minutes after hours or before seconds, and months elsewhere.
fn find_minutes(tokens: &mut [Token]) {
    let fields: Vec<usize> =
        (0..tokens.len()).filter(|&at| tokens[at].is_calendar() || tokens[at].is_clock()).collect();
    for (index, &at) in fields.iter().enumerate() {
        let field = |index: Option<usize>| Some(&tokens[*fields.get(index?)?]);
        let after_hours =
            matches!(field(index.checked_sub(1)), Some(Token::Hour(_) | Token::Elapsed { seconds_each: 3600, .. }));
        let before_seconds =
            matches!(field(Some(index + 1)), Some(Token::Second(_) | Token::Elapsed { seconds_each: 1, .. }));
        if let Token::Month(count @ (1 | 2)) = tokens[at]
            && (after_hours || before_seconds)
        {
            tokens[at] = Token::Minute(count);
        }
    }
}

impl Section {
    pub fn has(&self, token: &Token) -> bool {
        self.tokens.contains(token)
    }

    /// Whether it shows a date, a time or an elapsed time.
    pub fn is_time(&self) -> bool {
        self.tokens.iter().any(|token| token.is_calendar() || token.is_clock())
    }
}

impl Token {
    pub fn is_calendar(&self) -> bool {
        use Token::*;
        matches!(self, Year(_) | BuddhistYear(_) | Era(_) | EraYear(_) | Month(_) | Day(_) | JapaneseWeekday(_))
    }

    pub fn is_clock(&self) -> bool {
        use Token::*;
        matches!(self, Hour(_) | Minute(_) | Second(_) | Elapsed { .. } | Meridiem(..))
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let bound = text.trim_start_matches(['<', '=', '>']);
        let operator = &text[..text.len() - bound.len()];
        let (below, equal, above) = (operator.contains('<'), operator.contains('='), operator.contains('>'));
        Some(Self { below, equal, above, bound: bound.trim().parse().ok().filter(|_| !operator.is_empty())? })
    }

    pub fn holds(self, number: f64) -> bool {
        (self.below && number < self.bound)
            || (self.equal && number == self.bound)
            || (self.above && number > self.bound)
    }

    pub fn admits_only_negatives(self) -> bool {
        !self.above && (self.bound < 0.0 || (self.bound == 0.0 && !self.equal))
    }
}
