//! Dates as PGN files spell them, whole or in part.

/// `12 × year + month − 1`.
pub type Month = u32;

const MONTH_NAMES: [&[u8]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];

/// Zero stands for a month or day that is not known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    year: u32,
    month: u32,
    day: u32,
}

/// A date that names no day for certain, such as `01/02/2024`.
#[derive(Debug, PartialEq)]
pub struct Unclear;

impl Date {
    /// Reads year-first dates, dotted day-first dates, English month names, and any order that only one reading fits.
    pub fn parse(text: &[u8]) -> Result<Option<Date>, Unclear> {
        let mut fields = text.split(|&c| !c.is_ascii_alphanumeric() && c != b'?').filter(|field| !field.is_empty());
        let [a, b, c] = [(); 3].map(|()| fields.next().unwrap_or(b"?"));
        let (year, month, day) = if a.len() == 8 && number(a).is_some() {
            (&a[..4], &a[4..6], &a[6..])
        } else if a.len() == 4 && named(a).is_none() {
            (a, b, c.get(..2).unwrap_or(c))
        } else if b.len() == 4 && named(b).is_none() {
            (b, a, &b"?"[..])
        } else if c.len() != 4 {
            return if text.iter().any(u8::is_ascii_alphanumeric) { Err(Unclear) } else { Ok(None) };
        } else if named(a).is_some() || number(b) > Some(12) {
            (c, a, b)
        } else if named(b).is_some() || text.contains(&b'.') || number(a).is_none_or(|day| day > 12) || a == b {
            (c, b, a)
        } else {
            return Err(Unclear);
        };
        let Some(year) = number(year).filter(|&year| year > 0) else { return Ok(None) };
        let (month, day) = (number(month).or_else(|| named(month)).unwrap_or(0), number(day).unwrap_or(0));
        if month > 12 || day > 31 { Err(Unclear) } else { Ok(Some(Date { year, month, day })) }
    }

    pub fn month(self) -> Option<Month> {
        (self.month > 0).then(|| 12 * self.year + self.month - 1)
    }

    /// Whether this date, as far as it is known, is within a time zone's offset of `utc_date`.
    pub fn may_be_local_form_of(self, utc_date: Date) -> bool {
        // Each month counts as 31 days, so consecutive days differ by up to 4.
        let get_range = |date: Date| {
            let ordinal = |month: u32, day: u32| 31 * (12 * date.year + month) + day;
            match (date.month, date.day) {
                (0, _) => (ordinal(1, 1), ordinal(12, 31)),
                (month, 0) => (ordinal(month, 1), ordinal(month, 31)),
                (month, day) => (ordinal(month, day), ordinal(month, day)),
            }
        };
        let ((first, last), (utc_first, utc_last)) = (get_range(self), get_range(utc_date));
        first <= utc_last + 4 && utc_first <= last + 4
    }

    /// Appends `2024-01-31`, or as much of it as is known.
    pub fn write(self, out: &mut String) {
        let digit = |n: u32| char::from(b'0' + (n % 10) as u8);
        out.extend([1000, 100, 10, 1].map(|unit| digit(self.year / unit)));
        for part in [self.month, self.day].into_iter().take_while(|&part| part > 0) {
            out.extend(['-', digit(part / 10), digit(part)]);
        }
    }
}

/// The month of a date that [`Date::write`] wrote.
pub fn month_of(iso: &str) -> Option<Month> {
    let (year, month) = (number(iso.as_bytes().get(..4)?)?, number(iso.as_bytes().get(5..7)?)?);
    (1..=12).contains(&month).then(|| 12 * year + month - 1)
}

pub fn month_name(month: Month) -> String {
    format!("{:04}-{:02}", month / 12, month % 12 + 1)
}

/// `23:01:03` in milliseconds since midnight.
pub fn time_of_day(text: &[u8]) -> Option<i32> {
    let [h, m, s] = [0, 3, 6].map(|at| text.get(at..at + 2).and_then(number));
    let seconds = 3600 * h? + 60 * m? + s?;
    (seconds < 86_400).then_some(1000 * seconds as i32)
}

/// A whole number of one to nine digits.
pub fn number(text: &[u8]) -> Option<u32> {
    if text.is_empty() || text.len() > 9 {
        return None;
    }
    text.iter().try_fold(0, |sum, &c| c.is_ascii_digit().then(|| 10 * sum + u32::from(c - b'0')))
}

fn named(text: &[u8]) -> Option<u32> {
    let start = text.get(..3).filter(|start| start[0].is_ascii_alphabetic())?;
    MONTH_NAMES.iter().position(|name| start.eq_ignore_ascii_case(name)).map(|at| at as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn iso(text: &str) -> Result<Option<String>, Unclear> {
        Ok(Date::parse(text.as_bytes())?.map(|date| {
            let mut out = String::new();
            date.write(&mut out);
            out
        }))
    }

    #[test]
    fn a_date_with_one_reading_is_read() {
        for text in
            ["2024.01.15", "2024-1-15", "20240115", "15.01.2024", "01/15/2024", "15 Jan 2024", "January 15, 2024"]
        {
            assert_eq!(iso(text), Ok(Some("2024-01-15".into())), "{text}");
        }
    }

    #[test]
    fn unknown_parts_are_left_out() {
        assert_eq!(iso("2024.01.??"), Ok(Some("2024-01".into())));
        assert_eq!(iso("1997.??.15"), Ok(Some("1997".into())));
        assert_eq!(iso("????.??.??"), Ok(None));
    }

    #[test]
    fn a_date_with_two_readings_or_none_is_unclear() {
        for text in ["01/02/2024", "2024.13.01", "15.01.24", "yesterday"] {
            assert_eq!(iso(text), Err(Unclear), "{text}");
        }
    }

    #[test]
    fn a_month_is_written_as_it_is_read() {
        assert_eq!(month_of("2024-12-31").map(month_name).as_deref(), Some("2024-12"));
        assert_eq!(month_of("2024-12"), Date::parse(b"2024.12.01").unwrap().and_then(Date::month));
        assert_eq!((month_of("2024"), month_of("2024-13")), (None, None));
    }

    #[test]
    fn a_time_of_day_is_in_milliseconds() {
        assert_eq!(time_of_day(b"01:02:03"), Some(3_723_000));
        assert_eq!((time_of_day(b"24:00:00"), time_of_day(b"1:02")), (None, None));
    }
}
