# A tag such as v0.2.0 makes a draft release with the archives and the npm package.
# Nothing is published until a person does so.
name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
jobs:
  archive:
    strategy:
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.machine }}
    container: debian:12 # its libraries need no newer glibc than 2.34
    steps:
      - uses: actions/checkout@v4
      - run: sh .ci/setup build && make dist
      - run: test "$(build/web-tester --version)" = "web-tester ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.machine }}
          path: build/web-tester-*.tar.gz

  # This machine has a browser and none of the development packages.
  release:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: build
          merge-multiple: true
      - run: make npm ARCHIVES="$(echo build/*.tar.gz)"
      - name: Try the package as a user would
        run: |
          cd "$(mktemp -d)"
          npm init --yes
          npm install --save-dev --ignore-scripts "$GITHUB_WORKSPACE"/build/*.tgz
          npx --no-install web-tester inspect / --serve "$GITHUB_WORKSPACE/tests/shop"
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file docs/changelog.md build/*.tar.gz build/*.tgz
        env:
          GH_TOKEN: ${{ github.token }}
