rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions go by major tag: whoever runs here trusts GitHub already, and a
        # repository made by `golf init` then gets their fixes without anyone updating a hash.
        actions/*: ref-pin
        "*": hash-pin
  # `$/` would take the action from the pull request. `./` takes it from the commit that the job
  # checked out, so a review installs the base's harness and a board the scored commit's.
  self-repository:
    disable: true
