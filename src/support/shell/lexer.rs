//! The words and operators of a shell's command line. Any text gives some, in one pass.

/// Longer ones come before those that they start with.
const OPERATORS: [&str; 20] = [
    "<<<", "<<-", "&>>", "&&", "||", "|&", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">", "|",
    "&", ";", "(", ")",
];
/// Deeper substitutions are not read, so that no line can overflow the stack.
const MOST_DEPTH: usize = 16;
/// What stands in a word for the output of a command.
const SUBSTITUTED: &str = "$()";

pub enum Token {
    /// Without its quotes.
    Word(String),
    /// The end of a line counts as `;`.
    Operator(&'static str),
    /// `stream` is the number before the operator.
    Redirection { stream: Option<u32>, operator: &'static str, target: String },
    /// What `$(...)`, `<(...)` or backquotes hold. It comes before the word that it is in.
    Substitution(Vec<Token>),
}

pub fn tokens(line: &str) -> Vec<Token> {
    Lexer { rest: line, depth: 0, delimiters: Vec::new(), tokens: Vec::new() }.run()
}

struct Lexer<'a> {
    rest: &'a str,
    /// How many substitutions lie around this text.
    depth: usize,
    /// Of the here-documents that begin with the next line.
    delimiters: Vec<String>,
    tokens: Vec<Token>,
}

impl Lexer<'_> {
    /// Reads to the end of the text, or of the substitution.
    fn run(&mut self) -> Vec<Token> {
        let mut open_groups = 0_usize;
        loop {
            self.skip_blanks();
            if self.rest.is_empty() {
                break;
            }
            if self.take("\n") {
                self.skip_here_documents();
                self.tokens.push(Token::Operator(";"));
                continue;
            }
            if self.rest.starts_with('#') {
                self.rest = self.rest.trim_start_matches(|next| next != '\n');
                continue;
            }
            let stream = self.stream();
            let token = match self.operator() {
                Some(")") if open_groups == 0 && self.depth > 0 => break,
                Some(operator) if operator.contains(['<', '>']) => {
                    self.redirection(stream, operator)
                }
                Some(operator) => {
                    match operator {
                        "(" => open_groups += 1,
                        ")" => open_groups = open_groups.saturating_sub(1),
                        _ => {}
                    }
                    Token::Operator(operator)
                }
                None => Token::Word(self.word()),
            };
            self.tokens.push(token);
        }
        std::mem::take(&mut self.tokens)
    }

    fn take(&mut self, start: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(start) else { return false };
        self.rest = rest;
        true
    }

    fn next_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn take_until(&mut self, end: char) -> String {
        let (text, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        text.to_owned()
    }

    fn skip_blanks(&mut self) {
        while self.take(" ") || self.take("\t") || self.take("\r") || self.take("\\\n") {}
    }

    fn skip_here_documents(&mut self) {
        for delimiter in std::mem::take(&mut self.delimiters) {
            while !self.rest.is_empty()
                && self.take_until('\n').trim_matches(['\t', '\r']) != delimiter
            {}
        }
    }

    fn stream(&mut self) -> Option<u32> {
        let after = self.rest.trim_start_matches(|next: char| next.is_ascii_digit());
        if !after.starts_with(['<', '>']) {
            return None;
        }
        let number = self.rest.strip_suffix(after)?.parse().ok()?;
        self.rest = after;
        Some(number)
    }

    fn operator(&mut self) -> Option<&'static str> {
        if self.rest.starts_with("<(") || self.rest.starts_with(">(") {
            return None;
        }
        OPERATORS.into_iter().find(|operator| self.take(operator))
    }

    fn redirection(&mut self, stream: Option<u32>, operator: &'static str) -> Token {
        self.skip_blanks();
        let target = self.word();
        if matches!(operator, "<<" | "<<-") {
            self.delimiters.push(target.clone());
        }
        Token::Redirection { stream, operator, target }
    }

    fn word(&mut self) -> String {
        let mut word = String::new();
        loop {
            if self.take("<(") || self.take(">(") {
                self.substitution(&mut word);
            } else if self.take("$'") {
                self.escaped_text(&mut word);
            } else if self.rest.starts_with(|next| " \t\r\n;&|<>()".contains(next)) {
                return word;
            } else if !self.expansion(&mut word) {
                match self.next_character() {
                    None => return word,
                    Some('\'') => word += &self.take_until('\''),
                    Some('"') => self.double_quoted(&mut word),
                    Some('\\') => word.extend(self.next_character().filter(|next| *next != '\n')),
                    Some(plain) => word.push(plain),
                }
            }
        }
    }

    fn double_quoted(&mut self, word: &mut String) {
        loop {
            if self.take("\\\n") || self.expansion(word) {
                continue;
            }
            match self.next_character() {
                None | Some('"') => return,
                Some('\\') if self.rest.starts_with(['"', '\\', '$', '`']) => {
                    word.extend(self.next_character());
                }
                Some(plain) => word.push(plain),
            }
        }
    }

    /// The inside of `$'...'`.
    fn escaped_text(&mut self, word: &mut String) {
        loop {
            match self.next_character() {
                None | Some('\'') => return,
                Some('\\') if self.take("n") => word.push('\n'),
                Some('\\') if self.take("t") => word.push('\t'),
                Some('\\') => word.extend(self.next_character()),
                Some(plain) => word.push(plain),
            }
        }
    }

    /// Whether one starts here. It is then read.
    fn expansion(&mut self, word: &mut String) -> bool {
        if self.take("$((") {
            // Its `<<` starts no here-document.
            self.rest = self.rest.split_once("))").map_or("", |(_, rest)| rest);
            *word += SUBSTITUTED;
        } else if self.take("$(") {
            self.substitution(word);
        } else if self.take("${") {
            *word += &format!("${{{}}}", self.take_until('}'));
        } else if self.take("`") {
            let inside = self.take_until('`');
            self.nested(&inside);
            *word += SUBSTITUTED;
        } else {
            return false;
        }
        true
    }

    fn substitution(&mut self, word: &mut String) {
        self.rest = self.nested(self.rest);
        *word += SUBSTITUTED;
    }

    /// Reads a substitution from the start of the text, and returns what follows it.
    fn nested<'b>(&mut self, text: &'b str) -> &'b str {
        if self.depth >= MOST_DEPTH {
            return "";
        }
        let depth = self.depth + 1;
        let mut inner = Lexer { rest: text, depth, delimiters: Vec::new(), tokens: Vec::new() };
        self.tokens.push(Token::Substitution(inner.run()));
        inner.rest
    }
}
