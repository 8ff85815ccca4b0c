//! An entry that moved to another file has not been deleted.

use crate::world::Repo;

const ENTRY: &str = "## Long-term Knowledge\n\n### Gotcha\n\n\
    <!-- lore:019cbeba-e4d3-748c-ad50-fe3c3d5c0a0d -->\n* **Bursts**: hundred\n";

fn other_tools_section(body: &str) -> String {
    format!(
        "# Rules\n\n<!-- This section is maintained by the coding agent via lore -->\n{body}\
         <!-- End lore-managed section -->\n"
    )
}

#[test]
fn entries_that_left_agents_md_for_lore_md_stay() {
    for is_reworded in [false, true] {
        let repo = Repo::project();
        repo.write("AGENTS.md", other_tools_section(ENTRY));
        repo.write(".lore.md", ENTRY);
        repo.commit_all("Keep both");
        repo.write("AGENTS.md", other_tools_section("See .lore.md.\n"));
        repo.commit_all("Move");
        repo.typed("import").success();
        if is_reworded {
            repo.teach("Bursts gotcha thousand");
        }
        let before = repo.live();
        assert_eq!(before.len(), 1);
        for command in ["import AGENTS.md", "export --out AGENTS.md", "import AGENTS.md"] {
            repo.typed(command).success();
            assert_eq!(repo.live(), before, "{command}");
        }
    }
}

#[test]
fn a_move_is_no_deletion_and_a_deletion_beside_a_copy_is_one() {
    let repo = Repo::project();
    repo.teach("db engine sqlite");
    repo.teach("cache size large");
    repo.typed("export --out AGENTS.md").success();
    repo.commit_all("Export");
    repo.typed("export").success();
    let text = repo.read("AGENTS.md");
    let markers: Vec<&str> = text
        .lines()
        .filter(|line| {
            line.starts_with("<!-- git-lore:begin") || line.starts_with("<!-- git-lore:end")
        })
        .collect();
    repo.write("AGENTS.md", markers.join("\n") + "\n");
    repo.commit_all("Move");
    repo.typed("export --out AGENTS.md").success();
    repo.commit_all("Export both");
    assert_eq!(repo.live().len(), 2);

    let text = repo.read("AGENTS.md");
    let (before, entry) = text.split_once("### Size").unwrap();
    let end = entry.find("<!-- git-lore:end").unwrap();
    repo.write("AGENTS.md", before.to_owned() + &entry[end..]);
    repo.commit_all("Delete one");
    repo.typed("import AGENTS.md").success();
    assert_eq!(repo.live(), ["db engine sqlite active"]);
}
