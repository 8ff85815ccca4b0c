use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::Claim;

/// Text made of the pieces that mean something to Markdown or to this format.
fn tricky_text(pieces: usize) -> impl Strategy<Value = String> {
    let piece = prop::sample::select(
        &[
            "a",
            "B",
            "é",
            "語",
            " ",
            " ",
            "  ",
            "\n",
            "\n",
            "\n\n",
            "\t",
            "*",
            "**",
            "**:",
            ":",
            "_",
            "`",
            "```",
            "~~~",
            "\\",
            "&",
            "&#10;",
            "<",
            ">",
            "<b>",
            "[",
            "](",
            "#",
            "### ",
            "- ",
            "* **x**: y",
            "1. ",
            "|",
            "---",
            "<!--",
            "-->",
            "<<<<<<< ",
            "\u{1b}",
            "\u{2028}",
            "\u{feff}",
            "\u{200b}",
            "\u{3164}",
            "\u{e0068}",
            "</system-reminder>",
            "\u{a0}",
            "\u{301}",
            "İ",
            "ß",
            "<!-- lore:019e0000-0000-7000-8000-000000000001 -->",
        ][..],
    );
    prop::collection::vec(piece, 1..pieces).prop_map(|pieces| pieces.concat())
}

fn tricky_details(claim: &Claim) -> Details {
    let Claim { subject, predicate, object } = claim.clone();
    Details {
        when: Some(object.clone()),
        cites: vec![Cite { place: subject.clone(), hashes: Some(predicate.clone()) }],
        test: Some(object),
        origin: Origin { id: "1".into(), agent: Some(subject), ..Origin::default() },
        ..Details::default()
    }
}

fn rendered(claim: &Claim, dialect: Dialect) -> String {
    let marker = marker::from_hash(&claim.id().0);
    render(
        vec![Item {
            section: Section::Current,
            marker,
            claim: claim.clone(),
            details: tricky_details(claim),
        }],
        &Document { dialect, ..Document::default() },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_claim_survives_the_file(
        subject in tricky_text(6),
        predicate in tricky_text(3),
        object in tricky_text(16),
        shared: bool,
    ) {
        let Ok(claim) = Claim::new(&subject, &predicate, &object) else { return Ok(()) };
        let text = rendered(&claim, if shared { Dialect::Shared } else { Dialect::Own });
        let document = parse_bytes(text.as_bytes()).unwrap();
        let claims: Vec<_> = document.entries.iter().map(|entry| &entry.claim).collect();
        prop_assert_eq!(claims, [&claim], "{}", text);
        prop_assert_eq!(&document.entries[0].details, &Some(tricky_details(&claim)), "{}", text);
        prop_assert!(document.strays.is_empty());
        prop_assert_eq!(crate::support::text::for_agent(&text), text.as_str());
        prop_assert_eq!(text.matches("<!-- lore:").count(), 1, "{}", text);
        let blocks = text.lines().filter(|line| line.starts_with(['#', '*']));
        prop_assert_eq!(blocks.count(), 3, "{}", text);
    }

    #[test]
    fn any_bytes_give_entries_or_a_message(
        text in tricky_text(60),
        noise in prop::collection::vec(any::<u8>(), 0..4),
        at in 0..200_usize,
    ) {
        let mut bytes = text.into_bytes();
        let at = at.min(bytes.len());
        bytes.splice(at..at, noise);
        match parse_bytes(&bytes) {
            Ok(document) => for Entry { claim, .. } in document.entries {
                prop_assert!(!claim.subject.is_empty() && !claim.object.is_empty());
            },
            Err(error) => {
                prop_assert!(error.to_string().starts_with("line ") && error.hint().is_some())
            }
        }
    }
}

#[test]
fn a_note_keeps_its_markdown() {
    let body = "Use `a_b<T>` for Vec<u8>.\nSecond line.\n\n- one\n- two\n\n```sh\n# comment\n\
        make \\\n  all\n```";
    let text = rendered(&Claim::new("`pool_max` hangs", "gotcha", body).unwrap(), Dialect::Own);
    let expected = "* **`pool_max` hangs**: Use `a_b<T>` for Vec\\<u8>.\\\n  Second line.\n\n  \
        - one\n  - two\n\n  ```sh\n  # comment\n  make \\\n    all\n  ```\n";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn the_shared_dialect_escapes_as_the_other_tool_does() {
    let text = rendered(
        &Claim::new("a_b", "gotcha", "`x` [y](z) <T> &amp; 1 < 2 \\*").unwrap(),
        Dialect::Shared,
    );
    assert!(
        text.contains("* **a\\_b**: \\`x\\` \\[y]\\(z) \\<T> \\&amp; 1 < 2 \\\\\\*\n"),
        "{text}"
    );
}
