//! What an operation's caller should know besides its result.

use serde::{Serialize, Serializer};

use super::Departure;
use crate::error::Error;
use crate::model::{ClaimId, State};
use crate::step::Step::{self, Flag, Run, Write};
use crate::step::Wording;
use crate::support::text::{count, excerpt, one_line, shell_word};

/// Declares each notice beside its sentence, in which `$say` names a step for the reader.
macro_rules! notices {
    ($say:ident; $($name:ident $(($($field:ident: $type:ty),+))? => ($($sentence:tt)+),)+) => {
        #[derive(Debug, Clone)]
        pub enum Notice {
            $($name $(($($type),+))?,)+
        }

        impl Notice {
            pub fn worded(&self, $say: Wording) -> String {
                match self {
                    $(Self::$name $(($($field),+))? => format!($($sentence)+),)+
                }
            }
        }
    };
}

notices! { say;
    // A part of the work that failed, and held up nothing else.
    Failed(error: Error) => ("{}", error.with_next_step(say)),
    Skipped(what: String, error: Error) => ("{what}: {error}"),
    // As an importer, the check for credentials or an earlier run put it.
    Remark(text: String) => ("{text}"),
    GlobalLeftOut(error: Error) => ("the global store is left out: {}{}",
        one_line(&error.to_string()),
        error.hint_for(Step::as_global_command).map_or(String::new(), |hint| format!("; {hint}"))),
    PersonalLeftOut(error: Error) => ("your personal notes are left out: {}{}",
        one_line(&error.to_string()),
        error.hint_for(Step::as_personal_command).map_or(String::new(), |hint| format!("; {hint}"))),

    // Searching.
    OnlyWeakHits => ("no note fits well; these are the nearest"),
    Churned => (
        "a note whose files have changed much may be out of date: correct it with {}, or confirm it with {}",
        say(&Step::Supersede),
        say(&Step::Confirm)
    ),
    NoSuchPhrase => ("no note has all that is in quotes; these have some of the words"),
    WordsAlone(error: Error) => ("searched by words alone: {}", error.with_next_step(say)),

    // Writing.
    CueOutranked => ("a person has had the last word on the cue, so it stays as it is"),
    Known(id: ClaimId, state: State) =>
        ("memory already holds this as note {} ({state})", id.short()),
    AlreadyHeld(number: usize, noun: &'static str) =>
        ("memory already held {}", count(*number, noun)),
    KeptPersonal => ("it is personal: every agent of this user gets it here, and the team does \
        not; {} is for what the team should have", say(&Flag("shared"))),
    RemovedFromTeam(removal: Error) => ("it is kept as your user's word, but tell them that it was \
        removed from the team's memory: {removal}"),
    Outranked(id: ClaimId) => ("it waits as a draft beside {}, which has more behind it, until a \
        person approves it", id.short()),
    Uncited => ("it is a draft until a person approves it; cite lines that state the object to \
        make it active"),
    Unstated => ("it is a draft until a person approves it; only a value that the cited lines give \
        for this title is active at once"),
    Shared(departure: Departure) =>
        ("the team reviews afterwards, so this is the team's and {}", departure.worded(say)),
    NotShared => ("it waits for a person; cite lines or a symbol in a tracked file to share it at \
        once"),
    PolicyNeedsCommand => ("a policy counts only once a person sets it or approves it; {} says \
        how", say(&Run("policy -h".into()))),
    CheckRehearsed(command: String) => ("a dry run does not run the check `{}`; if it passes, \
        the note counts as tested", excerpt(command, 80)),
    CheckNotAllowed(command: String) => ("the check was not run, since this clone does not allow \
        it; a person can, with {}", say(&Run(format!("allow {}", shell_word(command))))),
    DanglingLink(target: String) =>
        ("the link [[{}]] leads to no live note", excerpt(target, 80)),
    MoreDanglingLinks => ("more links lead nowhere; {} lists them", say(&Run("wanted".into()))),
    NearDuplicate(id: ClaimId, subject: String) => ("{} (\"{}\") says nearly the same; if \
        one will do, retract the other", id.short(), excerpt(subject, 80)),
    LongHistory(id: ClaimId, values: usize) => ("this title has had {values} values, and each one \
        slows a write to it; go on under a new title with {}",
        say(&Run(format!("rename {} TITLE", id.short())))),
    SectionUnchanged => ("the note has that text already"),
    StaysStale(id: ClaimId) => ("it is still stale, since its code has changed; if it holds for the \
        code as it is, run {}, or cite other lines with {}",
        say(&Run(format!("verify --accept {}", id.short()))), say(&Flag("file"))),
    FollowsCode => ("the new text follows the change in the code, so it cites those lines as they \
        are now"),
    EvidenceWasOfOldValue => ("the cited lines gave the old value, so the new one cites none; name \
        its lines with {}", say(&Flag("file"))),
    StaysContested(rival: ClaimId, text: String, resolve: String) => ("it is still contested by \
        note {}: \"{}\"; a person settles that with `{resolve}`", rival.short(), excerpt(text, 80)),
    TitleStillUsed(id: ClaimId) =>
        ("links were left alone: note {} still has the old title", id.short()),
    LinkAmongRivals(id: ClaimId) =>
        ("the link in note {} was left alone: it has rival values", id.short()),
    RenameWaits(agent: String, ids: Vec<ClaimId>) => ("an agent's word is not enough to end the \
        old title: it stays until a person runs {}", say(&Run(format!("approve --agent {agent} {}", listed(ids, " "))))),
    IdleRefsRemoved(agents: usize) =>
        ("removed the idle refs of {} whose work is all in main", count(*agents, "agent")),

    // Retracting, approving and verifying.
    AlreadyIn(id: ClaimId, state: State) => ("{} is {state} already", id.short()),
    RetractionWaits(id: ClaimId, agent: String) => ("an agent's word is not enough to retract {}: \
        it stays until a person runs {}", id.short(),
        say(&Run(format!("approve --agent {agent} {}", id.short())))),
    NoLongerServed(id: ClaimId) => ("{}, which it superseded and which still holds here, \
        is no longer served; write that again to keep it", id.short()),
    RivalDrafts(subject: String, ids: Vec<ClaimId>) => ("{} has rival drafts; approve one of {} \
        by its id", excerpt(subject, 60), listed(ids, ", ")),
    OnlyProposals => ("the drafts are proposals, which wait for their pull request; `approve ID` \
        takes one now"),
    NoLongerPersonal(id: ClaimId, departure: Departure) =>
        ("{} is the team's now, and {}", id.short(), departure.worded(say)),
    HasNoMoment(id: ClaimId) => ("it has no trigger and no file, so your teammates' agents get it \
        only when a prompt fits; name its moment with {} or {}, or a person can put it in every \
        briefing with {}", say(&Flag("on")), say(&Flag("file")),
        say(&Run(format!("edit {} --pin", id.short())))),
    NoDrafts => ("there are no drafts"),
    DraftsOnAgents(drafts: usize) => ("agents hold {}; add {}, or promote first",
        count(*drafts, "draft"), say(&Flag("agent NAME"))),
    CheckNotRun(command: String) => ("a check was not run; if you trust it, run {}",
        say(&Run(format!("allow {}", shell_word(command))))),
    NotStale(id: ClaimId) => ("{} is not stale", id.short()),
    RenewalWaits(id: ClaimId) => ("the lines no longer state note {}, so it cannot be renewed; \
        give the new value with {}", id.short(), say(&Write)),
    Renewed(id: ClaimId) => ("{} is renewed for you, and for the team once a person runs {}",
        id.short(), say(&Run("approve --renewals".into()))),
    NoRenewals => ("no renewal waits"),
    PolicyLeftOut(id: ClaimId) => ("{} would set a policy; approve it by its id", id.short()),
    RenewedOnWord(id: ClaimId) =>
        ("the lines no longer state note {}; it now rests on your word", id.short()),
    NotRenewed(id: ClaimId) => ("the lines no longer state note {}; supersede it, or name its \
        id to accept it all the same", id.short()),
    AlreadyWitnessed(claims: usize) =>
        ("you have said so of {} already, and the evidence is the same", count(*claims, "note")),

    // Merging and reverting.
    Contested(number: usize) => ("this leaves {} contested; see {}", count(*number, "note"),
        say(&Run("list --state contested".into()))),
    ReplacesPersons(new: ClaimId, old: ClaimId, writer: String, text: String) => ("{} \
        replaces {} by {writer}: \"{}\"", new.short(), old.short(), excerpt(text, 80)),
    WouldReplace(new: ClaimId, old: ClaimId, writer: String, text: String) => ("draft {} would \
        replace {} by {writer}: \"{}\"", new.short(), old.short(), excerpt(text, 80)),
    TakenTwice(task: String, owners: String) => ("task {task} was taken by both {owners}; agree who \
        goes on, or hand it back with {}", say(&Step::HandBack(task.clone()))),
    PlannedTwice(slug: String, tasks: String) => ("one id was planned in different ways, as \
        {tasks}; each stands until it is done, or left out of a new list for {}",
        say(&Run(format!("work plan {slug} --tasks FILE")))),
    MergeAgain => ("this note is settled; run the merge or promote again to bring in the rest"),
    UndoneByRevert(source: String, revert: String) => ("what {source} wrote was undone by a \
        revert; to bring it back, run {}", say(&Run(format!("revert {revert}")))),
    NothingToUndo => ("it changed nothing, or is undone already"),

    // `.lore.md`, the code and other tools' stores.
    StaysRetracted(name: String) =>
        ("{name} was retracted and stays so; {} brings it back", say(&Write)),
    RetractedInFile(name: String) => (".lore.md adds {name}, which has been retracted; {} takes \
        it out", say(&Run("propose".into()))),
    TakenOutOfFile(name: String) => ("{name} has been retracted, so it leaves .lore.md"),
    PolicyInFile(name: String) => ("{name} is a policy, which the file cannot change; {} says how to",
        say(&Run("policy -h".into()))),
    PurgedInFile => ("the file still holds a purged note; take it out with {}",
        say(&Run("export".into()))),
    RetractionWins(name: String) =>
        ("{name} edits an entry that was retracted, and the retraction wins"),
    RenamedAndChanged(name: String, id: ClaimId) =>
        ("{name} was renamed in the file while memory changed it to {}; both stand", id.short()),
    EntryLeftOut(error: Error) => ("{error}; that entry was left out"),
    NotAnEntry(file: String, line: usize, text: String) =>
        ("{file}: line {line} is not an entry: {}", excerpt(text, 60)),
    StartedFromFile(entries: String) => ("started from .lore.md with {entries}"),
    ImportedFromBranch(claims: usize) =>
        ("imported .lore.md from the default branch: {} changed", count(*claims, "note")),
    RivalsOnBranch(name: String) =>
        ("{name} has rival values on this branch; retract all but one, or name the agent"),
    TurnedDownBefore(claims: usize) => ("left out {} proposed before and no longer in the file; \
        {} puts such back", count(*claims, "note"), say(&Flag("again"))),
    SeveralValues(name: String) => ("skipped {name}: the code gives it several values; {} can \
        allow many", say(&Run("ontology set PREDICATE many".into()))),
    SettledElsewhere(claims: usize) =>
        ("skipped {} settled by code that this checkout has not got", count(*claims, "note")),
    StaysRemoved(place: String) => ("skipped {place}: it was removed from memory, and stays so"),
    SignaturesLost(commits: usize) => ("{} came without the signature, which holds only for the \
        original commit id", count(*commits, "commit")),

    // Sharing.
    AsPublicAs(remote: String) => ("memory that is pushed is as public as {remote}: whoever can \
        fetch from there can read it"),
    ReviewsBefore => ("agents' notes reach the team once a person promotes and approves them; with \
        {} they ride in pull requests", say(&Run("setup".into()))),
    StayBehind(changes: usize, agents: Vec<String>) => ("{} of {} {} in this clone; see {}",
        count(*changes, "change"),
        if let [only] = &agents[..] { format!("agent {only}") } else { count(agents.len(), "agent") },
        if *changes == 1 { "stays" } else { "stay" }, say(&Run("status".into()))),
    Ingested(claims: usize) => ("derived notes follow the code: {} changed", count(*claims, "note")),
    NoRemote => ("there is no remote yet; after adding one, run {} again. Memory will be as \
        public as that remote", say(&Run("init".into()))),
    HookStillCalls(file: String) => ("{file} still calls git lore; that line is yours to remove"),
    MemoryStays => ("memory stays on refs/lore/, and {} still works", say(&Run("sync".into()))),
    Adopted(remote: String, claims: usize, commits: usize) => ("fetched the team's memory from \
        {remote}: {} in {}", count(*claims, "note"), count(*commits, "commit")),
    FoundOnBranch(remote: String, branch: String) => ("{remote} keeps the team's memory on \
        {branch}, so this clone's `lore.remoteRef` now names that"),
    NoMemoryOn(remote: String) => ("{remote} has no memory yet"),
    MergedFetch(remote: String, claims: usize) =>
        ("merged what git fetched from {remote}: {}", count(*claims, "new note")),
    NotBroughtIn => ("some of the team's memory is not merged here yet; any change merges it, \
        and so does {}", say(&Run("sync".into()))),
    Pushed(remote: String, commits: usize) =>
        ("pushed memory to {remote}: {}", count(*commits, "commit")),
    WaitsForCode(claims: usize) =>
        ("kept back until the remote has the branch or the code behind it: {}", count(*claims, "note")),
    InLoreFile => (".lore.md has the change; commit it with your work, and the merge gives it to the team"),
    OwnInLoreFile => (".lore.md has the change; commit it with your work"),
    WaitsForChange => ("the default branch is clean, so .lore.md is left alone; this joins it with \
        your next change"),
    NotPushed(error: Error) =>
        ("memory was not pushed, and your code push goes on: {}", error.with_next_step(say)),
    NotPulled(error: Error) =>
        ("{error}\n  run {} when that is mended", say(&Run("sync".into()))),
    Rewound(remote: String, name: String) => ("{remote} went backwards: its {name} has lost \
        memory that it had before. Nothing was removed here, and {} restores it", say(&Run("sync".into()))),

    // Purging.
    WouldPurge(id: ClaimId) => ("{} would be taken out of all history", id.short()),
    Scrubbed => ("a note was purged: its text is now out of this clone's memory and history too"),
    HoldsPurged(ids: Vec<ClaimId>) => ("kept back for holding a purged secret: {}; write each \
        again without it, and then run {}", listed(&ids[..ids.len().min(20)], ", "),
        say(&Run("purge ID".into()))),
    HistoryHeld(holders: Vec<String>) => ("the old history stays on this disk, since these lead \
        to it: {}; remove them and run `git gc --prune=now`", holders.join(", ")),
    PurgeFinished(remote: String) =>
        ("finished a purge: {remote} held purged text, and was rewritten"),
    HostMayKeep(remote: String) => ("{remote} no longer serves it, but its host may keep \
        unreachable objects until it collects them"),
    Copies(ids: Vec<ClaimId>) => ("its subject or text is also in {}; purge any that hold the \
        secret: {}", count(ids.len(), "other note"), listed(&ids[..ids.len().min(20)], ", ")),
    OwnCopies(store: &'static str, ids: Vec<ClaimId>) => ("its subject or text is also in {}; \
        purge any that hold the secret, with `--{store}`: {}",
        count(ids.len(), &format!("{store} note")), listed(&ids[..ids.len().min(20)], ", ")),
    FilesHold(files: Vec<String>) => ("the text is still in {}; export again, or delete by hand: \
        {}", count(files.len(), "file"), files.join(", ")),
    Rotate => ("rotate the secret: clones that fetched it have it until they sync"),
    CheckLoreFile => ("check .lore.md and its history too (`git log -p -- .lore.md`); code \
        history is not rewritten"),
}

fn listed(ids: &[ClaimId], separator: &str) -> String {
    ids.iter().map(ClaimId::short).collect::<Vec<_>>().join(separator)
}

/// As `--json` gives it.
impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.worded(Step::as_command))
    }
}

impl Notice {
    /// Whether it only says that memory was brought up to date.
    pub fn is_routine(&self) -> bool {
        matches!(
            self,
            Self::Adopted(..)
                | Self::ImportedFromBranch(_)
                | Self::Ingested(_)
                | Self::MergedFetch(..)
                | Self::StartedFromFile(_)
        )
    }

    /// Whether it says that a person has to promote or approve something.
    pub fn asks_for_a_person(&self) -> bool {
        matches!(
            self,
            Self::Uncited
                | Self::Unstated
                | Self::NotShared
                | Self::Outranked(..)
                | Self::RetractionWaits(..)
                | Self::RenameWaits(..)
                | Self::Renewed(_)
        )
    }
}
