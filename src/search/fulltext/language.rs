//! Telling languages apart. Every indexed text needs a stemmer, so a quick guess chooses that: by a
//! word's script, and within the Latin script by a text's small words.

use std::sync::LazyLock;

use frostem::Algorithm;
use rustc_hash::FxHashMap;
use whatlang::{Detector, Lang};

/// Stands between a language's code and a stem of that language.
pub const MARK: char = '>';
/// A text shows its language in its first words.
const WORDS_READ: usize = 24;
const BYTES_READ: usize = 16 * WORDS_READ;
/// After this many English small words, no more are read.
const SURELY_ENGLISH: u8 = 3;
/// A letter of a language's own counts as this many of its small words.
const LETTER_POINTS: u8 = 2;
/// The confidence from which a text is not taken for English.
const SURELY_OTHER: f64 = 0.5;
/// Its place in [`LATIN`].
pub const ENGLISH: usize = 0;

pub struct LatinLanguage {
    pub code: &'static str,
    pub algorithm: Algorithm,
    /// Without accents, and of at most eight bytes.
    small_words: &'static str,
    letters: &'static str,
}

/// English is first, and wins a tie.
pub static LATIN: [LatinLanguage; 6] = [
    LatinLanguage {
        code: "",
        algorithm: Algorithm::English,
        small_words: "and are be by for from in is it not of on or that the this to when with",
        letters: "",
    },
    LatinLanguage {
        code: "de",
        algorithm: Algorithm::German,
        small_words: "auf aus bei das dem den der des die ein eine einen fur im in ist mit nach \
            nicht sich sind und von vor wenn werden wird zu",
        letters: "äöüß",
    },
    LatinLanguage {
        code: "es",
        algorithm: Algorithm::Spanish,
        small_words: "al antes como con cuando de del el en es hay la las los para por que se sin \
            un una",
        letters: "ñ¿¡áíóú",
    },
    LatinLanguage {
        code: "fr",
        algorithm: Algorithm::French,
        small_words: "au aux avant avec ce dans de des du en est et faut il la le les ne pas pour \
            que qui sont sur un une",
        letters: "àâçèéêîôùœ",
    },
    LatinLanguage {
        code: "it",
        algorithm: Algorithm::Italian,
        small_words: "che con da dei del della delle di gli il in la le nel non per prima si sono \
            un una",
        letters: "àèìòù",
    },
    LatinLanguage {
        code: "pt",
        algorithm: Algorithm::Portuguese,
        small_words: "antes ao as com da das de do dos em na nao os para por quando que se um uma",
        letters: "ãõçê",
    },
];

/// For each small word, a bit for each language that has it.
static SMALL_WORDS: LazyLock<FxHashMap<u64, u8>> = LazyLock::new(|| {
    let mut words = FxHashMap::default();
    for (number, language) in LATIN.iter().enumerate() {
        for word in language.small_words.split(' ').filter_map(packed) {
            *words.entry(word).or_default() |= 1 << number;
        }
    }
    words
});

/// A short word in lower case as one number, which is quicker to look up than text.
fn packed(word: &str) -> Option<u64> {
    if word.len() > size_of::<u64>() {
        return None;
    }
    Some(word.bytes().fold(0, |bits, byte| bits << 8 | u64::from(byte.to_ascii_lowercase())))
}

/// A bit for each language of [`LATIN`] in which this is a small word.
pub fn small_in(word: &str) -> u8 {
    packed(word).and_then(|word| SMALL_WORDS.get(&word).copied()).unwrap_or(0)
}

/// The text's place in [`LATIN`]. A wrong guess loses only word forms, since a query tries all.
pub fn of_text(text: &str) -> usize {
    let start = &text[..text.floor_char_boundary(BYTES_READ)];
    let mut points = [0; LATIN.len()];
    for word in start.split_ascii_whitespace().take(WORDS_READ) {
        let languages = small_in(word);
        for (number, sum) in points.iter_mut().enumerate() {
            *sum += (languages >> number) & 1;
        }
        if points[ENGLISH] == SURELY_ENGLISH {
            break;
        }
    }
    if !start.is_ascii() {
        for (sum, language) in points.iter_mut().zip(&LATIN).skip(1) {
            if start.contains(|c| language.letters.contains(c)) {
                *sum += LETTER_POINTS;
            }
        }
    }
    // One foreign word proves nothing, and an English one counts double against a foreign name.
    points[ENGLISH] = (2 * points[ENGLISH]).max(1);
    // The last of equals wins, so the search runs backwards.
    (0..LATIN.len()).rev().max_by_key(|number| points[*number]).unwrap_or(ENGLISH)
}

/// The stemmer of the most written language in the word's script, if that is not Latin.
pub fn of_script(word: &str) -> Option<Algorithm> {
    match word.chars().next()? {
        '\u{370}'..='\u{3ff}' => Some(Algorithm::Greek),
        '\u{400}'..='\u{4ff}' => Some(Algorithm::Russian),
        '\u{600}'..='\u{6ff}' => Some(Algorithm::Arabic),
        '\u{900}'..='\u{97f}' => Some(Algorithm::Hindi),
        _ => None,
    }
}

/// A short English text is often taken for some other language, and seldom with confidence.
pub fn is_english(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(BYTES_READ)];
    let likeliest = match whatlang::detect_lang(start) {
        None => return false,
        Some(Lang::Eng) => return true,
        Some(other) => other,
    };
    let between_the_two = Detector::with_allowlist(vec![Lang::Eng, likeliest]).detect(start);
    between_the_two
        .is_some_and(|guess| guess.lang() == Lang::Eng || guess.confidence() < SURELY_OTHER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_is_told_from_languages_that_have_no_stemmer_here() {
        for english in ["undo that last edit please", "why is the build slow", "fix getUserById"] {
            assert!(is_english(english), "{english}");
        }
        for other in [
            "Ganti warna tombol ini menjadi merah",
            "Zet het menu aan de linkerkant",
            "Usuń nieużywaną funkcję",
            "Poista tarpeeton funktio",
            "Mach den Knopf bitte blau",
            "把按钮改成蓝色",
            "Удали эту функцию",
        ] {
            assert!(!is_english(other), "{other}");
        }
    }
}
