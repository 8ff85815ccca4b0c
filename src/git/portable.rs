//! What moving history between stores needs: who wrote a line, and commits written as they were.

use gix::objs::Kind;

use super::{Git, NewCommit, Oid, Pack};
use crate::error::Result;

impl Git {
    /// The commit that last changed each line of a file in the work tree. Empty if git cannot tell.
    pub fn line_origins(&self, path: &str) -> Vec<Option<Oid>> {
        let blame =
            self.run(["blame", "--porcelain", "--no-textconv", "--", path]).unwrap_or_default();
        let origin = |line: &str| Oid::from_hex(line.split(' ').next()?.as_bytes()).ok();
        // A line that is not committed has the null id.
        let committed = |id: Oid| if id.is_null() { None } else { Some(id) };
        blame.lines().filter_map(origin).map(committed).collect()
    }

    /// The work tree's files that are tracked or not ignored.
    pub fn project_files(&self) -> Result<Vec<String>> {
        let listed = self.run_line("ls-files -z -co --exclude-standard")?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn commit_signature(&self, id: Oid) -> Result<Option<String>> {
        let object = self.object(id, Kind::Commit)?;
        let text = String::from_utf8_lossy(&object);
        let headers = text.split("\n\n").next().unwrap_or_default();
        let signature = headers.split_once(&format!("\n{} ", signature_header(id)));
        Ok(signature.map(|(_, signature)| signature.replace("\n ", "\n")))
    }
}

impl Pack {
    /// Adds someone else's commit, which is never signed anew. A signature is kept only where the
    /// commit comes out with the id that it had, since it vouches for nothing else.
    pub fn add_copied_commit(
        &mut self,
        commit: &NewCommit<'_>,
        signed: Option<(Oid, &str)>,
    ) -> Result<Oid> {
        let headers = commit.headers();
        if let Some((id, signature)) = signed {
            let signature = signature.replace('\n', "\n ");
            let content =
                format!("{headers}{} {signature}\n\n{}", signature_header(id), commit.message);
            let new_id =
                gix::objs::compute_hash(commit.tree.kind(), Kind::Commit, content.as_bytes());
            if new_id.is_ok_and(|new_id| new_id == id) {
                return self.add(Kind::Commit, content.as_bytes());
            }
        }
        self.add(Kind::Commit, format!("{headers}\n{}", commit.message).as_bytes())
    }
}

fn signature_header(id: Oid) -> &'static str {
    if id.kind() == gix::hash::Kind::Sha1 { "gpgsig" } else { "gpgsig-sha256" }
}
