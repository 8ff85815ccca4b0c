//! Parsing YAML that may come from anyone.

use saphyr::{LoadableYamlNode, MarkedYaml};

/// The parser limits how deep brackets nest, but not blocks, which would overflow the stack.
const MARGIN_LIMIT: usize = 400;

/// The documents of the text. The error says why it will not parse.
pub fn documents(text: &str) -> Result<Vec<MarkedYaml<'_>>, String> {
    let margin = |line: &str| line.find(|c| !" \t-?:".contains(c)).unwrap_or(line.len());
    if let Some(at) = text.lines().position(|line| margin(line) > MARGIN_LIMIT) {
        return Err(format!("line {} is nested too deeply", at + 1));
    }
    MarkedYaml::load_from_str(text).map_err(|error| error.to_string())
}
