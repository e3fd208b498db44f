//! Dates and times as counts of days or minutes, and the ways in which people write them.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

pub(crate) const MINUTES_IN_A_DAY: i64 = 24 * 60;
/// The calendar repeats every 400 years, weekdays and all.
pub(crate) const DAYS_IN_AN_ERA: i64 = 146_097;
const EPOCH: Date = date(1970, 1, 1);

const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// The types of dates and times. None has a time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Calendar {
    /// Counts days from 1970-01-01.
    Date,
    /// Counts minutes from midnight, and may pass the next.
    Time,
    /// Counts minutes from the start of 1970-01-01.
    DateTime,
}

/// A date, a time or both. It displays as `2027-03-01`, `09:30` or `2027-03-01 09:30`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Which of them.
    pub calendar: Calendar,
    /// In the unit of its calendar.
    pub count: i64,
}

/// Which number comes first in a date such as `3/1/2027`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum CalendarError {
    #[error("is not written as one")]
    Malformed,
    #[error("is a plain number")]
    PlainNumber,
    #[error("has a year of fewer than four digits")]
    ShortYear,
    #[error("is a day that does not exist")]
    NoSuchDay,
    #[error("has seconds")]
    Seconds,
    #[error("has a time of day")]
    TimeOfDay,
    #[error("has a date")]
    HasDate,
    #[error("has a time zone")]
    Zone,
    #[error("could be {} or {}", .0[0], .0[1])]
    TwoReadings([Moment; 2]),
}

/// The date of a count of days within the first era, and how many years the true one is later.
pub(crate) fn civil(days: i64) -> (Date, i64) {
    (EPOCH + days.rem_euclid(DAYS_IN_AN_ERA).days(), 400 * days.div_euclid(DAYS_IN_AN_ERA))
}

impl Calendar {
    pub(crate) const ALL: [Self; 3] = [Self::Date, Self::Time, Self::DateTime];

    pub(crate) fn name(self) -> &'static str {
        ["date", "time", "datetime"][self as usize]
    }

    pub(crate) fn example(self) -> &'static str {
        ["\"2027-03-01\"", "\"09:30\"", "\"2027-03-01 09:30\""][self as usize]
    }

    /// Gives the count, and the order that the text shows if it is a date with slashes that reads only one way.
    pub(crate) fn parse(
        self,
        text: &str,
        order: Option<DateOrder>,
    ) -> Result<(i64, Option<DateOrder>), CalendarError> {
        let text = text.trim().to_lowercase();
        if text.parse::<f64>().is_ok() {
            return Err(CalendarError::PlainNumber);
        }
        let hours_end = text.find(':').or_else(|| Some(half_of_day(&text)?.0.len()));
        let clock_start =
            hours_end.map(|end| text[..end].trim_end_matches(|it: char| it.is_ascii_digit()).len());
        let (day, clock) = text.split_at(clock_start.unwrap_or(text.len()));
        let minutes = clock_start.map(|_| minutes(clock)).transpose()?;
        match (self, day.trim_end_matches(['t', ' ', ',']), minutes) {
            (Self::Time, "", Some(minutes)) => Ok((minutes, None)),
            (Self::Time, "-", Some(minutes)) => Ok((-minutes, None)),
            (Self::Time, day, _) => match days(day, Some(DateOrder::DayFirst)) {
                Ok(_) => Err(CalendarError::HasDate),
                Err(_) => Err(CalendarError::Malformed),
            },
            (Self::Date, day, Some(1..)) if !day.is_empty() => Err(CalendarError::TimeOfDay),
            (Self::Date, day, _) => days(day, order),
            (Self::DateTime, day, minutes) => {
                days(day, order).map(|(days, shown)| (days * MINUTES_IN_A_DAY + minutes.unwrap_or(0), shown))
            }
        }
    }
}

/// The text before `am` or `pm`, and the hours that this adds.
fn half_of_day(text: &str) -> Option<(&str, i64)> {
    let marks = [("am", 0), ("a.m.", 0), ("pm", 12), ("p.m.", 12)];
    marks.into_iter().find_map(|(mark, hours)| Some((text.strip_suffix(mark)?.trim_end(), hours)))
}

fn digits(text: &str, most: usize) -> Option<i64> {
    text.parse().ok().filter(|_| text.len() <= most && text.bytes().all(|it| it.is_ascii_digit()))
}

fn minutes(text: &str) -> Result<i64, CalendarError> {
    if text.contains(['z', '+', '-']) {
        return Err(CalendarError::Zone);
    }
    let (text, half) = half_of_day(text).map_or((text, None), |(text, hours)| (text, Some(hours)));
    let mut parts = text.splitn(3, ':');
    let hours = parts.next().and_then(|it| digits(it, 6)).ok_or(CalendarError::Malformed)?;
    let minutes =
        parts.next().map_or(Some(0), |it| digits(it, 2).filter(|&value| value < 60 && it.len() == 2));
    match parts.next().map(str::parse::<f64>) {
        Some(Ok(0.0)) | None => {}
        Some(Ok(_)) => return Err(CalendarError::Seconds),
        Some(Err(_)) => return Err(CalendarError::Malformed),
    }
    let hours = half.map_or(Some(hours), |half| (1..=12).contains(&hours).then_some(hours % 12 + half));
    hours.zip(minutes).map(|(hours, minutes)| 60 * hours + minutes).ok_or(CalendarError::Malformed)
}

/// The number from 1 of the name that a word of three letters or more begins.
fn named(word: &str, names: &str) -> Option<i64> {
    names.split(' ').zip(1..).find(|(name, _)| word.len() >= 3 && name.starts_with(word)).map(|it| it.1)
}

