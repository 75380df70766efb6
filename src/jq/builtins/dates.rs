//! The built-ins for dates. jq holds one as seconds since 1970, or as the eight numbers of C's `struct tm`.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::date_formats;
use super::native::{BuiltinError, BuiltinResult, Native, function};
use crate::jq::value::{FilterError, JqValue};

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("now", 0, |_, _| Ok((Timestamp::now().as_microsecond()
            as f64
            / 1e6)
            .into())),
        function!("gmtime", 0, |input, _| to_broken_down_time(
            &input,
            "gmtime",
            TimeZone::UTC
        )),
        function!("localtime", 0, |input, _| to_broken_down_time(
            &input,
            "localtime",
            local_zone()?
        )),
        function!("mktime", 0, |input, _| {
            let fields = input.as_array().ok_or("mktime requires array inputs")?;
            let time = from_broken_down_time(fields, "mktime", TimeZone::UTC)?;
            Ok((time.timestamp().as_second() as f64).into())
        }),
        function!("strftime", 1, |input, args| format(
            &input,
            &args[0],
            "strftime/1",
            utc_zone(&args[0])?
        )),
        function!("strflocaltime", 1, |input, args| format(
            &input,
            &args[0],
            "strflocaltime/1",
            local_zone()?
        )),
        function!("strptime", 1, parse),
    ]
}

fn out_of_range<E>(_: E) -> BuiltinError {
    BuiltinError::Unsupported("a date outside the years -9999 to 9999".to_owned())
}

/// C falls back on UTC too when the machine names no zone.
fn local_zone() -> Result<TimeZone, BuiltinError> {
    match (TimeZone::try_system(), std::env::var("TZ")) {
        (Ok(zone), _) if !zone.is_unknown() => Ok(zone),
        (_, Ok(name)) if name != "UTC" => Err(BuiltinError::Unsupported(format!(
            "the time zone TZ={name}"
        ))),
        _ => Ok(TimeZone::UTC),
    }
}

/// UTC under the name that `%Z` gives it: on a machine in another zone, that is GMT in jq 1.8.
fn utc_zone(format: &JqValue) -> Result<TimeZone, BuiltinError> {
    let is_named = format.as_str().is_some_and(|format| format.contains("%Z"));
    if is_named
        && local_zone()?
            .to_offset_info(Timestamp::UNIX_EPOCH)
            .abbreviation()
            != "UTC"
    {
        return TimeZone::posix("GMT0")
            .map_err(|error| BuiltinError::Unsupported(format!("%Z ({error})")));
    }
    Ok(TimeZone::UTC)
}

fn from_epoch_seconds(seconds: f64, zone: TimeZone) -> Result<ZonedDateTime, BuiltinError> {
    if seconds.is_nan() {
        return Err(out_of_range(()));
    }
    Ok(Timestamp::from_second(seconds as i64)
        .map_err(out_of_range)?
        .to_zoned_datetime(zone))
}

fn tm_fields(time: DateTime) -> [f64; 8] {
    let month = time.month() - 1;
    let weekday = time.weekday().to_sunday_zero_offset();
    let [month, day, hour, minute, second, weekday] = [
        month,
        time.day(),
        time.hour(),
        time.minute(),
        time.second(),
        weekday,
    ]
    .map(f64::from);
    [
        time.year().into(),
        month,
        day,
        hour,
        minute,
        second,
        weekday,
        (time.day_of_year() - 1).into(),
    ]
}

fn to_broken_down_time(input: &JqValue, name: &str, zone: TimeZone) -> BuiltinResult {
    let seconds = input
        .as_f64()
        .ok_or_else(|| FilterError::str(format!("{name}() requires numeric inputs")))?;
    let mut fields = tm_fields(from_epoch_seconds(seconds, zone)?.datetime());
    fields[5] += seconds - seconds.floor();
    Ok(fields.into_iter().map(JqValue::from).collect())
}

