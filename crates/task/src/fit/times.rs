//! Whether the dates and times of a call are those of the request.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::operation::Operation;
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Statement};

/// In minutes.
pub(super) const DAY: u64 = 24 * 60;
const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;
/// Where the user is isn't known, so "today" is the date in any zone between these.
const WESTERNMOST: Offset = Offset::constant(-12);
const EASTERNMOST: Offset = Offset::constant(14);

/// The date and the time of day in a value such as `2027-03-05 14:00` or `14:00`.
fn moment(value: &str) -> (Option<Date>, Option<u32>) {
    let date = value.get(..10).and_then(|date| date.parse().ok());
    let clock = value.get(if date.is_some() { 11..16 } else { 0..value.len() }).filter(|clock| clock.contains(':'));
    let time = clock.and_then(|clock| clock.parse::<Time>().ok());
    (date, time.map(|time| time.hour() as u32 * 60 + time.minute() as u32))
}

fn is_day(mention: &Mention, date: Date) -> bool {
    match mention.referent {
        Referent::Date { year, month, day } => {
            day == date.day() && month.is_none_or(|it| it == date.month()) && year.is_none_or(|it| it == date.year())
        }
        Referent::Weekday(day) => day == date.weekday().to_monday_zero_offset(),
        Referent::DaysAhead { from: None, .. } => true,
        Referent::DaysAhead { days, from: Some(from) } => {
            let then = Timestamp::from_millisecond((from as i64).saturating_add(i64::from(days) * DAY_MILLIS));
            then.is_ok_and(|then| {
                (WESTERNMOST.to_datetime(then).date()..=EASTERNMOST.to_datetime(then).date()).contains(&date)
            })
        }
        _ => false,
    }
}

fn is_time(mention: &Mention, time: u32) -> bool {
    matches!(mention.referent, Referent::Time { minutes, exact } if minutes == time || !exact && minutes % 720 == time % 720)
}

pub(super) fn agree(permit: &Statement, operation: &Operation<'_>) -> bool {
    let mut moments: Vec<_> =
        operation.settings(false).map(|(_, value)| moment(value)).filter(|it| *it != (None, None)).collect();
    moments.sort();
    // "Move my 3pm on Monday to Friday" says which event, and then when.
    let moves = matches!(permit.deed, Deed::Move | Deed::Update);
    let said = |test: fn(&Referent) -> bool| {
        permit
            .nearest(|it| test(&it.referent) && (!moves || !matches!(it.relation, Relation::Object | Relation::Source)))
    };
    let mut days = said(|it| matches!(it, Referent::Date { .. }));
    if days.is_empty() {
        days = said(|it| matches!(it, Referent::Weekday(_) | Referent::DaysAhead { .. }));
    }
    if moves && permit.in_relation(Relation::Goal).any(|it| days.contains(&it)) {
        days.retain(|it| {
            it.relation == Relation::Goal
                || it.relation == Relation::Place && permit.in_relation(Relation::Goal).count() > 1
        });
    }
    let times = said(|it| matches!(it, Referent::Time { .. }));
    let lengths = said(|it| matches!(it, Referent::Duration(_)));

    let dates: Vec<Date> = moments.iter().filter_map(|it| it.0).collect();
    let clock: Vec<u32> = moments.iter().filter_map(|it| it.1).collect();
    let is_said_day = |date: &Date| days.is_empty() || days.iter().any(|day| is_day(day, *date));
    let is_said_time = |time: &u32| times.is_empty() || times.iter().any(|said| is_time(said, *time));
    let days_apart =
        dates.first().zip(dates.last()).map_or(0, |(first, last)| (*last - *first).get_days().unsigned_abs().into());
    let minutes_apart = clock.first().zip(clock.last()).map_or(0, |(first, last)| i64::from(*last) - i64::from(*first));
    let length = (days_apart * DAY).saturating_add_signed(minutes_apart);
    // "Three days" may count both ends.
    let is_said_length = |it: &&Mention| matches!(it.referent, Referent::Duration(said) if said == length || said >= DAY && [days_apart * DAY, days_apart * DAY + DAY].contains(&said));
    let ends_right = if length == 0 || lengths.iter().any(is_said_length) {
        true
    } else if days.len() > 1 && days_apart > 0 {
        dates.last().is_some_and(is_said_day)
    } else if times.len() > 1 && days_apart == 0 {
        clock.last().is_some_and(is_said_time)
    } else {
        (moves || lengths.iter().all(|it| it.relation == Relation::Aside)) && (days.is_empty() || days_apart <= 1)
    };
    // A stay "from the 3rd to the 6th" doesn't begin on the 6th.
    let starts_at_end = days.len() == 2
        && dates.first().is_some_and(|date| {
            days.first().is_some_and(|first| first.relation == Relation::Source && !is_day(first, *date))
        });
    dates.first().is_none_or(is_said_day) && clock.first().is_none_or(is_said_time) && ends_right && !starts_at_end
}
