#!/usr/bin/env bash
# A tour of git lore: the real binary, in a scratch repository that is removed afterwards.
# It runs $GIT_LORE if that is set, else a build of the checkout that it is in, else git-lore from PATH.
# It stops with status 1 at the first step that does not do what it says.
set -euo pipefail

CHAPTERS=(start agents_learn agents_disagree claim_goes_stale bad_session team pull_request hand_over)

start() {
    chapter "A small project starts its memory"
    git init -q project
    cd project
    mkdir src
    printf '%s\n' 'const PORT = 3000;' 'const ADMIN_PORT = 8080;' 'const TIMEOUT_MS = 5000;' >src/server.js
    printf '%s\n' 'const pool = connect(process.env.DATABASE_URL);' 'const TEST_DATABASE = "sqlite";' >src/db.js
    git add .
    git commit -q -m "Add a server"
    person init
}

agents_learn() {
    chapter "Two agents learn, each on a ref of its own"
    say "A claim whose value stands in the cited lines is active at once. A guess is a draft."
    agent scout write server port 3000 --file src/server.js:1-1
    shows "active +fresh"
    agent scout write server timeout_ms 5000 --file src/server.js:3-3
    agent builder write pool connects_to DATABASE_URL --file src/db.js:1-1
    agent builder write server timeout_ms 30000
    shows "draft +unanchored"
    say "An agent finds what it has learned. The team has none of it yet."
    agent scout search "server port"
    shows 3000
    person search "server port"
    lacks 3000
}

agents_disagree() {
    chapter "They disagree, and are merged"
    agent builder write server port 8080 --file src/server.js:2-2
    person promote scout
    say "Both ports have evidence of the same strength, so the merge stops for a person."
    exits=2 person promote builder
    shows "CONFLICT server \(port\)"
    person resolve server port --take ours --reason "8080 is the admin port"
    say "The timeout needs nobody: evidence beats a guess."
    person promote builder
    shows "Decided server \(timeout_ms\)"
    person list
    shows "active .*port\): 3000"
    lacks "\): (8080|30000)"
}

claim_goes_stale() {
    chapter "The code changes, and a claim goes stale"
    say "A comment moves every line down, and the timeout becomes 9000."
    printf '%s\n' '// Settings' 'const PORT = 3000;' 'const ADMIN_PORT = 8080;' 'const TIMEOUT_MS = 9000;' >src/server.js
    git commit -q -a -m "Wait longer"
    person list
    shows "fresh .*port\): 3000"
    shows "stale .*timeout_ms\): 5000"
    say "Search leaves the stale claim out, until an agent learns the new value."
    agent scout search timeout
    lacks "^ +5000"
    agent scout write server timeout_ms 9000 --file src/server.js:4-4
    person promote scout
    shows "superseded .*timeout_ms\): 5000"
}

bad_session() {
    chapter "A bad session is blamed and reverted"
    person write database engine postgres
    local before
    before=$(git lore list)
    say "An agent takes the test database for the real one, and its work is promoted unread."
    agent hasty write database engine sqlite --file src/db.js:2-2
    agent hasty write "Migrations are optional" gotcha "SQLite makes its tables on demand."
    person promote hasty
    shows "superseded .*postgres"
    person blame database
    shows "observed by agent hasty"
    person revert --session hasty --reason "SQLite is only for tests"
    person list
    [[ $output == "$before" ]] || fail "memory is not as it was before the session"
    say "Memory is as it was, and the mistake cannot be learned again."
    exits=1 agent hasty write database engine sqlite --file src/db.js:2-2
    shows "SQLite is only for tests"
}

team() {
    chapter "A team shares memory over its remote"
    git init -q --bare ../origin.git
    git remote add origin "file://$HOME/origin.git"
    person init
    say "A plain push carries memory along, and a teammate's clone adopts it."
    plain_git push -q -u origin main
    shows "pushed memory to origin"
    plain_git clone -q "file://$HOME/origin.git" ../teammate
    person -C ../teammate init
    shows "fetched the team's memory"
    say "Both clones learn something. A sync joins the two, and a plain pull brings the result."
    person -C ../teammate write deploy day Tuesday
    person -C ../teammate sync
    person write staging door_code open-sesame
    local leaked
    leaked=$(git lore list | awk '/door_code/ { print $1 }')
    person sync
    shows "Pulled from origin"
    plain_git -C ../teammate pull -q
    person -C ../teammate search staging
    shows open-sesame
    say "That was a secret. A purge takes it out of history, on the remote and in each clone that syncs."
    person purge --yes "$leaked"
    person -C ../teammate sync
    person -C ../teammate list --all
    shows Tuesday
    output=$(git -C ../teammate cat-file --batch-all-objects --batch | tr -d '\0')
    lacks open-sesame
    person doctor
}

