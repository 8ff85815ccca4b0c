//! How compilers, test runners, linters and shells say that something failed.
//!
//! Each pattern fits a line from its start, with its indentation, so that source code fits none.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// A tool's own word that it failed.
const VERDICTS: &[&str] = &[
    // rustc, cargo and nextest
    r"error\[E\d+\]: |error: (could not compile|test failed)|test result: FAILED| +FAIL \[",
    // gcc, clang, javac, mypy and the linker
    r"[^\s:]+:\d+(:\d+)?: (fatal )?error: |collect2: error|\S+ undefined reference to ",
    // tsc and MSBuild
    r"(\S+(\(\d+,\d+\): |:\d+:\d+ - ))?error [A-Z]{2,3}\d+: ",
    // go, jest, vitest, pytest, unittest, TAP and Node's runner
    r" *--- FAIL: |(vet: )?\S+\.go:\d+:\d+: | ?FAIL(ED)?(:? +[^\s=]|\t|$)|ERROR \S+\.py\b",
    r" *(Tests|Test Suites|Test Files):? +[1-9]\d* failed| +[1-9]\d* fail(ing)?$",
    r"(=+ )?(\d+ \w+, )*[1-9]\d* (failed|errors?)(, \d+ \w+)* in \d|(#|ℹ) fail [1-9]",
    // RSpec and PHPUnit
    r"\d+ examples?, [1-9]\d* failures?|FAILURES!$",
    // ruff, flake8, mypy, tsc and eslint
    r"Found [1-9]\d* errors?(\.| in | \(\d+ fixed, [1-9])|\S+\.py:\d+:\d+: [A-Z]+\d+ ",
    r"Would reformat: | +\d+:\d+ +error  |✖ \d+ problems? \([1-9]",
    // Maven, Gradle, make, ninja and CMake
    r"(\[INFO\] )?BUILD FAIL(URE|ED)|\[ERROR\] (Failed to execute|COMPILATION)|FAILURE: |e: \S+\.kt",
    r"g?make(\[\d+\])?: \*\*\* |\S+:\d+: \*\*\* |ninja: build stopped|CMake Error",
    // Codex's sandbox
    r"exec_command failed",
    // npm and pnpm
    r"npm (error|ERR!)| ?(ERR_PNPM_|ELIFECYCLE)",
];

/// What a failing program prints, and so may a test that passes.
const SYMPTOMS: &[&str] = &[
    r"(?i:error|fatal|panic)(:| \[| [a-z]+ [a-z])|\[(ERROR|FATAL)\]|(?i:failed) to ",
    r"Traceback \(most recent|Exception in thread |thread '.*' .*panicked at ",
    r"(Uncaught )?[\w.]*[a-z](Error|Exception)( \[\w+\])?: |Segmentation fault",
    // As in `psql: error: ...`. A search's `PATH:LINE:` has no space after its first colon.
    r"[\w/+-]+: (fatal error|error|fatal|Error response from daemon): ",
    r"[\w/.+-]+: .*(: not found|command not found|No such file or directory|Permission denied)",
    r"(zsh|\(eval\))(:cd)?:\d+: |curl: \(\d+\) ",
];

const SUCCESSES: &[&str] = &[
    r"test result: ok|ok +\t|OK( \(.*\))?$|PASS$|(\[INFO\] )?BUILD SUCCESS|(#|ℹ) fail 0",
    r"(=+ )?\d+ passed\b| *Tests:? +(\d+ skipped, )?\d+ passed| +\d+ passing\b| *0 fail$",
];

/// How linters name the rule that a line breaks. The one group that matches is the name.
const RULES: &[&str] = &[
    // golangci-lint, and mypy
    r"\S+\.go:\d+(?::\d+)?: .* \(([a-z]\w+)\)$|\S+\.pyi?:\d+: error: .*\[([a-z-]+)\]$",
    // eslint, biome and oxlint
    r" *\d+:\d+ +(?:error|warning) .*  ([@\w/-]+)$|.*\b(lint/\w+/\w+)|.* [a-z-]+\(([a-z-]{8,})\): ",
    // ruff and flake8, tsc and MSBuild, and shellcheck
    r"(?:\S+\.pyi?:\d+:\d+: )?([A-Z]{1,4}\d{3,4}) |.*\berror ([A-Z]{2,3}\d+): |.*\b(SC\d{4})\b",
    // clippy and rubocop
    r".*rust-clippy/\S+#(\w+)|\S+:\d+:\d+: [CWE]: (?:\[Correctable\] )?(\w+/\w+): ",
];

static RULE: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(RULES));
static VERDICT: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(VERDICTS));
static SYMPTOM: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(SYMPTOMS));
static SUCCESS: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(SUCCESSES));

fn any_of(patterns: &[&str]) -> Option<Regex> {
    RegexBuilder::new(&format!("^(?:{})", patterns.join("|"))).unicode(false).build().ok()
}

fn fits(patterns: &Option<Regex>, line: &str) -> bool {
    patterns.as_ref().is_some_and(|regex| regex.is_match(line.as_bytes()))
}

/// Whether the output has a verdict of failure, or a symptom that no verdict of success follows.
pub fn show_failure(lines: &[&str]) -> bool {
    if lines.iter().any(|line| fits(&VERDICT, line)) {
        return true;
    }
    let Some(last) = lines.iter().rposition(|line| fits(&SYMPTOM, line)) else { return false };
    !lines[last..].iter().any(|line| fits(&SUCCESS, line))
}

