//! The main comparisons as a bar chart.

use std::fmt::Write;

use super::figures::duration;
use super::targets::Row;

const LABELS: f64 = 290.0;
const BARS: f64 = 300.0;
const ROW: usize = 46;

/// An SVG with a pair of bars per comparison, each pair scaled to its longer one.
pub fn draw(rows: &[Row]) -> String {
    let shown = |row: &&Row| {
        let of_rust = row.comparison.work.starts_with("rust_") && row.count == 10_000 && row.shared;
        (row.leads || of_rust) && row.peer > 0.0
    };
    let rows: Vec<_> = rows.iter().filter(shown).collect();
    let height = 50 + ROW * rows.len();
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"790\" height=\"{height}\" \
         font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text x=\"12\" y=\"24\" font-weight=\"bold\">Time per operation, with 200 GDScript \
         coroutines or 10,000 Rust ones; shorter is better</text>\n"
    );
    for (index, row) in rows.into_iter().enumerate() {
        let top = 44 + ROW * index;
        let label = row.comparison.label.replace('`', "");
        let _ = writeln!(svg, "<text x=\"12\" y=\"{}\">{label}</text>", top + 21);
        let peer = row.comparison.peer.1.replace('`', "");
        for (y, cost, colour, name) in [
            (top, row.ours, "#2b7bba", "ours"),
            (top + 17, row.peer, "#b4b8bf", &peer),
        ] {
            let width = (BARS * cost / row.ours.max(row.peer)).max(1.0);
            let _ = writeln!(
                svg,
                "<rect x=\"{LABELS}\" y=\"{y}\" width=\"{width:.1}\" height=\"15\" fill=\"{colour}\"/>\
                 <text x=\"{:.1}\" y=\"{}\">{}, {name}</text>",
                LABELS + width + 6.0,
                y + 12,
                duration(cost)
            );
        }
    }
    svg + "</svg>\n"
}
