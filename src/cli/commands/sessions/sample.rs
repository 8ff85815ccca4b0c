use std::path::PathBuf;

use super::*;
use crate::ops::sessions::sample::{Format, sample};

/// Describe the format of a folder of transcripts, without quoting any conversation
#[derive(clap::Args)]
pub struct Args {
    /// A file or a folder
    path: PathBuf,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    ui.report(&sample(&args.path)?, |ui, sample| {
        for format in &sample.formats {
            print(ui, format);
        }
        if sample.formats.is_empty() {
            ui.notice("there is no file there");
        } else if sample.formats.iter().all(|format| format.sources.is_empty()) {
            ui.notice("no adapter reads these; convert them for `git lore sessions push`");
        }
    });
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, format: &Format) {
    let mut heading = format!(
        "*.{}: {}, {} bytes",
        one_line(&format.extension),
        count(format.files, "file"),
        format.bytes
    );
    if format.records > 0 {
        heading.push_str(&format!(", {} sampled", count(format.records, "record")));
    }
    if format.unreadable > 0 {
        heading.push_str(&format!(", {} unreadable", format.unreadable));
    }
    for source in &format.sources {
        heading.push_str(&format!("; `--source {source}` reads it"));
    }
    ui.line(heading);
    for (path, field) in &format.fields {
        let types: Vec<&str> = field.types.iter().copied().collect();
        let values: Vec<&str> = field.values.iter().map(String::as_str).collect();
        let values =
            if values.is_empty() { String::new() } else { format!(" ({})", values.join(", ")) };
        ui.line(format_args!("{:8} {path}: {}{values}", field.count, types.join(" or ")));
    }
    for (table, columns) in &format.tables {
        ui.line(format_args!("  table {}", one_line(&format!("{table} ({})", columns.join(", ")))));
    }
}
