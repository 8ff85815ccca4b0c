use super::*;
use crate::model::{Area, Scale, WorkStep};

const ID: &str = "0101010101010101010101010101010101010101010101010101010101010101";

fn one_of_each_kind() -> Vec<Body> {
    let text = || Some("free text".to_owned());
    let label = || Some("label".to_owned());
    let claim = ClaimId([1; 32]);
    let events = || vec![EventId([2; 32])];
    let tier = Some(Tier::TOLD);
    let evidence = vec![Anchor { path: "a.rs".into(), snippet: text(), ..Anchor::default() }];
    let observed = Observed {
        tier,
        waits: true,
        first_import: true,
        reason: text(),
        test: text(),
        scale: Some(Scale::Abstract),
        falsifier: text(),
        on: text(),
        when: text(),
        when_by: Some(Actor::Person),
        valid_from: label(),
        until: label(),
        marker: label(),
        package: text(),
        replaces: Some(claim),
        proposal: label(),
        sets_policy: true,
        pins: true,
        personal: true,
        cited_branch: label(),
        cited_commit: label(),
        cited_base: label(),
        cited_time: label(),
        proposes: events(),
        beside: vec![claim],
        renames: Some(claim),
        absorbs: vec![claim],
        overrides: events(),
        evidence: evidence.clone(),
        scope: vec![Area { pattern: "src/".into(), example: "src/a.rs".into() }],
    };
    let rung = Some(Rung::Correction);
    let successor = Some(claim);
    vec![
        observed.into(),
        Approved { sets_policy: true, approves: events(), overrides: events() }.into(),
        Retracted { tier, waits: true, rejects: true, reason: text(), overrides: events() }.into(),
        Superseded { tier, waits: true, rung, reason: text(), successor, overrides: events() }
            .into(),
        Decided {
            rung,
            reason: text(),
            winners: events(),
            beside: vec![claim],
            overrides: events(),
        }
        .into(),
        Undone { reason: text(), reverts: label(), overrides: events() }.into(),
        Body::Held(Witnessed { reason: text(), version: label() }),
        Body::Contradicted(Witnessed { reason: text(), version: label() }),
        Commented { reason: text() }.into(),
        Cued { when: text() }.into(),
        Cued { when: None }.into(),
        Pinned {}.into(),
        Unpinned {}.into(),
        Shared {}.into(),
        Renewed { evidence }.into(),
        TaskStep { reason: text(), version: label(), step: WorkStep::Report, about: vec![claim] }
            .into(),
    ]
}

#[test]
fn every_field_is_stored_and_every_free_text_is_listed() {
    for body in one_of_each_kind() {
        let event =
            Event { parents: vec![EventId([3; 32])], ..Event::new(Byline::of_tool(), body) };
        let blob = event.to_blob();
        let stored_texts = String::from_utf8_lossy(&blob).matches("free text").count();
        assert_eq!(event.texts(), vec!["free text"; stored_texts]);
        assert_eq!(Event::from_blob(&blob), Ok(event));
    }
}

#[test]
fn a_comment_of_format_1_is_read_as_what_it_meant() {
    let read = |fields: &str| {
        Event::from_blob(format!("kind = \"commented\"\n{fields}\n").as_bytes()).unwrap().body
    };
    assert_eq!(read("reason = \"why\""), Commented { reason: Some("why".into()) }.into());
    assert_eq!(read("when = \"then\""), Cued { when: Some("then".into()) }.into());
    assert_eq!(read("unreviewed = true"), Shared {}.into());
    assert_eq!(read("pins = true"), Pinned {}.into());
    assert_eq!(read("unpins = true"), Unpinned {}.into());
    let evidence = vec![Anchor { path: "a".into(), ..Anchor::default() }];
    assert_eq!(read("renews = true\n[[evidence]]\npath = \"a\""), Renewed { evidence }.into());
    let step = TaskStep {
        reason: Some("done".into()),
        version: None,
        step: WorkStep::HandBack,
        about: vec![ClaimId([1; 32])],
    };
    assert_eq!(
        read(&format!("reason = \"done\"\nstep = \"hand back\"\nabout = [\"{ID}\"]")),
        step.into()
    );
}

#[test]
fn an_extractors_anchor_of_format_1_is_derived() {
    let blob = b"kind = \"observed\"\n[[evidence]]\npath = \"a\"\nnamed = true\nextractor = 2\n";
    let derived = Anchor { path: "a".into(), derived: true, ..Anchor::default() };
    assert_eq!(Event::from_blob(blob).unwrap().evidence(), [derived]);
}
