//! jq's numbers: doubles, which keep the digits that they were written with until something is computed from them.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone)]
pub(super) struct Number {
    value: f64,
    literal: Option<Rc<Decimal>>,
}

/// `digits` times ten to the `exponent`, with the sign left to the double.
#[derive(Debug)]
struct Decimal {
    digits: String,
    exponent: i64,
}

impl From<f64> for Number {
    fn from(value: f64) -> Number {
        Number {
            value,
            literal: None,
        }
    }
}

impl Number {
    /// Takes what jq does, which is more than JSON: `+1`, `01`, `.5`, `1.`, `nan` and `Infinity`.
    pub(super) fn parse(text: &str) -> Option<Number> {
        let value: f64 = text.parse().ok()?;
        let unsigned = text.trim_start_matches(['+', '-']);
        let is_small_integer =
            unsigned.len() <= 15 && unsigned.bytes().all(|byte| byte.is_ascii_digit());
        if is_small_integer || unsigned.starts_with(char::is_alphabetic) {
            return Some(value.into());
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let Ok(exponent) = exponent.parse::<i32>() else {
            return Some(value.into());
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = format!("{whole}{fraction}")
            .trim_start_matches('0')
            .to_owned();
        if digits.is_empty() {
            digits.push('0');
        }
        let exponent = i64::from(exponent) - fraction.len() as i64;
        Some(Number {
            value,
            literal: Some(Rc::new(Decimal { digits, exponent })),
        })
    }

    pub(super) fn get(&self) -> f64 {
        self.value
    }

    /// NaN is below every number, itself included. Two written numbers are compared by all their digits.
    pub(super) fn compare(&self, other: &Number) -> Ordering {
        match (
            self.value.partial_cmp(&other.value),
            &self.literal,
            &other.literal,
        ) {
            (None, ..) if self.value.is_nan() => Ordering::Less,
            (None, ..) => Ordering::Greater,
            (Some(Ordering::Equal), Some(left), Some(right)) if self.value != 0.0 => {
                let order = left.magnitude().cmp(&right.magnitude());
                if self.value < 0.0 {
                    order.reverse()
                } else {
                    order
                }
            }
            (Some(order), ..) => order,
        }
    }
}

impl Decimal {
    /// How many digits stand before the point, or minus how many zeros after it.
    fn point_position(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }

    fn magnitude(&self) -> (i64, &str) {
        (self.point_position(), self.digits.trim_end_matches('0'))
    }

    /// The fewest digits that read back as `value`.
    fn shortest(value: f64) -> Decimal {
        let text = format!("{:e}", value.abs().min(f64::MAX));
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let digits = mantissa.replace('.', "");
        Decimal {
            exponent: exponent.parse::<i64>().unwrap_or(0) + 1 - digits.len() as i64,
            digits,
        }
    }

    fn to_fixed_notation(&self) -> String {
        let zeros = |count: i64| "0".repeat(count as usize);
        match self.point_position() {
            _ if self.exponent >= 0 => format!("{}{}", self.digits, zeros(self.exponent)),
            point if point <= 0 => format!("0.{}{}", zeros(-point), self.digits),
            point => format!(
                "{}.{}",
                &self.digits[..point as usize],
                &self.digits[point as usize..]
            ),
        }
    }

    fn mantissa(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        if rest.is_empty() {
            first.to_owned()
        } else {
            format!("{first}.{rest}")
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.value.is_nan() {
            return formatter.write_str("null");
        }
        if self.value.is_sign_negative() {
            formatter.write_str("-")?;
        }
        match &self.literal {
            Some(written) if written.exponent <= 0 && written.point_position() > -6 => {
                formatter.write_str(&written.to_fixed_notation())
            }
            Some(written) => write!(
                formatter,
                "{}E{:+}",
                written.mantissa(),
                written.point_position() - 1
            ),
            None => match Decimal::shortest(self.value) {
                short if short.exponent <= 15 && short.point_position() > -4 => {
                    formatter.write_str(&short.to_fixed_notation())
                }
                short => write!(
                    formatter,
                    "{}e{:+03}",
                    short.mantissa(),
                    short.point_position() - 1
                ),
            },
        }
    }
}
