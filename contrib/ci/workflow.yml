# Copy this to .github/workflows/lore.yml, and name the repository that has the releases of git lore.
name: Memory
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
jobs:
  lore:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/git-lore@v0.3.0
        with:
          comment: true
