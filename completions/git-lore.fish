# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_git_lore_global_optspecs
    string join \n C= json global personal color= no-pager h/help V/version
end

function __fish_git_lore_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_git_lore_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_git_lore_using_subcommand
    set -l cmd (__fish_git_lore_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c git-lore -n "__fish_git_lore_needs_command" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_needs_command" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_needs_command" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_needs_command" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_needs_command" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_needs_command" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_needs_command" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_needs_command" -s V -l version -d 'Print version'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "init" -d 'Start memory in this clone, and make it travel with git push and git pull'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "setup" -d 'Give this project a memory, and connect its coding agents to it'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "write" -d 'Write a note'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "ingest" -d 'Derive notes from manifests, source code, build files and documents'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "supersede" -d 'Replace a note\'s text with a new one'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "edit" -d 'Replace a section of a note, some of its words or its cue, or pin it'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "rename" -d 'Give a note a new title, and point the links to it there'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "retract" -d 'Take a note out of memory, keeping its history'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "approve" -d 'Accept drafts, unreviewed notes, renewals or retractions that wait (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "review" -d 'Go through conflicts, retractions, drafts and stale notes, one at a time (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "ui" -d 'Open this repository\'s memory in the browser'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "search" -d 'Find notes by their words and their meaning'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "context" -d 'Print a briefing for a task, within a budget'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "list" -d 'List the notes, stale ones included'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "show" -d 'Show one note, with the lines that it cites'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "status" -d 'Count the notes, and say what needs you'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "audit" -d 'Find what the instructions name that no longer exists'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "curate" -d 'Turn what recurs across sessions into notes, write missing cues, and merge duplicates'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "judge" -d 'Ask a model whether stale notes and drafts hold, and whether similar notes disagree'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "retro" -d 'Score the worker\'s template, and show whether memory helps (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "evolve" -d 'List agents\' complaints, or change a role\'s template (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "verify" -d 'Say which notes are stale and why, or record what you found'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "blame" -d 'Show who taught a note, from what, and whether it still holds'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "talk" -d 'Read the discussion beside a note, or add to it'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "work" -d 'Keep a branch\'s plan, status and log, and hand out its tasks'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "wanted" -d 'List what recurs and has no note, links that lead nowhere, and searches that find nothing'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "stats" -d 'Show which notes are read on this machine, and which never are'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "digest" -d 'Show what agents have added lately, session by session'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "sessions" -d 'Index and search the transcripts of every coding agent on this machine'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "log" -d 'Show the history of memory'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "diff" -d 'Show how notes differ between two points of memory'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "merge" -d 'Merge an agent\'s or a remote\'s memory into your own ref'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "promote" -d 'Merge what an agent has learned into main (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "resolve" -d 'Choose between the values of a key (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "revert" -d 'Undo a commit, a merge, a revert or a whole session'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "sync" -d 'Fetch the team\'s memory, merge it, and push yours'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "fetch" -d 'Fetch a remote\'s memory to look at, without merging it'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "export" -d 'Write the team\'s memory to .lore.md'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "import" -d 'Apply what people changed in .lore.md'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "propose" -d 'Add what was learned on this branch to .lore.md, for its pull request to approve'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "mcp" -d 'Serve memory to an agent over the Model Context Protocol'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "embeddings" -d 'Install the model that lets search find notes by their meaning'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "policy" -d 'Show or set when the team reviews, and what it derives'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "ontology" -d 'Show or set how many values a predicate holds'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "allow" -d 'Let agents run a check command in this clone (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "gc" -d 'Retract drafts that nobody approved in time'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "fsck" -d 'Check that memory is whole'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "doctor" -d 'Find what keeps memory from travelling or being read'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "purge" -d 'Remove a leaked secret from all memory history, here and on the remote (people only)'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "deinit" -d 'Take out the hook and settings that init put in'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "hook" -d 'Answer a harness\'s hook: its payload on stdin, one JSON object on stdout'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "pre-push" -d 'What the pre-push hook runs: carry memory along, and never fail the push'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "merge-file" -d 'What git runs to merge .lore.md by entry; exit 2 leaves conflicts marked in OURS'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "install-help" -d 'Install the man pages and shell completions for this user'
complete -c git-lore -n "__fish_git_lore_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l ingest -d 'Then derive notes from the code, as `git lore ingest` does'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l no-hooks -d 'Install no hook; memory then goes out only with `git lore sync`'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l remove -d 'Take the entries and files out again; by default, for every harness'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l work -d 'Also install the work loop: the skills spec, implement, review and retro, and their tool'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l index -d 'Also index the transcripts on this machine, without asking'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l embeddings -d 'Also download the model that finds notes by their meaning, without asking'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand setup" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l when -d 'The cue: the task or the symptom for which someone will need this, in everyday words' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l on -d 'A moment at which an agent gets the note: `command:WORDS`, `error:TEXT` or `finish`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l file -d 'Cite code; the note goes stale when it changes. Lines that state the object earn T1' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l test -d 'Run this check, and earn T0 if it passes. For an agent it must be on the allow-list' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l scale -d 'How wide a view the note takes' -r -f -a "implementation\t''
subsystem\t''
architecture\t''
abstract\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l falsifier -d 'What would show the note to be wrong' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l valid-from -d 'The day from which the note holds' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l until -d 'The last day on which the note holds; after it, it is stale' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l told -d 'The user said so (T3, for agents)'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l shared -d 'Write it for the team, even with `--told`'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l batch -d 'Read JSON Lines from stdin, and write all of them in one commit or none'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand write" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand ingest" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l when -d 'The cue: the task or the symptom for which someone will need this, in everyday words' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l on -d 'A moment at which an agent gets the note: `command:WORDS`, `error:TEXT` or `finish`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l file -d 'Cite code; the note goes stale when it changes. Lines that state the object earn T1' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l test -d 'Run this check, and earn T0 if it passes. For an agent it must be on the allow-list' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l scale -d 'How wide a view the note takes' -r -f -a "implementation\t''
subsystem\t''
architecture\t''
abstract\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l falsifier -d 'What would show the note to be wrong' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l valid-from -d 'The day from which the note holds' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l until -d 'The last day on which the note holds; after it, it is stale' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l told -d 'The user said so (T3, for agents)'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l shared -d 'Let the team have what the user said; `--told` needs it on a team\'s note'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand supersede" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l section -d 'The heading\'s name or number' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l replace -d 'Replace a passage that occurs once. If one of several does not fit, nothing is written' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l when -d 'A new cue. Given alone, it leaves the note\'s id, state and tier as they are' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l no-when -d 'Remove the cue'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l told -d 'The user said so (T3, for agents)'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l shared -d 'Let the team have what the user said; `--told` needs it on a team\'s note'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l pin -d 'Put the note into every briefing (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l unpin -d 'Take the pin away (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand edit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l told -d 'The user said so (T3, for agents)'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l shared -d 'Let the team have what the user said; `--told` needs it on a team\'s note'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand rename" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l reason -d 'Why; an agent that writes the note again is told this' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l agent -d 'Look for the note in this agent\'s view' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l told -d 'The user said so (T3, for agents)'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l shared -d 'Let the team have the reason that the user gave'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand retract" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l agent -d 'Look in this agent\'s view; what is approved goes to main' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l all-drafts -d 'Approve every draft and unreviewed note. Rival drafts for one key are left, and the exit code is 2'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l renewals -d 'Approve every renewal by an agent that holds for this checkout'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand approve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l agent -d 'Review the team\'s notes and this agent\'s, instead of the team\'s and every agent\'s' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l port -d 'The port to listen on; the default is a free one' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l no-open -d 'Print the address, and do not start a browser'
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand ui" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -s n -l limit -d 'The most hits to give' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l offset -d 'Skip this many hits' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l files -d 'Rank higher the notes that cite this file or directory' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l scale -d 'Only notes of this scale; abstract notes and preferences always pass' -r -f -a "implementation\t''
subsystem\t''
architecture\t''
abstract\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l valid-at -d 'Only what was true on this date, by the notes\' `--valid-from` and `--until`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l drafts -d 'Include everyone\'s drafts'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l stale -d 'Include stale notes, and those about code on other branches'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l explain -d 'Show the factors of each score'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l no-derived -d 'Leave out the notes that `ingest` derived'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand search" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l files -d 'A file that the work touches, besides those that have changed' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l scale -d 'Only notes of this scale; abstract notes and preferences always pass' -r -f -a "implementation\t''
subsystem\t''
architecture\t''
abstract\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l budget -d 'The most characters to print' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l base -d 'For a review: the notes on what has changed since REV, those made stale, and lenses, as Markdown' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l valid-at -d 'Only what was true on this date, by the notes\' `--valid-from` and `--until`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l no-derived -d 'Leave out the notes that `ingest` derived'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand context" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l state -d 'Only notes in this state' -r -f -a "active\t''
contested\t''
draft\t''
superseded\t''
retracted\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l valid-at -d 'Only what was true on this date, by the notes\' `--valid-from` and `--until`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l all -d 'Add superseded and retracted notes'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l no-derived -d 'Leave out the notes that `ingest` derived'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand list" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l section -d 'Show only the text under this heading, given by name or number' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l full -d 'Show all of a long note'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l strict -d 'Exit 3 if any note is stale or contested'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand status" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -l strict -d 'Exit with 3 if anything is found'
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand audit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l answer -d 'Check and apply the answer to this job, from stdin' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l print -d 'Print the next job, even if `lore.modelCommand` could answer it'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand curate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l answer -d 'Check and apply the answer to this job, from stdin' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l print -d 'Print the next job, even if `lore.modelCommand` could answer it'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -a "calibrate" -d 'Test `lore.modelCommand` on 50 true and false notes; exit 3 if it fails'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and not __fish_seen_subcommand_from calibrate help" -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from calibrate" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from help" -f -a "calibrate" -d 'Test `lore.modelCommand` on 50 true and false notes; exit 3 if it fails'
complete -c git-lore -n "__fish_git_lore_using_subcommand judge; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand retro" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l accept -d 'Accept a complaint that three work items have made' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l add -d 'Put this text on trial' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l metric -d 'What the addition is to improve' -r -f -a "refused\t'The share of tasks with a refused report'
approved\t'The share of decided findings that were approved, and not contradicted'
used\t'The share of delivered notes that were used'
missed\t'Searches that memory missed, for each task'"
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l threshold -d 'The figure that it must reach' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l horizon -d 'After how many tasks with the addition' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l for -d 'The accepted complaint that it answers' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l remove -d 'Take this passage out' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand evolve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l max-stale -d 'Let --strict pass with up to this share of anchored notes stale; the default is `lore.maxStale`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l base -d 'Count only what has gone stale since this commit of the code, and no derived note' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l reason -d 'What you saw, for --held and --contradicted' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l all -d 'Every live note'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l strict -d 'Exit 3 if a note is stale or a check fails'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l run -d 'Run the notes\' check commands again, if they are on this clone\'s allow-list'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l require-checks -d 'Run the checks, and exit 3 if one is skipped because this clone does not allow it'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -s v -l verbose -d 'Show each failing note in full, with its lines as they were and as they are'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l accept -d 'Anchor stale notes to the lines as they are now. For an agent, this is a renewal'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l held -d 'Record that you checked the notes and they hold'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l contradicted -d 'Record that you found the notes wrong; they sink in search'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand blame" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand talk" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "start" -d 'Start a work item, or bind one to another branch'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "plan" -d 'Replace an item\'s plan, or its tasks'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "next" -d 'Give the next task that is ready, with the worker\'s instructions and a briefing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "report" -d 'Finish a task, with a report as JSON on stdin'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "hold" -d 'Stop tasks from being taken and the item from being closed, until a person releases it'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "release" -d 'Lift an item\'s holds (people only), or hand a task back'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "close" -d 'Close an item that has no open task and no hold'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "role" -d 'Print a role\'s instructions'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "suggest" -d 'Say what was wrong with a role\'s instructions'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "status" -d 'Replace an item\'s status'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "log" -d 'Add an entry to an item\'s log'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "show" -d 'Show an item, or those of the current branch'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "list" -d 'List every item'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and not __fish_seen_subcommand_from start plan next report hold release close role suggest status log show list help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l plan -d 'What is to be done' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l branch -d 'Its branch, if not the current one' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from start" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l tasks -d 'A JSON list of {"id", "deliverable", "files", "after", "class"}, or `-` for stdin' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from plan" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l take -d 'Make it yours, so that nobody else gets it'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from next" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from report" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from hold" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from release" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from close" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from role" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l role -d 'Whose instructions' -r -f -a "researcher\t''
worker\t''
reviewer\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l topic -d 'A few words with hyphens. Suggestions with one topic are one complaint' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from suggest" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "start" -d 'Start a work item, or bind one to another branch'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "plan" -d 'Replace an item\'s plan, or its tasks'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "next" -d 'Give the next task that is ready, with the worker\'s instructions and a briefing'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "report" -d 'Finish a task, with a report as JSON on stdin'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "hold" -d 'Stop tasks from being taken and the item from being closed, until a person releases it'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "release" -d 'Lift an item\'s holds (people only), or hand a task back'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "close" -d 'Close an item that has no open task and no hold'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "role" -d 'Print a role\'s instructions'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "suggest" -d 'Say what was wrong with a role\'s instructions'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "status" -d 'Replace an item\'s status'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "log" -d 'Add an entry to an item\'s log'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show an item, or those of the current branch'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "list" -d 'List every item'
complete -c git-lore -n "__fish_git_lore_using_subcommand work; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand wanted" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l limit -d 'List at most this many of each' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand stats" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l since -d 'How far back to look: 7d, 12h, 2026-03-31' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l agent -d 'Only this agent\'s sessions' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l session -d 'Only this session; any unique prefix of its id will do' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand digest" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "index" -d 'Read what is new in the transcripts of every known harness, or in a given folder'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "search" -d 'Find messages, tool calls and tool output by their words'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "get" -d 'Show one message'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "context" -d 'Show a message among those before and after it'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "show" -d 'Read a session: its main conversation, then each subagent\'s'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "list" -d 'List sessions, the latest first'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "timeline" -d 'Show how much was said on each day, and in which sessions'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "push" -d 'Store sessions of any other harness, given as JSON on stdin'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "sample" -d 'Describe the format of a folder of transcripts, without quoting any conversation'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "forget" -d 'Remove a session for good, or all those of a project or an age'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and not __fish_seen_subcommand_from index search get context show list timeline push sample forget help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l source -d 'claude-code, codex, gemini, cursor, opencode, copilot, openclaw, vscode, lore-db or hermes; by default, each file\'s content decides' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l session -d 'Read only the files and database rows that bear this session\'s id' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l then-curate -d 'For the hook, at the end of a session' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l rebuild -d 'Make the search index again from the stored text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l live -d 'The harness is still writing: look once more after a moment'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l no-redact -d 'Store credentials as they are'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l dry-run -d 'Show what would be stored, and store nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from index" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -s n -l limit -d 'The most hits to give' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l project -d 'A repository, a directory or a project\'s name; by default, the current repository' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l source -d 'The harness, such as claude-code' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l session -d 'A session\'s id, or the start of it' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l branch -d 'The git branch' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l agent -d 'A subagent\'s id, or an agent\'s name' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l skill -d 'The skill in use' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l tool -d 'Calls of this tool, and their output' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l role -d 'Who spoke; `tool` is a tool\'s output' -r -f -a "user\t''
assistant\t''
tool\t''
system\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l model -d 'The model' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l since -d 'From then on: 2026-03-31, 2026-03-31T12:00:00Z, 7d' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l until -d 'Up to and including then' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l relevant -d 'Rank newer messages higher'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l all-projects -d 'Look beyond the current repository'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l offset -d 'Skip this many characters of its text' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l full -d 'Do not cut long text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -s B -l before -d 'How many earlier messages to show' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -s A -l after -d 'How many later messages to show' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -l full -d 'Do not cut long text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from context" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l around -d 'Show the part around this message' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l offset -d 'Skip this many messages' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -s n -l limit -d 'The most messages to show' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l full -d 'Do not cut long text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -s n -l limit -d 'The most sessions to list' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l project -d 'A repository, a directory or a project\'s name; by default, the current repository' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l source -d 'The harness, such as claude-code' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l session -d 'A session\'s id, or the start of it' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l branch -d 'The git branch' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l agent -d 'A subagent\'s id, or an agent\'s name' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l skill -d 'The skill in use' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l tool -d 'Calls of this tool, and their output' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l role -d 'Who spoke; `tool` is a tool\'s output' -r -f -a "user\t''
assistant\t''
tool\t''
system\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l model -d 'The model' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l since -d 'From then on: 2026-03-31, 2026-03-31T12:00:00Z, 7d' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l until -d 'Up to and including then' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l all-projects -d 'Look beyond the current repository'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l by -d 'The stretch of time for each line, in UTC' -r -f -a "day\t''
hour\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l project -d 'A repository, a directory or a project\'s name; by default, the current repository' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l source -d 'The harness, such as claude-code' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l session -d 'A session\'s id, or the start of it' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l branch -d 'The git branch' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l agent -d 'A subagent\'s id, or an agent\'s name' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l skill -d 'The skill in use' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l tool -d 'Calls of this tool, and their output' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l role -d 'Who spoke; `tool` is a tool\'s output' -r -f -a "user\t''
assistant\t''
tool\t''
system\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l model -d 'The model' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l since -d 'From then on: 2026-03-31, 2026-03-31T12:00:00Z, 7d' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l until -d 'Up to and including then' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l all-projects -d 'Look beyond the current repository'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from timeline" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l no-redact -d 'Store credentials as they are'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l dry-run -d 'Show what would be stored, and store nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from push" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from sample" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l project -d 'The sessions of a repository, of all below a directory, or of the projects with a name' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l older-than -d 'The sessions that ended before then, in any project unless one is given: 90d, 2026-03-31' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l dry-run -d 'Show what would be removed, and remove nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from forget" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "index" -d 'Read what is new in the transcripts of every known harness, or in a given folder'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "search" -d 'Find messages, tool calls and tool output by their words'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "get" -d 'Show one message'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "context" -d 'Show a message among those before and after it'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "show" -d 'Read a session: its main conversation, then each subagent\'s'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "list" -d 'List sessions, the latest first'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "timeline" -d 'Show how much was said on each day, and in which sessions'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "push" -d 'Store sessions of any other harness, given as JSON on stdin'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "sample" -d 'Describe the format of a folder of transcripts, without quoting any conversation'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "forget" -d 'Remove a session for good, or all those of a project or an age'
complete -c git-lore -n "__fish_git_lore_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l session -d 'Only the commits of this session, on any ref. Any unique prefix of its id will do' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -s n -l limit -d 'The most commits to show' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l graph -d 'Draw how the commits branch and merge'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l session -d 'Take only this session\'s work; `digest` lists sessions. Any unique prefix of its id will do' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l all -d 'Promote every agent, each in a commit of its own, or none if any conflicts'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l approve -d 'Approve the drafts too. Rival drafts for one key are left, and the exit code is 2'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand promote" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l take -d 'Which value to keep' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l reason -d 'Why; blame shows it' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand resolve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l session -d 'Undo everything that this session did, to the team\'s notes, agents\' notes and your personal ones. Any unique prefix of its id will do' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l reason -d 'Why; an agent that writes an undone note again is told this' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand revert" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l agent -d 'Exchange this agent\'s ref too; otherwise agents\' refs stay local' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l pull -d 'Only fetch and merge'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l push -d 'Only push'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l watch -d 'Go on until stopped: push what changes here at once, and ask the remote at least every 20 seconds. With --json, each exchange is one line'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l in-turn -d 'What a hook starts for `lore.autoSync`'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand sync" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand fetch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l out -d 'Write this file instead, or `-` for stdout' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l pages -d 'Write one page for each subject into this folder, with working links' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l format -d 'What to write' -r -f -a "markdown\t'Current notes, as in .lore.md'
jsonl\t'Everything, with its history; to stdout unless `--out` names a file'"
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l check -d 'Write nothing; exit 3 and show the difference if the file is out of date'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l all -d 'Include derived notes'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l force -d 'Overwrite edits that have not been imported'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l from -d 'Read another format; FILE is then its file or directory, by default the usual place' -r -f -a "instructions\t'AGENTS.md and the other rules files of harnesses'
agent-lore\t'A knowledge base of osteele/agent-lore'
lore-store\t'A knowledge store of anticorrelator/lore'
auto-memory\t'The notes that Claude Code has kept for this project'
claims-db\t'The database of 529-studio/lore'
jsonl\t'An archive from `export --format jsonl`'"
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l shared -d 'Import auto-memory for the team; without this, its notes are personal'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l check -d 'Change nothing; exit 3 if the file cannot be imported'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l force -d 'Retract even when the file is gone or empty, or much of it was deleted'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand import" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l again -d 'Also put back notes that were proposed before and are no longer in the file'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand propose" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -l all-tools -d 'List every tool and argument, and not only the everyday ones'
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand mcp" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -f -a "install" -d 'Download the model from huggingface.co, and embed this repository\'s notes'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -f -a "status" -d 'Show whether the model is installed, and how many notes are embedded'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -f -a "remove" -d 'Delete the model, and this repository\'s vectors'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -f -a "update" -d 'Embed the notes that have no vector yet'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and not __fish_seen_subcommand_from install status remove update help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -l from -d 'Take model_quantized.onnx and tokenizer.json from this folder, and use no network' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from install" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from update" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from help" -f -a "install" -d 'Download the model from huggingface.co, and embed this repository\'s notes'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from help" -f -a "status" -d 'Show whether the model is installed, and how many notes are embedded'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Delete the model, and this repository\'s vectors'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from help" -f -a "update" -d 'Embed the notes that have no vector yet'
complete -c git-lore -n "__fish_git_lore_using_subcommand embeddings; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -f -a "review" -d 'Choose whether a person sees agents\' notes before the team\'s agents do, or after'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -f -a "derive" -d 'Switch a kind of derived note off, or on again'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and not __fish_seen_subcommand_from review derive help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from derive" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from help" -f -a "review" -d 'Choose whether a person sees agents\' notes before the team\'s agents do, or after'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from help" -f -a "derive" -d 'Switch a kind of derived note off, or on again'
complete -c git-lore -n "__fish_git_lore_using_subcommand policy; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l agent -d 'Read what this agent sees: main and its own ref' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l rev -d 'Read this memory commit instead of main: an id, `main~2`, `origin/main`' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l as-of -d 'Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l all-agents -d 'Read main and every agent\'s ref together'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -f -a "set" -d 'Set a predicate\'s cardinality'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and not __fish_seen_subcommand_from set help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from help" -f -a "set" -d 'Set a predicate\'s cardinality'
complete -c git-lore -n "__fish_git_lore_using_subcommand ontology; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l remove -d 'Take the command off the list'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand allow" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l ttl-days -d 'How many days a draft may wait' -r
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand gc" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand fsck" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l fix -d 'Mend what is found'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l secret-from -d 'Read the secret from this file, one on each line; `-` asks for it' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -s y -l yes -d 'Do not ask first'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l sessions -d 'Clear the secret from your stored sessions too, without asking'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand purge" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -l dry-run -d 'Show what would change, and change nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand deinit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand hook" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand pre-push" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand merge-file" -s h -l help -d 'Print help'
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -l to -d 'Write DIR/man and DIR/completions instead, for packaging' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -s C -d 'Run as if started in DIR' -r -F
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -l color -d 'When to use colour; the default is git\'s `color.lore` or `color.ui`' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -l json -d 'Print one JSON object instead of text'
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -l global -d 'Use your own store, for knowledge that belongs to no project'
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -l personal -d 'Use your personal notes on this project, which stay on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -l no-pager -d 'Do not send output through git\'s pager'
complete -c git-lore -n "__fish_git_lore_using_subcommand install-help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "init" -d 'Start memory in this clone, and make it travel with git push and git pull'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "setup" -d 'Give this project a memory, and connect its coding agents to it'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "write" -d 'Write a note'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "ingest" -d 'Derive notes from manifests, source code, build files and documents'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "supersede" -d 'Replace a note\'s text with a new one'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "edit" -d 'Replace a section of a note, some of its words or its cue, or pin it'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "rename" -d 'Give a note a new title, and point the links to it there'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "retract" -d 'Take a note out of memory, keeping its history'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "approve" -d 'Accept drafts, unreviewed notes, renewals or retractions that wait (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "review" -d 'Go through conflicts, retractions, drafts and stale notes, one at a time (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "ui" -d 'Open this repository\'s memory in the browser'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "search" -d 'Find notes by their words and their meaning'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "context" -d 'Print a briefing for a task, within a budget'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "list" -d 'List the notes, stale ones included'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "show" -d 'Show one note, with the lines that it cites'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "status" -d 'Count the notes, and say what needs you'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "audit" -d 'Find what the instructions name that no longer exists'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "curate" -d 'Turn what recurs across sessions into notes, write missing cues, and merge duplicates'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "judge" -d 'Ask a model whether stale notes and drafts hold, and whether similar notes disagree'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "retro" -d 'Score the worker\'s template, and show whether memory helps (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "evolve" -d 'List agents\' complaints, or change a role\'s template (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "verify" -d 'Say which notes are stale and why, or record what you found'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "blame" -d 'Show who taught a note, from what, and whether it still holds'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "talk" -d 'Read the discussion beside a note, or add to it'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "work" -d 'Keep a branch\'s plan, status and log, and hand out its tasks'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "wanted" -d 'List what recurs and has no note, links that lead nowhere, and searches that find nothing'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "stats" -d 'Show which notes are read on this machine, and which never are'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "digest" -d 'Show what agents have added lately, session by session'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "sessions" -d 'Index and search the transcripts of every coding agent on this machine'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "log" -d 'Show the history of memory'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "diff" -d 'Show how notes differ between two points of memory'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "merge" -d 'Merge an agent\'s or a remote\'s memory into your own ref'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "promote" -d 'Merge what an agent has learned into main (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "resolve" -d 'Choose between the values of a key (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "revert" -d 'Undo a commit, a merge, a revert or a whole session'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "sync" -d 'Fetch the team\'s memory, merge it, and push yours'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "fetch" -d 'Fetch a remote\'s memory to look at, without merging it'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "export" -d 'Write the team\'s memory to .lore.md'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "import" -d 'Apply what people changed in .lore.md'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "propose" -d 'Add what was learned on this branch to .lore.md, for its pull request to approve'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "mcp" -d 'Serve memory to an agent over the Model Context Protocol'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "embeddings" -d 'Install the model that lets search find notes by their meaning'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "policy" -d 'Show or set when the team reviews, and what it derives'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "ontology" -d 'Show or set how many values a predicate holds'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "allow" -d 'Let agents run a check command in this clone (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "gc" -d 'Retract drafts that nobody approved in time'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "fsck" -d 'Check that memory is whole'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "doctor" -d 'Find what keeps memory from travelling or being read'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "purge" -d 'Remove a leaked secret from all memory history, here and on the remote (people only)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "deinit" -d 'Take out the hook and settings that init put in'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "hook" -d 'Answer a harness\'s hook: its payload on stdin, one JSON object on stdout'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "pre-push" -d 'What the pre-push hook runs: carry memory along, and never fail the push'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "merge-file" -d 'What git runs to merge .lore.md by entry; exit 2 leaves conflicts marked in OURS'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "install-help" -d 'Install the man pages and shell completions for this user'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and not __fish_seen_subcommand_from init setup write ingest supersede edit rename retract approve review ui search context list show status audit curate judge retro evolve verify blame talk work wanted stats digest sessions log diff merge promote resolve revert sync fetch export import propose mcp embeddings policy ontology allow gc fsck doctor purge deinit hook pre-push merge-file install-help help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from judge" -f -a "calibrate" -d 'Test `lore.modelCommand` on 50 true and false notes; exit 3 if it fails'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "start" -d 'Start a work item, or bind one to another branch'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "plan" -d 'Replace an item\'s plan, or its tasks'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "next" -d 'Give the next task that is ready, with the worker\'s instructions and a briefing'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "report" -d 'Finish a task, with a report as JSON on stdin'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "hold" -d 'Stop tasks from being taken and the item from being closed, until a person releases it'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "release" -d 'Lift an item\'s holds (people only), or hand a task back'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "close" -d 'Close an item that has no open task and no hold'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "role" -d 'Print a role\'s instructions'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "suggest" -d 'Say what was wrong with a role\'s instructions'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "status" -d 'Replace an item\'s status'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "log" -d 'Add an entry to an item\'s log'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "show" -d 'Show an item, or those of the current branch'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from work" -f -a "list" -d 'List every item'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "index" -d 'Read what is new in the transcripts of every known harness, or in a given folder'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "search" -d 'Find messages, tool calls and tool output by their words'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "get" -d 'Show one message'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "context" -d 'Show a message among those before and after it'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "show" -d 'Read a session: its main conversation, then each subagent\'s'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "list" -d 'List sessions, the latest first'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "timeline" -d 'Show how much was said on each day, and in which sessions'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "push" -d 'Store sessions of any other harness, given as JSON on stdin'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "sample" -d 'Describe the format of a folder of transcripts, without quoting any conversation'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "forget" -d 'Remove a session for good, or all those of a project or an age'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from embeddings" -f -a "install" -d 'Download the model from huggingface.co, and embed this repository\'s notes'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from embeddings" -f -a "status" -d 'Show whether the model is installed, and how many notes are embedded'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from embeddings" -f -a "remove" -d 'Delete the model, and this repository\'s vectors'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from embeddings" -f -a "update" -d 'Embed the notes that have no vector yet'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from policy" -f -a "review" -d 'Choose whether a person sees agents\' notes before the team\'s agents do, or after'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from policy" -f -a "derive" -d 'Switch a kind of derived note off, or on again'
complete -c git-lore -n "__fish_git_lore_using_subcommand help; and __fish_seen_subcommand_from ontology" -f -a "set" -d 'Set a predicate\'s cardinality'
