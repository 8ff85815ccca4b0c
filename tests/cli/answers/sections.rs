//! T1 comes from the key's own place in a file, and from no comment.

use serde_json::json;

use crate::world::Repo;

/// Writes each value for `prod timeout`, as a value of its own, and gives the tiers.
fn tiers(cases: &[(&str, &str, &str, &str)]) -> Vec<String> {
    let repo = Repo::project();
    let mut found = Vec::new();
    for (number, (file, text, lines, value)) in cases.iter().enumerate() {
        repo.write(file, text);
        let cited = format!("{file}{lines}");
        let agent = repo.as_agent(&format!("agent{number}"));
        let written = agent.json(&["write", "prod timeout", "seconds", value, "--file", &cited]);
        let is_observed = written["claims"][0]["tier"] == json!(1);
        found.push(format!("{cited} {value} {is_observed}"));
    }
    found
}

#[test]
fn a_value_counts_only_in_the_section_that_the_key_names() {
    // Each has the other section's value, 5, and then the key's own, 60.
    let files = [
        ("a.ini", "[dev]\ntimeout = 5\n[prod]\ntimeout = 60\n", ":2", ":4"),
        ("b.ini", "[laptop]\ntimeout = 5\n[prod]\nwait = 60\n", ":1-2", ":4"),
        ("c.toml", "[env.eu]\ntimeout = 5\n\n[env.production]\ntimeout = 60\n", ":2", ":4-5"),
        (
            "d.toml",
            "[[env]]\nname = 'eu'\ntimeout = 5\n[[env]]\nname = 'prod'\ntimeout = 60\n",
            ":3",
            ":6",
        ),
        ("e.yaml", "eu:\n  db:\n    timeout: 5\nprod:\n  db:\n    timeout: 60\n", ":3", ":6"),
        (
            "f.json",
            "{\n\"eu\": {\n\"timeout\": 5\n},\n\"prod\": {\n\"timeout\": 60\n}\n}\n",
            ":3",
            ":6",
        ),
        ("g.json", "{\"eu\":{\"timeout\":5},\"prod\":{\"timeout\":60}}\n", "", ""),
        (
            "h.md",
            "# Setup\n## Laptop\nThe timeout is 5.\n## Prod\nThe timeout is 60.\n",
            ":3",
            ":5",
        ),
        (
            "i.py",
            "class EuConfig:\n    TIMEOUT = 5\nclass ProdConfig(EuConfig):\n    TIMEOUT = 60\n",
            ":2",
            ":4",
        ),
        (
            "j.js",
            "function euTimeout() {\n  return 5;\n}\nfunction prodTimeout() {\n  return 60;\n}\n",
            "#euTimeout",
            ":5",
        ),
        ("k.py", "if env == 'prod':\n    timeout = 60\nelse:\n    timeout = 5\n", ":4", ":2"),
        ("l.properties", "eu.timeout=5\nprod.timeout=60\n", ":1", ":2"),
        ("m.ini", "[prod]\ntimeout = 60\nretries = 5\n", ":3", ":2"),
    ];
    let mut cases = Vec::new();
    let mut expected = Vec::new();
    for (file, text, wrong, right) in files {
        cases.extend([(file, text, wrong, "5"), (file, text, right, "60")]);
        expected.extend([format!("{file}{wrong} 5 false"), format!("{file}{right} 60 true")]);
    }
    cases.push(("n.ini", "[dev]\ntimeout = 5\n", ":2", "5"));
    expected.push("n.ini:2 5 false".to_owned());
    assert_eq!(tiers(&cases), expected);
}

#[test]
fn a_comment_states_nothing() {
    let cases = [
        ("a.py", "# prod timeout = 5\n", ":1", "5"),
        ("b.py", "timeout = limit()  # was 5\n", ":1", "5"),
        ("c.py", "def f():\n    \"\"\"\n    timeout = 5\n    \"\"\"\n", ":3", "5"),
        ("d.js", "/*\nconst timeout = 5;\n*/\n", ":2", "5"),
        ("e.rs", "// wait five seconds\nfn f() {}\n", ":1-2", "five seconds"),
        ("f.ini", "; timeout = 5\n", ":1", "5"),
        ("g.yaml", "timeout: none # or 5\n", ":1", "5"),
        ("h.xml", "<!--\n<timeout>5</timeout>\n-->\n", ":2", "5"),
        ("i.sql", "-- timeout = 5\n", ":1", "5"),
        ("j.md", "<!-- timeout: 5 -->\n", ":1", "5"),
    ];
    for verdict in tiers(&cases) {
        assert!(verdict.ends_with("false"), "{verdict}");
    }
    let cases = [
        ("a.py", "timeout = 5  # not 60\n", ":1", "5"),
        ("b.yaml", "timeout: \"a # 5\"\n", ":1", "5"),
        ("c.js", "const timeout = get('http://host', 5);\n", ":1", "5"),
    ];
    for verdict in tiers(&cases) {
        assert!(verdict.ends_with("true"), "{verdict}");
    }
}
