//! The built-ins for numbers.

use super::{BuiltinResult, Native};
use crate::jq::value::{FilterError, JqValue};

macro_rules! of_one {
    ($name:literal, $function:expr) => {
        function!($name, 0, |input, _| Ok($function(number(&input)?).into()))
    };
}

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("infinite", 0, |_, _| Ok(f64::INFINITY.into())),
        function!("nan", 0, |_, _| Ok(f64::NAN.into())),
        function!("isinfinite", 0, |input, _| Ok(input
            .as_f64()
            .is_some_and(f64::is_infinite)
            .into())),
        function!("isnan", 0, |input, _| Ok(input
            .as_f64()
            .is_some_and(f64::is_nan)
            .into())),
        function!("isnormal", 0, |input, _| Ok(input
            .as_f64()
            .is_some_and(f64::is_normal)
            .into())),
        of_one!("floor", f64::floor),
        of_one!("ceil", f64::ceil),
        of_one!("round", f64::round),
        of_one!("trunc", f64::trunc),
        of_one!("rint", f64::round_ties_even),
        of_one!("nearbyint", f64::round_ties_even),
        of_one!("fabs", f64::abs),
        of_one!("sqrt", f64::sqrt),
        of_one!("exp", f64::exp),
        of_one!("exp2", f64::exp2),
        of_one!("log", f64::ln),
        of_one!("log2", f64::log2),
        of_one!("log10", f64::log10),
        of_one!("sin", f64::sin),
        of_one!("cos", f64::cos),
        of_one!("tan", f64::tan),
        of_one!("asin", f64::asin),
        of_one!("acos", f64::acos),
        of_one!("atan", f64::atan),
        function!("_pow", 2, |_, args| apply_binary(args, f64::powf)),
        function!("_atan2", 2, |_, args| apply_binary(args, f64::atan2)),
        function!("_fmin", 2, |_, args| apply_binary(args, f64::min)),
        function!("_fmax", 2, |_, args| apply_binary(args, f64::max)),
        function!("_fmod", 2, |_, args| apply_binary(args, |left, right| left
            % right)),
    ]
}

fn number(value: &JqValue) -> Result<f64, FilterError> {
    value.as_f64().ok_or_else(|| value.error("number required"))
}

fn apply_binary(args: &[JqValue], function: fn(f64, f64) -> f64) -> BuiltinResult {
    Ok(function(number(&args[0])?, number(&args[1])?).into())
}
