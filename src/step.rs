//! What a hint or a notice tells its reader to do. Each front end has its own words for a step.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// Text in these three is a word for the shell, or empty if the reader is to choose it.
    Search(String),
    Show(String),
    Blame(String),
    Write,
    Supersede,
    Retract,
    Renew,
    Confirm,
    /// With the task as `SLUG/ID`.
    HandBack(String),
    /// An option of the call that was just made.
    Flag(&'static str),
    /// Anything that only the command line does, as the words after `git lore`.
    Run(String),
}

/// How one front end names steps.
pub type Wording = fn(&Step) -> String;

impl Step {
    pub fn as_command(&self) -> String {
        self.command("git lore")
    }

    pub fn as_global_command(&self) -> String {
        self.command("git lore --global")
    }

    pub fn as_personal_command(&self) -> String {
        self.command("git lore --personal")
    }

    fn command(&self, program: &str) -> String {
        let words = match self {
            Self::Flag(name) => return format!("`--{name}`"),
            Self::Search(query) => &format!("search {query}"),
            Self::Show(id) => &format!("show {id}"),
            Self::Blame(target) => &format!("blame {target}"),
            Self::Write => "write",
            Self::Supersede => "supersede",
            Self::Retract => "retract",
            Self::Renew => "verify ID --accept",
            Self::Confirm => "verify ID --held",
            Self::HandBack(task) => &format!("work release {task}"),
            Self::Run(words) => words,
        };
        format!("`{program} {}`", words.trim_end())
    }
}

/// Puts the steps in the places of the `{}` in a sentence.
pub fn fill(sentence: &str, steps: &[Step], say: Wording) -> String {
    let mut filled = String::new();
    for (at, piece) in sentence.splitn(steps.len() + 1, "{}").enumerate() {
        filled += piece;
        if let Some(step) = steps.get(at) {
            filled += &say(step);
        }
    }
    filled
}