/// A field beyond its range carries over, as in `.[2] += 30`. Missing ones are zero, as in jq 1.8.
fn from_broken_down_time(
    fields: &[JqValue],
    name: &str,
    zone: TimeZone,
) -> Result<ZonedDateTime, BuiltinError> {
    let mut numbers = [0_i64; 8];
    for (number, field) in numbers.iter_mut().zip(fields) {
        let parsed = field.as_f64().filter(|parsed| !parsed.is_nan());
        *number = (parsed
            .ok_or_else(|| FilterError::str(format!("{name} requires parsed datetime inputs")))?
            as i32)
            .into();
    }
    if fields.is_empty() {
        numbers[0] = 1900;
    }
    let [year, month, day, hour, minute, second, ..] = numbers;
    let year = i16::try_from(year + month.div_euclid(12)).map_err(out_of_range)?;
    let first = Date::new(year, month.rem_euclid(12) as i8 + 1, 1).map_err(out_of_range)?;
    let since = SignedDuration::from_secs((((day - 1) * 24 + hour) * 60 + minute) * 60 + second);
    first
        .at(0, 0, 0, 0)
        .checked_add(since)
        .and_then(|time| time.to_zoned_datetime(zone))
        .map_err(out_of_range)
}

fn format(input: &JqValue, format: &JqValue, name: &str, zone: TimeZone) -> BuiltinResult {
    let time = match input {
        JqValue::Number(seconds) => from_epoch_seconds(seconds.get(), zone)?,
        JqValue::Array(fields) => from_broken_down_time(fields, name, zone)?,
        _ => {
            return Err(FilterError::str(format!("{name} requires parsed datetime inputs")).into());
        }
    };
    let format = format
        .as_str()
        .ok_or_else(|| FilterError::str(format!("{name} requires a string format")))?;
    let mut seconds = time.timestamp().as_second();
    if format.contains("%s") && (name == "strftime/1" || input.as_array().is_some()) {
        // For `%s`, C takes the fields for the local time in winter, whichever zone they are of.
        seconds += i64::from(time.offset().seconds()) - standard_offset(seconds)?;
    }
    Ok(date_formats::strftime(&time, seconds, format)?.into())
}

/// How many seconds the local zone is ahead of UTC around that time, with no daylight saving.
fn standard_offset(seconds: i64) -> Result<i64, BuiltinError> {
    const MONTH: i64 = 30 * 24 * 3600;
    let zone = local_zone()?;
    for months in 0..12 {
        let info = zone.to_offset_info(
            Timestamp::from_second(seconds - months * MONTH).map_err(out_of_range)?,
        );
        if info.dst().is_std() {
            return Ok(info.offset().seconds().into());
        }
    }
    Err(BuiltinError::Unsupported(
        "%s in a year with no standard time".to_owned(),
    ))
}

fn parse(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    let (Some(text), Some(format)) = (input.as_str(), args[0].as_str()) else {
        return Err("strptime/1 requires string inputs and arguments".into());
    };
    let result = date_formats::strptime(text, format)?;
    let Some((parsed, rest)) =
        result.filter(|(_, rest)| rest.is_empty() || rest.starts_with(date_formats::is_space))
    else {
        return Err(FilterError::str(format!(
            "date \"{text}\" does not match format \"{format}\""
        ))
        .into());
    };
    let mut all: Vec<JqValue> = parsed
        .time
        .iter()
        .map(|field| f64::from(*field).into())
        .collect();
    if parsed.has_date {
        let day = from_broken_down_time(&all[..3], "strptime/1", TimeZone::UTC)?;
        let mut days = tm_fields(day.datetime());
        if i32::from(day.year()) < parsed.time[0] {
            days[7] = -1.0;
        }
        all.extend([
            parsed.weekday.map_or(days[6], f64::from).into(),
            days[7].into(),
        ]);
    } else {
        // jq marks the two days that it has not learnt with these numbers.
        all.extend([parsed.weekday.map_or(8.0, f64::from).into(), 367.0.into()]);
    }
    if !rest.is_empty() {
        all.push(rest.into());
    }
    Ok(all.into())
}
