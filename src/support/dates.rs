//! Dates as users give them and as memory stores them. All are read in UTC, so every machine
//! agrees.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::text::{count, one_line};
use crate::error::{Error, Result};

/// The stored form of a validity date: `YYYY-MM-DD`, or an instant in UTC.
pub fn to_stored(given: &str) -> Result<String> {
    let given = given.trim();
    match as_day(given) {
        Some(day) => Ok(day.to_string()),
        None => instant(given)
            .map(format)
            .ok_or_else(|| not_a_date(given, "write it as 2026-03-31 or 2026-03-31T12:00:00Z")),
    }
}

/// Whether a stored `until` lies in the past. A day includes all of itself.
pub fn has_passed(stored: &str, now: Timestamp) -> bool {
    last_moment(stored).is_some_and(|end| end < now)
}

/// The moment that `--as-of` names: the end of a day, an instant, `@SECONDS`, or a time ago.
pub fn moment(given: &str, now: Timestamp) -> Result<Timestamp> {
    let given = given.trim();
    let ago = || {
        let words = given.replace('.', " ");
        let span: Span = match words.as_str() {
            "now" => Span::new(),
            "yesterday" => Span::new().days(1),
            _ => words.parse().ok()?,
        };
        Some(now.to_zoned_datetime(TimeZone::UTC).checked_sub(span.abs()).ok()?.timestamp())
    };
    let as_seconds = || Timestamp::from_second(given.strip_prefix('@')?.parse().ok()?).ok();
    let hint = "write it as 2026-03-31, 2026-03-31T12:00:00Z or \"3 days ago\"";
    last_moment(given).or_else(as_seconds).or_else(ago).ok_or_else(|| not_a_date(given, hint))
}

/// The same, but for a day its first moment.
pub fn start(given: &str, now: Timestamp) -> Result<Timestamp> {
    match as_day(given.trim()).and_then(|day| instant(&day.to_string())) {
        Some(midnight) => Ok(midnight),
        None => moment(given, now),
    }
}

pub fn format(time: Timestamp) -> String {
    format!("{time:.0}")
}

/// "3 days ago".
pub fn ago(seconds: i64) -> String {
    let (length, unit) = [(86_400, "day"), (3600, "hour"), (60, "minute")]
        .into_iter()
        .find(|(length, _)| seconds >= *length)
        .unwrap_or((1, "second"));
    format!("{} ago", count((seconds.max(0) / length) as usize, unit))
}

/// The day of a stored time, for display.
pub fn day(stored: &str) -> &str {
    stored.split('T').next().unwrap_or(stored)
}

fn last_moment(text: &str) -> Option<Timestamp> {
    match as_day(text) {
        Some(day) => TimeZone::UTC.to_timestamp(day.at(23, 59, 59, 999_999_999)).ok(),
        None => instant(text),
    }
}

fn as_day(text: &str) -> Option<Date> {
    // The parser would also take a longer text, and drop its time.
    if text.len() > "YYYY-MM-DD".len() {
        return None;
    }
    text.parse().ok()
}

pub fn instant(text: &str) -> Option<Timestamp> {
    let as_git_prints = || Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", text).ok();
    let without_zone = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse().ok().or_else(as_git_prints).or_else(without_zone)
}

fn not_a_date(given: &str, hint: &str) -> Error {
    Error::input(format!("`{}` is not a date", one_line(given))).with_hint(hint)
}
