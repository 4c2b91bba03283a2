runs-on: ubuntu-latest
steps:
  - uses: actions/checkout@v7
    with:
      persist-credentials: false
  - name: Install the tools # EDIT: add what your project needs
    run: sudo apt-get update && sudo apt-get install -y @PACKAGES@
  - name: Build
    run: |
      @BUILD@
  - uses: OWNER/memgate/.github/actions/memgate@v@VERSION@ # EDIT: where your copy of memgate is
    with:
      run: @TESTS@
      accept: ${{ inputs.accept-only || inputs.accept || false }}
