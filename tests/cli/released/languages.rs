//! Files that the release cannot parse, in a team that has both versions.

use super::Version::{Current, Release};
use super::project;

const JAVA: &str =
    "import a.B;\nclass Server {\n  int readPort() { return System.getenv(\"PORT\"); }\n}\n";

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_release_leaves_alone_what_only_this_version_derives() {
    let old = project(Release);
    let new = Current.at(&old);
    old.write("Server.java", JAVA);
    old.write("Gemfile", "gem 'rails'\n");
    old.write("a.ts", "import a from 'a'\nconst r = db.raw<Row[]>`x`\n");
    old.write("app/route.js", "import 'b'\nexport function GET() {}\n");
    old.commit_all("Add code");
    new.change("ingest");
    let derived = new.live();
    assert_eq!(derived.len(), 6, "{derived:?}");
    old.typed("ingest").success();
    assert_eq!((old.live(), new.live()), (derived.clone(), derived));
    old.typed("verify --strict").success();
    assert!(!old.typed("export -").success().stdout.contains("rails"));

    old.write("Gemfile", "");
    old.commit_all("Drop a gem");
    assert_eq!(new.json(&["status"])["stale"], 1);
    new.change("ingest");
    assert_eq!(old.live().len(), 5);
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn each_version_judges_the_anchors_of_the_other() {
    let old = project(Release);
    let new = Current.at(&old);
    old.write("Server.java", JAVA);
    old.commit_all("Add a server");
    old.teach("a gotcha text --file Server.java:3-3");
    new.teach("b gotcha text --file Server.java#readPort");
    new.teach("c gotcha readPort");
    let judged =
        || [old.ask("list", "freshness").join(" "), new.ask("list", "freshness").join(" ")];
    old.write("Server.java", format!("// Moved down.\n{JAVA}"));
    assert_eq!(judged(), ["fresh fresh fresh"; 2]);
    old.write("Server.java", JAVA.replace("{ return", "{\n    return"));
    assert_eq!(judged()[1], "stale fresh fresh");
    old.write("Server.java", JAVA.replace("readPort", "port"));
    assert_eq!(judged(), ["stale stale stale"; 2]);
}
