//! The merge driver merges an entry part by part.

use crate::world::{Repo, World};

const BASE: &str = "### Gotcha

<!-- lore:a7ed0124-5c79-8117-8a69-1381b9cffb6b -->
* **Title**: Text
  * _When:_ cue
  * _On:_ `command:one`
  * _Cites:_ `a.js:1`
  * _Applies to:_ `*.js`
  * _From:_ 2020-01-01
  * _Until:_ 2099-01-01
  * _Wrong if:_ disproved
  * _Check:_ `true`
<!-- git-lore: {\"id\":\"a41c73a5\",\"hashes\":{\"a.js:1\":\"lines=aa\"}} -->
";

/// A word of each part, and two others for it.
const PARTS: [[&str; 3]; 10] = [
    ["Title", "Name", "Label"],
    ["Text", "Words", "Prose"],
    ["cue", "hint", "sign"],
    ["command:one", "command:two", "command:six"],
    ["a.js:1", "a.js:2", "a.js:3"],
    ["*.js", "*.ts", "*.py"],
    ["2020", "2021", "2022"],
    ["2099", "2098", "2097"],
    ["disproved", "refuted", "denied"],
    ["true", "make", "just"],
];

fn merged(dir: &Repo, ours: &str, theirs: &str, exit: i32) -> String {
    for (name, text) in [("base", BASE), ("ours", ours), ("theirs", theirs)] {
        dir.write(name, text);
    }
    dir.typed("merge-file base ours theirs").exits(exit);
    dir.read("ours")
}

#[test]
fn changes_to_different_parts_are_both_kept() {
    let dir = World::new().dir("files");
    for [our_old, our_new, _] in PARTS {
        for [their_old, their_new, _] in PARTS {
            let ours = BASE.replace(our_old, our_new);
            let text = merged(&dir, &ours, &BASE.replace(their_old, their_new), 0);
            let expected = ours.replace(their_old, their_new);
            assert!(text.contains(&expected), "{text}");
        }
    }
}

#[test]
fn a_part_that_both_changed_is_a_conflict_and_so_is_a_changed_entry_that_is_deleted() {
    let dir = World::new().dir("files");
    for [old, ours, theirs] in PARTS {
        let text = merged(&dir, &BASE.replace(old, ours), &BASE.replace(old, theirs), 2);
        assert!(text.contains(ours) && text.contains(theirs), "{text}");
        assert!(merged(&dir, &BASE.replace(old, ours), "### Gotcha\n", 2).contains(ours));
        assert!(merged(&dir, "### Gotcha\n", &BASE.replace(old, theirs), 2).contains(theirs));
    }
}

#[test]
fn either_side_of_a_conflict_has_the_changes_that_merged() {
    let ours = BASE.replace("Text", "Words").replace("cue", "hint");
    let theirs = BASE.replace("Text", "Prose").replace("  * _Until:_ 2099-01-01\n", "");
    let text = merged(&World::new().dir("files"), &ours, &theirs, 2);
    assert_eq!(text.matches("hint").count(), 2);
    assert!(!text.contains("2099"));
}

#[test]
fn hashes_alone_are_no_conflict() {
    let dir = World::new().dir("files");
    let renewed = |hash| BASE.replace("lines=aa", hash);
    assert_eq!(merged(&dir, &renewed("lines=bb"), &renewed("lines=cc"), 0), renewed("lines=bb"));
    assert!(!merged(&dir, &renewed("lines=bb"), "### Gotcha\n", 0).contains("Title"));
}
