//! The built-ins for numbers.

use super::native::{BuiltinResult, Native, function};
use crate::jq::value::{FilterError, JqValue};

macro_rules! unary {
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
        unary!("floor", f64::floor),
        unary!("ceil", f64::ceil),
        unary!("round", f64::round),
        unary!("trunc", f64::trunc),
        unary!("rint", f64::round_ties_even),
        unary!("nearbyint", f64::round_ties_even),
        unary!("fabs", f64::abs),
        unary!("sqrt", f64::sqrt),
        unary!("exp", f64::exp),
        unary!("exp2", f64::exp2),
        unary!("log", f64::ln),
        unary!("log2", f64::log2),
        unary!("log10", f64::log10),
        unary!("sin", f64::sin),
        unary!("cos", f64::cos),
        unary!("tan", f64::tan),
        unary!("asin", f64::asin),
        unary!("acos", f64::acos),
        unary!("atan", f64::atan),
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
