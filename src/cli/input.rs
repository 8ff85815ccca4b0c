//! Text from a file, or from stdin for `-`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::support::files::OnPath;
use crate::support::text::decode;

const LONGEST_INPUT: u64 = 1 << 20;

pub fn read_input(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = if file.to_str() == Some("-") {
        std::io::stdin().take(LONGEST_INPUT + 1).read_to_end(&mut bytes)
    } else {
        File::open(file).and_then(|opened| opened.take(LONGEST_INPUT + 1).read_to_end(&mut bytes))
    };
    read.on("read", file)?;
    if bytes.len() as u64 > LONGEST_INPUT {
        let cause = format!("the input is too large, at over {} MiB", LONGEST_INPUT >> 20);
        return Err(Error::input(cause).with_hint("give less at a time; nothing was changed"));
    }
    decode(&bytes)
}
