//! A build without the default features says what it lacks.

use crate::world::Repo;

#[test]
fn each_missing_part_is_named() {
    let repo = Repo::project();
    repo.typed("ui --no-open").exits(1).notes("this build has no pages").notes("default features");
    repo.typed("embeddings install").exits(1).notes("the cargo feature `embeddings`");
    repo.write("A.java", "class A {}\n");
    repo.typed("write a is b --file A.java#A").exits(1).notes("lacks the feature `more-languages`");
}

#[test]
fn lines_of_any_language_can_be_cited() {
    let repo = Repo::project();
    repo.write("A.java", "class A {}\n");
    repo.typed("write a is b --file A.java:1").success();
    assert_eq!(repo.ask("list", "freshness"), ["fresh"]);
    repo.write("A.java", "class B {}\n");
    assert_eq!(repo.ask("list", "freshness"), ["stale"]);
}
