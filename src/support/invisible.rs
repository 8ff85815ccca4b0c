//! Characters that a reader cannot see and a model can read.
//!
//! Emoji and some scripts need a few of them. Those pass one at a time, and only beside the
//! characters that they shape, so that no run of them can carry a message.

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const AS_EMOJI: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
/// England, Scotland and Wales are the only flags that are spelled in tags.
const FLAGS: [&str; 3] = [
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];
const FLAG_LENGTH: usize = FLAGS[0].len();

/// Unicode's default ignorable characters, and the marks of interlinear annotation.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// Whether `c`, which stands at that byte of the text, is invisible and shapes nothing there.
pub fn is_hidden(text: &str, at: usize, c: char) -> bool {
    is_invisible(c) && !is_needed(text, at, c)
}

pub fn has_hidden(text: &str) -> bool {
    !text.is_ascii() && text.char_indices().any(|(at, c)| is_hidden(text, at, c))
}

fn is_needed(text: &str, at: usize, c: char) -> bool {
    let mut earlier = text[..at].chars().rev();
    let before = earlier.next().unwrap_or(' ');
    let after = text[at + c.len_utf8()..].chars().next().unwrap_or(' ');
    if is_invisible(before) && !is_tag(c) {
        let follows_emoji = before == AS_EMOJI && earlier.next().is_some_and(is_emoji);
        return c == JOINER && follows_emoji && is_emoji(after);
    }
    match c {
        JOINER if is_emoji(before) && is_emoji(after) => true,
        JOINER | NON_JOINER => takes_joiners(before) || takes_joiners(after),
        '\u{200b}' => has_no_spaces(before) && has_no_spaces(after),
        '\u{fe0e}' | AS_EMOJI => {
            is_emoji(before) || after == KEYCAP && matches!(before, '0'..='9' | '#' | '*')
        }
        // Names in Japanese use these. The later selectors are those that would spell letters.
        '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e011f}' => is_ideograph(before),
        '\u{180b}'..='\u{180f}' => matches!(before, '\u{1820}'..='\u{18aa}'),
        _ => is_tag(c) && is_in_flag(text, at),
    }
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

fn is_in_flag(text: &str, at: usize) -> bool {
    (at.saturating_sub(FLAG_LENGTH - 1)..at)
        .filter_map(|start| text.get(start..start + FLAG_LENGTH))
        .any(|candidate| FLAGS.contains(&candidate))
}

fn is_emoji(c: char) -> bool {
    matches!(c,
        '©' | '®' | '‼' | '⁉' | '™' | 'ℹ' | '\u{2194}'..='\u{21aa}' | '\u{231a}'..='\u{23ff}' | 'Ⓜ'
        | '\u{25aa}'..='\u{27bf}' | '\u{2934}' | '\u{2935}' | '\u{2b05}'..='\u{2b55}' | '\u{3030}'
        | '\u{303d}' | '\u{3297}' | '\u{3299}' | '\u{1f000}'..='\u{1faff}')
}

/// Arabic and its neighbours, the scripts of India, Tibetan, Myanmar, Khmer, Mongolian and Adlam.
fn takes_joiners(c: char) -> bool {
    let is_of_script = matches!(c,
        '\u{600}'..='\u{dff}' | '\u{f00}'..='\u{109f}' | '\u{1780}'..='\u{18af}'
        | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{1e900}'..='\u{1e95f}');
    is_of_script && !is_invisible(c)
}

/// Thai, Lao, Myanmar and Khmer part their words with a space of no width.
fn has_no_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emoji_and_scripts_keep_what_they_need() {
        for text in [
            "👨\u{200d}👩\u{200d}👧 👩🏽\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 🏳\u{fe0f}\u{200d}⚧\u{fe0f}",
            "⚠\u{fe0f} 1\u{fe0f}\u{20e3} ™\u{fe0e}",
            &FLAGS.concat(),
            "می\u{200c}خواهم API\u{200c}ها",
            "क्\u{200d}ष ശ്രീന്\u{200d} ශ්\u{200d}රී",
            "ភាសា\u{200b}ខ្មែរ 葛\u{e0100}城 ᠠ\u{180b}",
        ] {
            assert!(!has_hidden(text), "{text:?}");
        }
    }

    #[test]
    fn runs_and_strays_are_hidden() {
        for text in [
            "a\u{e0068}",
            "\u{1f3f4}\u{e0068}\u{e0069}\u{e007f}",
            &format!("{}\u{e0068}", FLAGS[0]),
            "a\u{200d}b",
            "a\u{200b}b",
            "\u{200c}",
            "ی\u{200c}\u{200d}خ",
            "👨\u{200d}\u{200d}👩",
            "😀\u{fe0f}\u{fe0f}",
            "😀\u{e0158}",
            "😀\u{fe01}",
            "葛\u{e0158}",
            "葛\u{e0100}\u{e0101}",
            "1\u{fe0f}",
            "a\u{200f}",
            "a\u{2062}",
            "\u{3164}",
            "a\u{ad}b",
        ] {
            assert!(has_hidden(text), "{text:?}");
        }
    }
}
