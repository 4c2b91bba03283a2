name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-latest]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: make deps test demo
  # Formatters and linters differ between releases, so the full run has one fixed system.
  everything:
    runs-on: ubuntu-24.04 # Later images have no Miniconda.
    container:
      image: debian:12
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN --cap-add SYS_PTRACE --security-opt seccomp=unconfined
      volumes: ["/usr/share/miniconda:/usr/share/miniconda"]
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Debian 12's ASan hangs at random under the address randomisation of newer kernels.
      - run: git config --global --add safe.directory '*' && setarch "$(uname -m)" -R .ci/run
        env:
          CONDA: /usr/share/miniconda/bin/conda
