#!/bin/sh
# Checks a project's memory in CI. For a pull request, set EVENT to pull_request and check out the merge commit.
set -e
if [ "$EVENT" = pull_request ]; then
    git rev-parse -q --verify HEAD^ >/dev/null || git fetch -q --depth=2 origin "$(git rev-parse HEAD)"
    git lore import --check               # exits 3 only if the file cannot be imported
    git lore verify --strict --base HEAD^ # exits 3 if this pull request made a note stale, and left its entry as it was
else
    git lore import --check
fi
