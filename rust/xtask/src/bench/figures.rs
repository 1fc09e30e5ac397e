//! How figures are written in the tables.

use super::targets::{Bound, Row};

/// A ratio below this says more about the noise than about the cost.
const SMALLEST_RATIO: f64 = 0.001;

pub fn duration(nanos: f64) -> String {
    match nanos {
        ..0.05 => "lost in the noise".to_owned(),
        ..100.0 => format!("{nanos:.1} ns"),
        ..10_000.0 => format!("{nanos:.0} ns"),
        ..5_000_000.0 => format!("{:.0} µs", nanos / 1e3),
        _ => format!("{:.0} ms", nanos / 1e6),
    }
}

/// The figure of a row that is no ratio.
pub fn amount(row: &Row) -> Option<String> {
    match row.comparison.bound {
        Bound::Absolute(_, "") => Some(row.ours.to_string()),
        Bound::Absolute(_, unit) => Some(format!("{:.0} {unit}", row.ours)),
        Bound::Added(write) => Some(write(row.ours - row.peer)),
        Bound::Faster(_) | Bound::Ratio(_) => None,
    }
}

#[cfg(target_os = "linux")]
pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}

/// `None` for a size, and where the divisor is lost in the noise.
pub fn ratio(row: &Row) -> Option<String> {
    match row.comparison.bound {
        Bound::Faster(_) if row.ours > 0.0 && row.peer > 0.0 => {
            Some(format!("{}× as fast", two_digits(row.peer / row.ours)))
        }
        Bound::Ratio(_) if row.peer > 0.0 => Some(match row.ours / row.peer {
            ..SMALLEST_RATIO => format!("< {SMALLEST_RATIO}×"),
            ratio @ 0.1..10.0 => format!("{ratio:.2}×"),
            ratio => format!("{}×", two_digits(ratio)),
        }),
        _ => None,
    }
}

/// The target and whether it is met; empty where there is none.
pub fn verdict(row: &Row) -> String {
    let target = match row.comparison.bound {
        Bound::Faster(least) => format!("≥ {least}×"),
        Bound::Ratio(most) => format!("≤ {most}×"),
        Bound::Absolute(most, unit) => format!("≤ {most} {unit}").trim().to_owned(),
        Bound::Added(_) => String::new(),
    };
    match row.met() {
        Some(true) => format!("{target}, met"),
        Some(false) => format!("{target}, **missed**"),
        None => String::new(),
    }
}

fn two_digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.1e}").parse().unwrap_or(value);
    let decimals = (1.0 - rounded.log10().floor()).max(0.0) as usize;
    format!("{rounded:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_has_two_digits() {
        assert_eq!(
            [0.0544, 0.596, 0.999, 2.68, 9.96, 22.4, 186.0].map(two_digits),
            ["0.054", "0.60", "1.0", "2.7", "10", "22", "190"]
        );
    }
}
