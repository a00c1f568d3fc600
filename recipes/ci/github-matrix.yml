name: Journeys
on: pull_request
permissions:
  contents: read
env:
  WEB_TESTER_RUNS_DIR: web-tester-runs
jobs:
  journeys:
    runs-on: ubuntu-latest
    container: node:22-bookworm
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # changes are found by comparing with the default branch
      # In a container the checkout belongs to another user, and git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: apt-get update && apt-get install -y chromium-headless-shell fonts-liberation
      - run: npm ci
      - run: npx --no-install web-tester journey --all --shard ${{ matrix.shard }}/${{ strategy.job-total }} --retries 1 --video on-failure
        env:
          LOGIN_PASSWORD: ${{ secrets.LOGIN_PASSWORD }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: web-tester-runs

  # Make this the required check: it fails if a journey failed or a shard is missing.
  report:
    needs: journeys
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: node:22-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: npx --no-install web-tester runs merge shards --markdown summary.md
      - run: cat summary.md >>"$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: web-tester-runs