pull_request() {
    chapter "A pull request approves what its branch learned"
    person export
    git add .lore.md
    git commit -q -m "Export memory"
    plain_git switch -q -c cache
    agent scribe write cache lifetime "one hour"
    agent scribe write cache backend memcached
    plain_git diff --stat
    shows ".lore.md"
    git commit -q -a -m "Add a cache"
    plain_git push -q origin main cache
    say "The proposals travel with the push, but nobody else is served them yet."
    plain_git -C ../teammate pull -q
    person -C ../teammate search cache
    lacks "one hour|memcached"
    say "A reviewer corrects one entry in .lore.md, and merges."
    local reviewed
    reviewed=$(sed s/memcached/redis/ .lore.md)
    printf '%s\n' "$reviewed" >.lore.md
    git commit -q -a -m "The cache is Redis"
    person import --check
    plain_git switch -q main
    plain_git merge -q --no-ff --no-edit cache
    plain_git push -q
    plain_git -C ../teammate pull -q
    person -C ../teammate list
    shows "active .*lifetime\): one hour"
    shows "active .*backend\): redis"
    lacks "\): memcached"
}

hand_over() {
    chapter "It is all plain git"
    person log --graph
    shows "Revert session hasty"
    person export --out -
    shows postgres
    person fsck
    git fsck --strict --no-dangling --no-progress || fail "git fsck found a problem"
}

# What the chapters are written with.

chapter() { printf '\n== %s ==\n' "$1"; }
say() { printf '\n# %s\n' "$1"; }
fail() {
    printf 'tour: %s\n' "$1" >&2
    exit 1
}

# Shows and runs `git lore ARGS`, which must exit with $exits (0 by default). Sets $output.
person() { agent "" "$@"; }
agent() {
    local name=$1 status=0 word
    shift
    printf '\n$ %sgit lore' "${name:+LORE_SESSION=$name }"
    for word; do
        if [[ $word == *" "* ]]; then printf ' "%s"' "$word"; else printf ' %s' "$word"; fi
    done
    output=$(LORE_SESSION=$name git lore "$@" 2>&1) || status=$?
    printf '\n%s\n' "$output"
    ((status == ${exits:-0})) || fail "expected exit status ${exits:-0}, got $status"
}

plain_git() {
    printf '\n$ git %s\n' "$*"
    output=$(git "$@" 2>&1) || fail "git failed: $output"
    [[ -z $output ]] || printf '%s\n' "$output"
}

shows() { grep -Eq -- "$1" <<<"$output" || fail "expected the output to match: $1"; }
lacks() { ! grep -Eq -- "$1" <<<"$output" || fail "expected the output not to match: $1"; }

find_binary() {
    local manifest
    manifest=$(dirname "$0")/../Cargo.toml
    if [[ -n ${GIT_LORE:-} ]]; then
        command -v "$GIT_LORE"
    elif grep -qs '^name = "git-lore"' "$manifest"; then
        cargo build --locked --manifest-path "$manifest" --message-format json-render-diagnostics |
            sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
    else
        command -v git-lore
    fi
}

# Starts this script again with a cleared environment, so that no setting of yours is read or changed.
run_sealed() {
    local binary
    binary=$(find_binary) || fail "no git-lore to run; install it, or set GIT_LORE to its path"
    [[ $binary == /* ]] || binary=$PWD/$binary
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    mkdir "$scratch/bin"
    ln -s "$binary" "$scratch/bin/git-lore"
    printf '[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n' >"$scratch/.gitconfig"
    env -i HOME="$scratch" PATH="$scratch/bin:$PATH" GIT_CONFIG_NOSYSTEM=1 TOUR_IS_SEALED=1 "$BASH" "$0"
}

if [[ -z ${TOUR_IS_SEALED:-} ]]; then
    run_sealed
else
    cd "$HOME"
    for next_chapter in "${CHAPTERS[@]}"; do "$next_chapter"; done
    printf '\nThe tour is over, and every step did what it said.\n'
fi
