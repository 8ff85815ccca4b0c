//! Reading stored paths through the renames of folders, so that no event has to be rewritten.

use super::moves::Destination;
use super::{Code, paths};

/// How many renames in a row are followed.
const MOST_HOPS: usize = 16;

impl Code<'_> {
    /// Where the path is now, if it has moved with the folder that holds it.
    pub fn moved_path(&self, path: &str) -> Option<String> {
        let (folder, name) = path.rsplit_once('/')?;
        if self.is_here(path) {
            return None;
        }
        let mut folder = folder.to_owned();
        for _ in 0..MOST_HOPS {
            folder = self.destination(&folder)?.folder;
            let now = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
            if self.is_here(&now) || self.git.settings().sparse_checkout && self.lists_path(&now) {
                return Some(now);
            }
        }
        None
    }

    /// The new name of a folder. One that was emptied into another has none, since what was said of
    /// it would then cover files that it never had.
    pub fn renamed_folder(&self, folder: &str) -> Option<String> {
        let mut now = folder.to_owned();
        for _ in 0..MOST_HOPS {
            match self.destination(&now) {
                Some(destination) if destination.is_merged => return None,
                Some(destination) => now = destination.folder,
                None => break,
            }
        }
        if now == folder { None } else { Some(now) }
    }

    fn is_here(&self, path: &str) -> bool {
        self.is_on_disk(path).unwrap_or_else(|| self.committed_entry(path).is_some())
    }

    fn destination(&self, folder: &str) -> Option<Destination> {
        if let Some(known) = self.moves.known.borrow().get(folder) {
            return known.clone();
        }
        // Folders may have been renamed into each other, and the search must end all the same.
        self.moves.known.borrow_mut().insert(folder.to_owned(), None);
        let destination = self.find_destination(folder);
        self.moves.known.borrow_mut().insert(folder.to_owned(), destination.clone());
        destination
    }

    /// One search then serves all the folders below a renamed one.
    fn moved_with_parent(&self, folder: &str) -> Option<Destination> {
        let (parent, name) = folder.rsplit_once('/')?;
        let folder = format!("{}/{name}", self.renamed_folder(parent)?);
        if self.is_here(&folder) { Some(Destination { folder, is_merged: false }) } else { None }
    }

    fn find_destination(&self, folder: &str) -> Option<Destination> {
        let head = self.commit?;
        if !paths::is_contained(folder) {
            return None;
        }
        let committed = self.committed_entry(folder);
        // Nearly every folder ends here, at the cost of one look at the disk.
        if committed.is_some_and(|entry| !entry.mode.is_tree() || self.is_here(folder)) {
            return None;
        }
        // A search that fails shows no rename, and the next command searches again.
        let destination = match self.moved_with_parent(folder) {
            Some(destination) => destination,
            None if committed.is_some() => self.moves.staged(self.git, folder, head).ok()??,
            None => self.moves.committed(self.git, self.work_tree(), folder, head).ok()??,
        };
        // A pull leaves the old folder on the disk if it holds ignored files.
        let is_in_use = self.is_on_disk(folder) == Some(true) && self.lists_path(folder);
        if is_in_use { None } else { Some(destination) }
    }
}
