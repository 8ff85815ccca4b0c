#!/bin/sh
# Keeps one comment on the GitHub pull request NUMBER, with the notes that bear on its change. Run it after check.sh.
set -eu
mark='<!-- git-lore -->'
notes=$(git lore context --base HEAD^)
issues="repos/$GITHUB_REPOSITORY/issues"
# Anyone can write the mark, so the author must match too. Only GraphQL tells a bot who it is.
author=$(gh api user --jq .login 2>/dev/null) ||
    author=$(gh api graphql --raw-field 'query={ viewer { login } }' --jq .data.viewer.login)
ours=".[] | select(.user.login == \"$author\" and (.body | startswith(\"$mark\"))) | .id"
earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours")
if [ -n "$earlier" ]; then
    set -- --method PATCH "$issues/comments/$(echo "$earlier" | head -n 1)"
else
    set -- --method POST "$issues/$NUMBER/comments"
fi
printf '%s\n%s\n' "$mark" "$notes" | gh api --silent --field body=@- "$@"