fn count_days(year: &str, month: Option<i64>, day: &str) -> Result<i64, CalendarError> {
    let day = digits(["st", "nd", "rd", "th"].iter().find_map(|it| day.strip_suffix(it)).unwrap_or(day), 2);
    let ((number, month), day) = digits(year, 4).zip(month).zip(day).ok_or(CalendarError::Malformed)?;
    if year.len() < 4 {
        return Err(CalendarError::ShortYear);
    }
    let date = Date::new(number as i16, month as i8, day as i8).or(Err(CalendarError::NoSuchDay))?;
    Ok((date - EPOCH).get_days().into())
}

fn days(text: &str, order: Option<DateOrder>) -> Result<(i64, Option<DateOrder>), CalendarError> {
    let words: Vec<_> = text.split([' ', '-', '/', '.', ',']).filter(|it| !it.is_empty()).collect();
    let weekday = words.first().and_then(|it| named(it, WEEKDAYS));
    let [first, second, third] = words[usize::from(weekday.is_some())..] else {
        return Err(CalendarError::Malformed);
    };
    let month = |word| named(word, MONTHS).or_else(|| digits(word, 2));
    let (day_first, month_first) =
        (count_days(third, month(second), first), count_days(third, month(first), second));
    let read = match (day_first, month_first) {
        _ if digits(first, 4).is_some() && first.len() == 4 => {
            (count_days(first, month(second), third)?, None)
        }
        _ if named(first, MONTHS).is_some() => (month_first?, None),
        _ if named(second, MONTHS).is_some() || !text.contains(['/', '-']) => (day_first?, None),
        (Ok(one), Ok(other)) => match order {
            _ if one == other => (one, None),
            Some(DateOrder::DayFirst) => (one, None),
            Some(DateOrder::MonthFirst) => (other, None),
            None => {
                return Err(CalendarError::TwoReadings(
                    [one, other].map(|count| Moment { calendar: Calendar::Date, count }),
                ));
            }
        },
        (Ok(days), _) => (days, Some(DateOrder::DayFirst)),
        _ => (month_first?, Some(DateOrder::MonthFirst)),
    };
    let is_that_day = |weekday| weekday == i64::from(civil(read.0).0.weekday().to_monday_one_offset());
    if weekday.is_none_or(is_that_day) { Ok(read) } else { Err(CalendarError::NoSuchDay) }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.count;
        match self.calendar {
            Calendar::Date => {
                let (date, later) = civil(count);
                write!(out, "{:04}-{:02}-{:02}", i64::from(date.year()) + later, date.month(), date.day())
            }
            Calendar::Time => {
                let (sign, minutes) = (if count < 0 { "-" } else { "" }, count.unsigned_abs());
                write!(out, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
            Calendar::DateTime => {
                let date = Self { calendar: Calendar::Date, count: count.div_euclid(MINUTES_IN_A_DAY) };
                write!(
                    out,
                    "{date} {}",
                    Self { calendar: Calendar::Time, count: count.rem_euclid(MINUTES_IN_A_DAY) }
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Calendar::{self, Date, DateTime, Time};
    use super::{CalendarError, DateOrder, Moment};

    fn read(calendar: Calendar, text: &str) -> Result<String, CalendarError> {
        calendar.parse(text, None).map(|(count, _)| Moment { calendar, count }.to_string())
    }

    #[test]
    fn what_is_shown_is_read_back() {
        for (calendar, count) in
            Calendar::ALL.into_iter().flat_map(|it| (-900..900).map(move |at| (it, at * 397)))
        {
            assert_eq!(calendar.parse(&Moment { calendar, count }.to_string(), None), Ok((count, None)));
        }
    }

    #[test]
    fn each_common_spelling_gives_the_same_day() {
        let spellings = "2027/3/1|1.3.2027|01. 03. 2027|1 Mar 2027|1-Mar-2027|March 1st, 2027|Mon, 1 March 2027|2027-03-01T00:00:00.000";
        spellings
            .split('|')
            .for_each(|text| assert_eq!(read(Date, text).as_deref(), Ok("2027-03-01"), "{text}"));
        for (text, shown) in
            [("9:30 PM", "21:30"), ("12:05 am", "00:05"), ("12 pm", "12:00"), ("25:30:00", "25:30")]
        {
            assert_eq!(read(Time, text).as_deref(), Ok(shown));
        }
        assert_eq!(read(DateTime, "August 1, 2027 9:30 PM").as_deref(), Ok("2027-08-01 21:30"));
    }

    #[test]
    fn nothing_is_guessed_or_dropped() {
        use CalendarError::*;
        for (calendar, text, error) in [
            (Date, "1.3.27", ShortYear),
            (Date, "27-03-01", ShortYear),
            (Date, "2027-02-29", NoSuchDay),
            (Date, "Tue 1 Mar 2027", NoSuchDay),
            (Date, "46447", PlainNumber),
            (Date, "2027-03-01 09:30", TimeOfDay),
            (Date, "00:00", Malformed),
            (Time, "9.30", PlainNumber),
            (Time, "09:30:15", Seconds),
            (Time, "13:00 PM", Malformed),
            (Time, "9:3", Malformed),
            (Time, "2027-03-01 09:30", HasDate),
            (DateTime, "2027-03-01T09:30:00+01:00", Zone),
        ] {
            assert_eq!(read(calendar, text), Err(error), "{text}");
        }
        assert_eq!(read(Date, "3/1/2027").unwrap_err().to_string(), "could be 2027-01-03 or 2027-03-01");
        assert_eq!(Date.parse("3/15/2027", None).unwrap().1, Some(DateOrder::MonthFirst));
    }
}
