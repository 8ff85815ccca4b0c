//! Cutting text into the model's tokens, as BERT's uncased tokenizer does.
//!
//! A prompt's hook has a few milliseconds for this. The crates for it take longer than that to load
//! the vocabulary, or treat CJK, emoji and control characters differently.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer};
use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

/// The model was trained on no longer texts.
const TOKEN_LIMIT: usize = 128;
/// A longer word is unknown.
const LONGEST_WORD: usize = 100;
/// In the vocabulary, it marks a piece that does not start a word.
const CONTINUATION: &str = "##";
const UNKNOWN: i32 = 100;
const START: i32 = 101;
const END: i32 = 102;

#[derive(Deserialize)]
pub struct Tokenizer {
    model: WordPieces,
}

#[derive(Deserialize)]
struct WordPieces {
    vocab: FxHashMap<Piece, i32>,
}

/// The hash of a piece's text, which spares an allocation for each.
#[derive(PartialEq, Eq, Hash)]
struct Piece(u64);

impl Piece {
    fn of(text: &str) -> Self {
        Self(FxBuildHasher.hash_one(text))
    }
}

impl<'de> Deserialize<'de> for Piece {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        Ok(Self::of(&Text::deserialize(deserializer)?.0))
    }
}

impl Tokenizer {
    /// From the text of `tokenizer.json`.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn tokens(&self, text: &str) -> Vec<i32> {
        let mut tokens = vec![START];
        for word in spaced(text).split_whitespace() {
            tokens.extend(self.pieces(word).unwrap_or_else(|| vec![UNKNOWN]));
        }
        tokens.truncate(TOKEN_LIMIT - 1);
        tokens.push(END);
        tokens
    }

    /// Takes the longest known piece each time. `None` if some part of the word has none.
    fn pieces(&self, word: &str) -> Option<Vec<i32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { CONTINUATION };
            let mut ends = rest.char_indices().rev().map(|(at, c)| at + c.len_utf8());
            let (end, id) = ends.find_map(|end| {
                let id = self.model.vocab.get(&Piece::of(&format!("{prefix}{}", &rest[..end])))?;
                Some((end, *id))
            })?;
            pieces.push(id);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}

/// In lower case, without accents and invisible characters, and with spaces around each mark and
/// ideograph.
fn spaced(text: &str) -> String {
    let is_kept = |c: &char| matches!(c, '\t' | '\n' | '\r') || !c.is_other() && *c != '\u{fffd}';
    let letters = text.chars().filter(is_kept).nfd().filter(|c| !c.is_mark_nonspacing());
    let mut spaced = String::new();
    for c in letters.flat_map(char::to_lowercase) {
        if c.is_ascii_punctuation() || c.is_punctuation() || is_ideograph(c) {
            spaced.extend([' ', c, ' ']);
        } else {
            spaced.push(c);
        }
    }
    spaced
}

fn is_ideograph(c: char) -> bool {
    matches!(
        u32::from(c),
        0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x20000..=0x2A6DF
            | 0x2A700..=0x2B81F
            | 0x2B920..=0x2CEAF
            | 0x2F800..=0x2FA1F
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected ids are those that Hugging Face's `tokenizers` gives for the same file.
    #[test]
    #[ignore = "needs the model's files in $GIT_LORE_MODEL"]
    fn tokens_equal_those_of_the_models_own_tokenizer() {
        let path = format!("{}/tokenizer.json", std::env::var("GIT_LORE_MODEL").unwrap());
        let tokenizer = Tokenizer::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
        let too_long = "x".repeat(101) + " y";
        let cases: [(&str, &[i32]); 7] = [
            ("Hello, wörld! İstanbul ǅ", &[7592, 1010, 2088, 999, 9960, 100]),
            ("日本語のテスト", &[1864, 1876, 1950, 1671, 30239, 30233, 30240]),
            (
                "한국어 中文abc",
                &[1469, 30006, 30021, 29991, 30014, 30020, 29999, 30008, 1746, 1861, 5925],
            ),
            ("a😀b 👩\u{200d}👩\u{200d}👧 ok", &[100, 100, 7929]),
            (
                "ab\u{7}cd\u{200d}ef\0g\u{fffd}h\u{85}i\u{b}j\u{a0}k\u{2028}l",
                &[5925, 3207, 2546, 28891, 3501, 1047, 1048],
            ),
            (
                "foo_bar() $x ~ “q” ΟΔΟΣ",
                &[
                    29379, 1035, 3347, 1006, 1007, 1002, 1060, 1066, 1523, 1053, 1524, 1169, 29722,
                    29730, 29733,
                ],
            ),
            (&too_long, &[100, 1061]),
        ];
        for (text, ids) in cases {
            assert_eq!(tokenizer.tokens(text), [&[START], ids, &[END]].concat(), "{text}");
        }
    }
}
