//! A user's refusal of a tool call, which comes as that call's result.

use serde_json::Value;

/// How Claude Code and OpenCode start such a result, and what they put before the user's words.
const FORMS: [(&str, &str); 2] = [
    ("The user doesn't want to proceed with this tool use.", "the user said:"),
    ("The user rejected permission to use this specific tool call", "following feedback:"),
];
/// Claude Code's own words, in the place of the user's and after them.
const HARNESS_WORDS: [&str; 2] =
    ["The user wants to clarify these questions.", "Note: The user's next message"];

/// What the user typed, which may be nothing. `None` if the result is no refusal.
pub fn reason(result: &str) -> Option<&str> {
    let result = result.strip_prefix("Error: ").unwrap_or(result);
    let (_, lead) = FORMS.iter().find(|(opening, _)| result.starts_with(opening))?;
    let Some((_, words)) = result.split_once(lead) else { return Some("") };
    let end = HARNESS_WORDS.iter().filter_map(|own| words.find(own)).min();
    Some(words[..end.unwrap_or(words.len())].trim())
}

/// The same for a line of Claude Code's transcript. No hook is called for a refusal.
pub fn reason_in_record(line: &str) -> Option<String> {
    if !line.contains(FORMS[0].0) {
        return None;
    }
    let record: Value = serde_json::from_str(line).ok()?;
    let blocks = record["message"]["content"].as_array()?;
    let mut results = blocks.iter().filter(|block| block["type"] == "tool_result");
    results.find_map(|result| {
        let content = &result["content"];
        reason(content.as_str().or(content[0]["text"].as_str())?).map(str::to_owned)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_own_words_are_the_reason() {
        let claude = format!("{} To tell you how to proceed, the user said:\n", FORMS[0].0);
        let opencode = format!("{} with the following feedback: ", FORMS[1].0);
        for (result, expected) in [
            (format!("{claude}use pnpm\n\n{} may contain", HARNESS_WORDS[1]), Some("use pnpm")),
            (format!("{claude}{} This means", HARNESS_WORDS[0]), Some("")),
            (format!("{} STOP and wait.", FORMS[0].0), Some("")),
            (format!("{opencode}use pnpm"), Some("use pnpm")),
            (format!("12: {claude}use pnpm"), None),
        ] {
            assert_eq!(reason(&result), expected, "{result}");
        }
    }
}
