name: git lore
description: Checks a project's memory, and comments on a pull request with the notes that bear on it
inputs:
  comment:
    description: Whether to comment on the pull request
    default: "true"
  token:
    description: A token that may read the releases and write to pull requests
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/contrib/ci/install.sh"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/contrib/ci/check.sh"'
      env:
        EVENT: ${{ github.event_name }}
    # A failed check is when the comment helps most. A fork's token may not write one.
    - if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' && inputs.comment == 'true' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/contrib/ci/comment.sh" || echo "::warning::The pull request got no comment."'
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