pub fn is_of_failure(line: &str) -> bool {
    fits(&VERDICT, line) || fits(&SYMPTOM, line)
}

/// Such a line says that a test failed, and not why.
pub fn names_failed_test(line: &str) -> bool {
    ["--- FAIL: ", "FAIL ", "FAIL\t", "FAIL: ", "(fail) ", "=== RUN "]
        .iter()
        .any(|start| line.starts_with(start))
}

pub fn rule_in(line: &str) -> Option<&str> {
    let groups = RULE.as_ref()?.captures(line.as_bytes())?;
    line.get(groups.iter().skip(1).flatten().next()?.range())
}

/// Without the `[lint:go] ` that a runner of tasks puts before each line.
pub fn without_task(line: &str) -> &str {
    let is_in_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || ":-_".contains(c);
    match line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        Some((task, rest)) if task.chars().all(is_in_name) && task != "error" => rest,
        _ => line,
    }
}

/// Without the sequences that colour it, which some tools send into a pipe too.
pub fn uncoloured(output: &str) -> String {
    let mut parts = output.split("\u{1b}[");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        plain +=
            part.split_once(|next: char| next.is_ascii_alphabetic()).map_or("", |(_, text)| text);
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fails(output: &str) -> bool {
        show_failure(&uncoloured(output).lines().collect::<Vec<_>>())
    }

    #[test]
    fn each_tools_report_is_a_failure() {
        for output in [
            "error[E0432]: unresolved import `ledger`",
            "error: could not compile `ledger` (lib) due to 1 previous error",
            "test result: FAILED. 0 passed; 1 failed\ntest result: ok. 2 passed; 0 failed",
            "a.c:1:13: error: unknown type name 'ledger_t'",
            "b.c:(.text+0xa): undefined reference to `f'",
            "make: *** [Makefile:2: all] Error 1",
            "make: *** No rule to make target 'zz'.  Stop.",
            "A.java:1: error: cannot find symbol",
            "[\u{1b}[1;31mERROR\u{1b}[m] The goal you specified requires a project to execute",
            "BUILD FAILED in 2s",
            "npm error Missing script: \"zz\"",
            "Found 2 errors.\n[*] 2 fixable with `--fix`.",
            "m.py:2: error: Incompatible types in assignment",
            "ModuleNotFoundError: No module named 'ledger'",
            "FAILED (failures=1)",
            "# pass 0\n# fail 1",
            "=========== 1 failed, 2 passed in 0.12s ===========",
            "Tests:       1 failed, 2 passed, 3 total",
            "      Tests  1 failed | 2 passed (3)",
            "  3:5  error  'x' is not defined  no-undef",
            "✖ 2 problems (1 error, 1 warning)",
            "src/a.ts(3,5): error TS2304: Cannot find name 'x'.",
            "src/a.ts:3:5 - error TS2304: Cannot find name 'x'.",
            "./main.go:4:2: undefined: ledger",
            "--- FAIL: TestLock (0.00s)",
            "sh: 1: ledgerctl: not found",
            "bash: line 1: ledgerctl: command not found",
            "fatal: not a git repository (or any of the parent directories): .git",
            "psql: error: connection to server failed: Connection refused",
            "3 passed in 0.1s\nTraceback (most recent call last):",
        ] {
            assert!(fails(output), "{output}");
        }
    }

    #[test]
    fn each_linters_rule_is_named() {
        for (line, rule) in [
            ("[lint:go] a/b.go:3:2: Error return value is not checked (errcheck)", "errcheck"),
            (
                "  3:5  warning  'x' is never used  @typescript-eslint/no-unused-vars",
                "@typescript-eslint/no-unused-vars",
            ),
            ("src/a.ts:3:5 lint/style/noNonNullAssertion ━━━━", "lint/style/noNonNullAssertion"),
            ("m.py:1:8: F401 `os` imported but unused", "F401"),
            ("m.py:2: error: Incompatible types  [assignment]", "assignment"),
            ("src/a.ts(3,5): error TS2540: Cannot assign", "TS2540"),
            (
                "  = help: see https://rust-lang.github.io/rust-clippy/master/index.html#needless_return",
                "needless_return",
            ),
            ("a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer", "Style/StringLiterals"),
        ] {
            assert_eq!(rule_in(without_task(line)), Some(rule), "{line}");
        }
        assert_eq!(rule_in("a.go:4:2: undefined: ledger"), None);
    }

    #[test]
    fn success_warnings_and_code_are_none() {
        for output in [
            "w.c:1:16: warning: unused variable 'error' [-Wunused-variable]",
            "   Compiling thiserror v2.0.1\ntest error::failed_write ... ok",
            "test result: ok. 24 passed; 0 failed; 0 ignored",
            "Error: connection refused\n===== 3 passed, 1 xfailed in 0.1s =====",
            "ERROR: retrying\nok  \tledger\t0.01s",
            "Found 2 errors (2 fixed, 0 remaining).",
            "Found 0 errors. Watching for file changes.",
            "✖ 1 problem (0 errors, 1 warning)",
            "[INFO] Tests run: 3, Failures: 0, Errors: 0",
            "npm warn deprecated error-ex@1.0.0",
            "errors.py\nerror.rs\nfailed_jobs\npanic.go",
            "    error: string;\nexcept ValueError: pass\nerror = None\nFAILED = 3",
            "src/a.ts:3:  error: string;\nsrc/b.py:9:    raise ValueError(\"error: x\")",
        ] {
            assert!(!fails(output), "{output}");
        }
    }
}
