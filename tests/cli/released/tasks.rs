//! Tasks, which the release knows only as drafts.

use serde_json::json;

use super::Version::{Current, Release};
use super::project;
use crate::tasks::{plain_report, task};

#[test]
#[ignore = "needs a release; run .ci/released"]
fn tasks_and_holds_outlast_what_the_release_does_to_drafts() {
    let old = project(Release);
    let new = Current.at(&old);
    new.as_agent("lead").plan("x", &[task("a", "a", &[]), task("b", "b", &["a"])]).success();
    new.take("x");
    new.typed("work hold x Wait").success();
    for command in ["fsck", "gc --ttl-days 0", "export", "fsck"] {
        old.typed(command).success();
    }
    assert!(!old.read(".lore.md").contains("walrus"));
    new.report("x/a", &plain_report()).success();
    assert_eq!(new.take("x")["task"], json!(null));
    new.typed("work release x").success();
    assert_eq!(new.take("x")["task"]["id"], "b");
}
