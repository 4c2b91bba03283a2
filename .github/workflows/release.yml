name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  package:
    runs-on: ${{ matrix.runner }}
    container: ubuntu:${{ matrix.ubuntu }}
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        ubuntu: ["22.04", "24.04", "26.04"]
        include:
          # A tarball needs the glibc that it was built with or a newer one, so the oldest system builds it.
          - {ubuntu: "22.04", tarball: dist}
    steps:
      - run: apt-get update && apt-get install -y git make lsb-release
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: The action looks for its release under the tag of its version
        run: grep -qF "MEMGATE_VERSION \"${GITHUB_REF_NAME#v}\"" pkg/base/version.h
      - run: make deps test deb ${{ matrix.tarball }} "DEB_REVISION=1~$(lsb_release -cs)"
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.ubuntu }}-${{ matrix.runner }}
          path: |
            build/*.deb
            build/*.tar.gz
  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      # GitHub would rename a file with a ~ after it was summed. COMMIT is for workflows that pin the action's commit.
      - name: Write the checksums
        run: |
          for package in *~*.deb; do mv "$package" "${package//\~/.}"; done
          sha256sum -- *.tar.gz *.deb >SHA256SUMS
          echo "$GITHUB_SHA" >COMMIT
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
