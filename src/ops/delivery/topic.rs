//! What a prompt is about. Most prompts talk of chores, and so do many notes that they have no use for.

use crate::ops::recall::search::Hit;
use crate::search::fulltext::Analyzer;
use crate::search::index::is_common;

/// What people say in every project.
const CHORE_WORDS: &str = "amend branch build changelog ci comment commit conflict current docs \
    error fail git github implement issue latest lint main master merge open plan pr pull push \
    readme rebase repo repository review staged step test update worth";
/// By how many of the topic's words the note has.
const DOUBT_BY_SHARED: [f32; 2] = [0.4, 0.1];
/// For a note whose title and cue have none of them.
const DOUBT_OF_BODY: f32 = 0.1;
const DOUBT_OF_MEANING: f32 = 0.05;
/// The model finds a long text like many a note.
const DOUBT_OF_LENGTH: f32 = 0.45;
const USUAL_WORDS: f32 = 35.0;

pub struct Topic {
    terms: Vec<String>,
    words: usize,
}

impl Topic {
    pub fn of(prompt: &str) -> Self {
        let mut analyzer = Analyzer::new();
        let chores = analyzer.query_terms(CHORE_WORDS);
        let words = Vec::from_iter(prompt.split_whitespace().filter(|word| !word.contains("://")));
        let mut terms = analyzer.query_terms(&words.join(" "));
        terms.retain(|term| {
            !is_common(term) && !chores.contains(term) && term.starts_with(char::is_alphabetic)
        });
        Self { terms, words: words.len() }
    }

    /// How much better than usual the note must fit.
    pub fn doubt_of(&self, hit: &Hit) -> f32 {
        // The user's own notes are few, and are often about just such chores.
        if hit.claim.personal || hit.claim.global {
            return 0.0;
        }
        let head = format!("{}\n{}", hit.claim.subject, hit.cue);
        let shared = self.shared_with(&format!("{head}\n{}", hit.claim.object));
        let mut doubt = DOUBT_BY_SHARED.get(shared).copied().unwrap_or(0.0);
        if self.shared_with(&head) == 0 {
            doubt += DOUBT_OF_BODY;
        }
        if hit.score_parts.meaning.is_some() {
            let length = (self.words as f32 / USUAL_WORDS).max(1.0);
            doubt += DOUBT_OF_MEANING + DOUBT_OF_LENGTH * length.ln();
        }
        doubt
    }

    fn shared_with(&self, text: &str) -> usize {
        let own = Analyzer::new().terms(text);
        self.terms.iter().filter(|term| own.split(' ').any(|other| other == *term)).count()
    }
}
