//! Which rows a run measures.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::targets::{self, Row};

#[derive(clap::Args, Default)]
pub struct Choice {
    /// Run only the benchmarks whose name contains one of these, such as `new_owner`, `script` or `growth`
    filters: Vec<String>,
    /// Run only the rows with this count, such as 200 or 10000
    #[arg(long)]
    count: Option<u64>,
    /// Run only the rows with one owner for all coroutines, or with one each
    #[arg(long, value_parser = ["one", "each"])]
    owners: Option<String>,
}

impl Choice {
    pub fn wants(&self, row: &Row) -> bool {
        let named = |filter| row.comparison.work.contains(filter);
        (self.filters.is_empty() || self.filters.iter().any(named))
            && self.count.is_none_or(|count| count == row.count)
            && self.owners.as_ref().is_none_or(|it| it == row.owners())
    }

    /// The chosen rows. It is an error if there is none, or if a filter matches none.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = targets::rows();
        let names: BTreeSet<_> = rows.iter().map(|row| row.comparison.work).collect();
        rows.retain(|row| self.wants(row));
        let matches = |filter| rows.iter().any(|row| row.comparison.work.contains(filter));
        ensure!(
            !rows.is_empty() && self.filters.iter().all(matches),
            "no row has such a name, count and owners. The names are: {}",
            Vec::from_iter(names).join(", ")
        );
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::super::plays;
    use super::*;

    fn named(filters: &[&str]) -> Choice {
        Choice {
            filters: filters.iter().map(|&filter| filter.to_owned()).collect(),
            ..Choice::default()
        }
    }

    #[test]
    fn one_row_can_be_chosen() {
        let choice = Choice {
            count: Some(100),
            owners: Some("each".into()),
            ..named(&["script_start"])
        };
        let plays = plays::of(&choice.rows().unwrap());
        assert_eq!(
            Vec::from_iter(plays.iter().flat_map(|play| &play.args)),
            ["--count=100", "--owners=each", "--work=script_start"]
        );
    }

    #[test]
    fn a_filter_that_matches_nothing_is_an_error() {
        assert!(named(&["lookup", "growth"]).rows().is_ok());
        assert!(named(&["lookup", "grwoth"]).rows().is_err());
    }
}
