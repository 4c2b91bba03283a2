# GitHub's own actions go by their major tag, so that they get their fixes.
rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin
  unpinned-images:
    ignore: [ci.yml, release.yml]
