//! Numbers as spreadsheets write them, with a decimal point or a decimal comma.
//!
//! `1,250` is one and a quarter in Berlin and over a thousand in Boston. Such a number is read only
//! where the rest of its file shows which is meant. A thousands separator is never read.

use tickwright_core::Value;

/// The decimal marks that a file is known to use.
#[derive(Clone, Copy)]
pub struct DecimalMarks {
    has_point: bool,
    has_comma: bool,
}

impl DecimalMarks {
    /// Goes by those of a file's numbers that can be read in only one way.
    pub fn of<'a>(numbers: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let mut marks = Self { has_point: false, has_comma: false };
        for number in numbers.filter_map(Number::parse).filter(|number| !number.is_ambiguous()) {
            marks.has_point |= number.mark == Some('.');
            marks.has_comma |= number.mark == Some(',');
        }
        // With commas between the cells, a point is the rule until a number shows otherwise.
        marks.has_point |= delimiter == b',' && !marks.has_comma;
        marks
    }

    fn is_only(self, mark: char) -> bool {
        match mark {
            '.' => self.has_point && !self.has_comma,
            _ => self.has_comma && !self.has_point,
        }
    }
}

/// The parts of a number's text.
struct Number<'a> {
    is_negative: bool,
    whole: &'a str,
    mark: Option<char>,
    fraction: &'a str,
    exponent: Option<i32>,
}

impl<'a> Number<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (is_negative, unsigned) = split_sign(text);
        let (digits, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, Some(exponent.parse().ok()?)),
            None => (unsigned, None),
        };
        let mark = digits.chars().find(|found| matches!(found, '.' | ','));
        let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let is_number = is_digits(whole) && is_digits(fraction) && whole.len() + fraction.len() > 0;
        is_number.then_some(Self { is_negative, whole, mark, fraction, exponent })
    }

    /// Whether its mark could also part the thousands.
    fn is_ambiguous(&self) -> bool {
        (1..=3).contains(&self.whole.len())
            && !self.whole.starts_with('0')
            && self.fraction.len() == 3
            && self.exponent.is_none()
    }

    fn sign(&self) -> &'static str {
        if self.is_negative { "-" } else { "" }
    }
}

/// A whole number may have decimals, if they are all zeros.
pub fn integer(text: &str) -> Result<Value, String> {
    let number = Number::parse(text).ok_or_else(|| not_a_number(text, "a whole number"))?;
    if number.is_ambiguous() {
        return Err(format!(
            "`{text}` has a thousands separator or decimals; write the whole number with neither"
        ));
    }
    if number.exponent.is_some() {
        return Err(format!(
            "`{text}` may have been rounded; write all of the whole number's digits"
        ));
    }
    if number.fraction.bytes().any(|digit| digit != b'0') {
        return Err(format!("expected a whole number, found {text}"));
    }
    let digits = format!("{}0{}", number.sign(), number.whole);
    let value = digits.parse().map(Value::Integer).or_else(|_| digits.parse().map(Value::Huge));
    value.map_err(|_| TOO_LARGE.into())
}

pub fn float(text: &str, marks: DecimalMarks) -> Result<Value, String> {
    if let (is_negative, "inf") = split_sign(text) {
        return Ok(Value::Float(if is_negative { f64::NEG_INFINITY } else { f64::INFINITY }));
    }
    let number = Number::parse(text).ok_or_else(|| not_a_number(text, "a number"))?;
    let Number { whole, fraction, exponent, .. } = number;
    let sign = number.sign();
    if number.is_ambiguous() && !number.mark.is_some_and(|mark| marks.is_only(mark)) {
        return Err(format!(
            "`{text}` could have a thousands separator or decimals; write `{sign}{whole}{fraction}` \
             for the one, or `{text}0` for the other"
        ));
    }
    let plain = format!("{sign}0{whole}.{fraction}0e{}", exponent.unwrap_or(0));
    let value = plain.parse().ok().filter(|value: &f64| value.is_finite());
    value.map(Value::Float).ok_or_else(|| TOO_LARGE.into())
}

/// Refuses a cell of TOML in which a comma could be a decimal one: to TOML, `[0,5]` is two numbers.
pub fn check_commas(toml: &str) -> Result<(), String> {
    let unquoted = outside_quotes(toml);
    let is_in_number = |found: char| found.is_ascii_digit() || matches!(found, '.' | ',');
    for run in unquoted.split(|found| !is_in_number(found)) {
        for (whole, fraction) in run.split(',').zip(run.split(',').skip(1)) {
            // What has a point of its own is no fraction, as in `[0.5,1.5]`.
            if !whole.is_empty() && !fraction.is_empty() && !fraction.contains('.') {
                return Err(format!(
                    "`{whole},{fraction}` could have a decimal comma; in a list or a table, write \
                     decimals with a point, and a space after a comma that parts two numbers"
                ));
            }
        }
    }
    Ok(())
}

/// Some TOML with each of its texts cut down to the opening quote.
fn outside_quotes(toml: &str) -> String {
    let mut outside = String::new();
    let mut open_quote = None;
    let mut rest = toml.chars();
    while let Some(found) = rest.next() {
        match open_quote {
            Some('"') if found == '\\' => _ = rest.next(),
            Some(quote) if found == quote => open_quote = None,
            Some(_) => {}
            None => {
                outside.push(found);
                open_quote = matches!(found, '"' | '\'').then_some(found);
            }
        }
    }
    outside
}

const TOO_LARGE: &str = "the number is too large";

/// Some languages' spreadsheets write a true minus sign.
fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '\u{2212}']) {
        Some(unsigned) => (true, unsigned),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn not_a_number(text: &str, expected: &str) -> String {
    let is_separator = |found: char| found.is_whitespace() || ".,'’_".contains(found);
    let (_, unsigned) = split_sign(text);
    let is_grouped = unsigned.starts_with(|first: char| first.is_ascii_digit())
        && unsigned.chars().all(|found| found.is_ascii_digit() || is_separator(found));
    let advice = if is_grouped {
        "; write it with no thousands separators"
    } else if text.ends_with('%') {
        "; format the cell as a plain number, and not a percentage"
    } else {
        ""
    };
    let shown: String = text.chars().take(40).collect();
    format!("expected {expected}, found {shown:?}{advice}")
}
