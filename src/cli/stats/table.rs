//! Counts as tables for a terminal.

use autogate::Decision;
use unicode_width::UnicodeWidthStr;

use super::MAX_ROWS;
use super::tally::Counts;
use crate::cli::style::{Style, fit_end, grouped};

const MAX_NAME_COLUMNS: usize = 30;
const BAR_COLUMNS: u64 = 30;

/// A heading and its rows, in the order to show them.
pub type Table = (&'static str, Vec<(String, Counts)>);

pub fn page(all: Counts, tables: &[Table], style: Style) -> String {
    let names = tables.iter().flat_map(|(_, rows)| rows.iter().take(MAX_ROWS)).map(|(name, _)| name.width());
    let name_columns = names.max().unwrap_or_default().clamp(12, MAX_NAME_COLUMNS);
    let number_columns = grouped(all.total()).len().max(5);
    let row = |name: &str, cells: [String; 5]| {
        let name = fit_end(name, name_columns);
        format!("{name}{}  {}\n", " ".repeat(name_columns.saturating_sub(name.width())), cells.join(" "))
    };
    let cells = |counts: Counts| {
        [counts.allow, counts.defer, counts.ask, counts.deny, counts.prompts_saved].map(|number| {
            let cell = format!("{:>number_columns$}", grouped(number));
            if number == 0 { style.faint(&cell) } else { cell }
        })
    };

    let mut page = summary(all, number_columns, style);
    for (heading, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        let headings = ["allow", "defer", "ask", "deny", "saved"].map(|name| format!("{name:>number_columns$}"));
        page += &format!("\n{}\n", style.bold(row(heading, headings).trim_end()));
        let (shown, others) = rows.split_at(rows.len().min(MAX_ROWS));
        page.extend(shown.iter().map(|(name, counts)| row(name, cells(*counts))));
        if !others.is_empty() {
            let mut rest = Counts::default();
            others.iter().for_each(|(_, counts)| rest += *counts);
            page += &row(&format!("{} more", others.len()), cells(rest));
        }
    }
    page
}

fn summary(all: Counts, number_columns: usize, style: Style) -> String {
    let total = all.total();
    let plural = |number| if number == 1 { "" } else { "s" };
    let mut text = style.bold(&format!(
        "{} verdict{}, {} prompt{} saved",
        grouped(total),
        plural(total),
        grouped(all.prompts_saved),
        plural(all.prompts_saved)
    )) + "\n";
    if all.observed > 0 {
        text += &format!("{} only observed: the agent's own settings decided.\n", grouped(all.observed));
    }
    text += "\n";
    for decision in Decision::ALL {
        let number = all.get(decision);
        let bar = style.tint(decision, &"■".repeat((number * BAR_COLUMNS).div_ceil(total) as usize));
        let share = 100.0 * number as f64 / total as f64;
        let line = format!("{}  {:>number_columns$}  {share:5.1}%  {bar}", style.label(decision), grouped(number));
        text += &format!("{}\n", line.trim_end());
    }
    text
}
