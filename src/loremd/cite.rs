//! An anchor as an entry has it: a place for people, and hashes for the program.

use crate::model::Anchor;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cite {
    /// `PATH`, `PATH:A-B` or `PATH#SYMBOL`, as it was cited.
    pub place: String,
    /// Words of the form `name=value`. `None` for a place that somebody has typed.
    pub hashes: Option<String>,
}

impl Cite {
    pub fn of(anchor: &Anchor) -> Self {
        let mut anchor = anchor.clone();
        anchor.take_lines();
        let Anchor { path, symbol, start, end, .. } = &anchor;
        let span = start.zip(*end).map(|(start, end)| format!("{start}-{end}"));
        let mut words = Vec::new();
        let place = match (symbol, &span) {
            (None, Some(_)) if anchor.digest.is_none() && start == end => {
                format!("{path}:{}", start.unwrap_or(1))
            }
            (None, Some(span)) if anchor.digest.is_none() => format!("{path}:{span}"),
            (Some(symbol), _) => {
                words.push(format!("symbol={}", span.unwrap_or_default()));
                format!("{path}#{symbol}")
            }
            (None, _) => {
                words.push(format!("file={}", span.unwrap_or_default()));
                path.clone()
            }
        };
        let number = |number: Option<u32>| number.map(|number| number.to_string());
        let values = [
            ("lines", anchor.lines_hash),
            ("shape", anchor.shape),
            ("digest", anchor.digest),
            ("copies", number(anchor.copies)),
            ("before", number(anchor.blank_before)),
            ("after", number(anchor.blank_after)),
        ];
        words.extend(
            values.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?))),
        );
        Self { place, hashes: Some(words.join(" ")) }
    }

    /// `None` without hashes, or if they make no sense.
    pub fn anchor(&self) -> Option<Anchor> {
        let words = self.hashes.as_deref()?;
        let value = |name: &str| {
            words.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
        };
        let (path, symbol, span) = if let Some(span) = value("symbol") {
            let (path, symbol) = self.place.rsplit_once('#')?;
            (path, Some(symbol.to_owned()), span)
        } else if let Some(span) = value("file") {
            (self.place.as_str(), None, span)
        } else {
            let (path, span) = self.place.rsplit_once(':')?;
            (path, None, span)
        };
        let (start, end) = span.split_once('-').unwrap_or((span, span));
        let number = |name: &str| value(name)?.parse().ok();
        Some(Anchor {
            path: path.to_owned(),
            start: start.parse().ok(),
            end: end.parse().ok(),
            symbol,
            copies: number("copies"),
            digest: value("digest").map(str::to_owned),
            shape: value("shape").map(str::to_owned),
            lines_hash: value("lines").map(str::to_owned),
            blank_before: number("before"),
            blank_after: number("after"),
            ..Anchor::default()
        })
    }
}
