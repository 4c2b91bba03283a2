workflow_dispatch:
  inputs:
    accept:
      description: Accept today's findings and peaks as the baseline
      type: boolean
    accept-only:
      description: Or only these fingerprints and metrics
