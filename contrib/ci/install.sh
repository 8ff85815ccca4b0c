#!/bin/sh
# Downloads this version's Linux archive from the GitHub releases of REPOSITORY, unless git-lore is on the path.
set -eu
if command -v git-lore >/dev/null; then exit; fi
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$(dirname "$0")/../../Cargo.toml")
name=git-lore-$version-$(uname -m)-unknown-linux-gnu
cd "$RUNNER_TEMP"
gh release download "v$version" --repo "$REPOSITORY" --pattern "$name.tar.gz*" --clobber
sha256sum --check "$name.tar.gz.sha256"
tar -xzf "$name.tar.gz"
echo "$PWD/$name" >>"$GITHUB_PATH"
