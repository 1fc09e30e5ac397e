//! The long table: every row, with its times.

use std::fmt::Write;

use super::figures::{self, duration};
use super::targets::Row;

/// A Markdown table.
pub fn table(rows: &[Row]) -> String {
    let mut table = "| Name | Work | Count | Owners | Ours | Peer | Ratio | Target |\n".to_owned();
    table.push_str("|---|---|--:|---|--:|---|--:|---|\n");
    for row in rows {
        let comparison = row.comparison;
        let [ours, peer] = match figures::amount(row) {
            Some(amount) => [amount, String::new()],
            None => [
                duration(row.ours),
                format!("{} ({})", duration(row.peer), comparison.peer.1),
            ],
        };
        let _ = writeln!(
            table,
            "| `{}` | {} | {} | {} | {ours} | {peer} | {} | {} |",
            comparison.work,
            comparison.label,
            row.count,
            row.owners(),
            figures::ratio(row).unwrap_or_default(),
            figures::verdict(row),
        );
    }
    table
}

#[cfg(test)]
mod tests {
    use super::super::samples::tests::samples;
    use super::super::targets::evaluate;
    use super::*;

    #[test]
    fn a_cost_that_is_lost_in_the_noise_gives_no_ratio() {
        let table = |ours, peer| {
            table(&evaluate(&samples(
                "rust_step",
                &[("ours", ours, 10_000), peer],
            )))
        };
        let floor = table(5.5, ("floor", -1.5, 10_000));
        assert!(
            floor.contains("| 5.5 ns | lost in the noise (the floor) |  |"),
            "{floor}"
        );
        let task = table(-1.0, ("task", 900.0, 10_000));
        assert!(
            task.contains("| lost in the noise | 900 ns (`godot::task`) |  |"),
            "{task}"
        );
    }
}
