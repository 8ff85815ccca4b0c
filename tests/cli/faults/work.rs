//! The steps that curate a session and carry out a task.

use serde_json::json;

use super::Run;
use crate::shorthand::columns;
use crate::tasks::task;
use crate::transcript::Transcript;
use crate::world::Repo;

impl Run {
    pub fn curate(&mut self, at: usize, repo: &Repo, name: &str) {
        let quote = format!("Always keep {name} at 3000");
        Transcript::new(repo, name).user(&format!("{quote}.")).say("I will.").save();
        repo.typed("sessions index").success();
        let title = format!("Keep {name}");
        let note = json!({"subject": title, "predicate": "gotcha", "object": "fixed", "when": "a port", "files": ["src/server.js:1"], "quote": quote});
        crate::curate::script(repo, &json!({"notes": [note]}));
        repo.git(&["config", "lore.modelJobsPerDay", "1000"]);
        // The note is personal, so the team's memory must stay as it is.
        let output = self.command(at, repo, &format!("curate {name}"), "", |_| {});
        assert!(repo.ask("list --personal", "subject").contains(&title), "{output}");
    }

    pub fn do_task(&mut self, at: usize, repo: &Repo, agent: &'static str, name: &str) {
        let slug = format!("item{}", self.step);
        let plan = json!([task("a", "README.md", &[])]).to_string();
        self.command(at, repo, &format!("work plan {slug} --tasks -"), &plan, |_| {});
        self.command(at, repo, &format!("work next {slug} --take"), "", |_| {});
        let finding = json!({"subject": name, "predicate": "is", "object": "3000", "files": ["src/server.js:1"]});
        let report = json!({"summary": "Done.", "findings": [finding]}).to_string();
        self.command(at, repo, &format!("work report {slug}/a"), &report, |model| {
            model.write(at, Some(agent), &[name.to_owned()])
        });
        self.reported.insert(slug);
    }

    pub fn check_tasks(&self) {
        for clone in &self.clones {
            let listed = clone.json(&["work", "list"]);
            let items = listed["items"].as_array().unwrap();
            assert_eq!(items.len(), self.reported.len(), "{listed}");
            assert!(
                items.iter().all(|item| columns(&item["tasks"], "id state") == ["a done"]),
                "{listed}"
            );
        }
    }
}
