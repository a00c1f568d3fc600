name: Nightly site check
on:
  schedule:
    - cron: '17 4 * * *'
  workflow_dispatch:
permissions:
  contents: read
env:
  WEB_TESTER_RUNS_DIR: web-tester-runs
jobs:
  staging:
    runs-on: ubuntu-latest
    container: node:22-bookworm
    env:
      LOGIN_PASSWORD: ${{ secrets.LOGIN_PASSWORD }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # changes are found by comparing with the default branch
      # In a container the checkout belongs to another user, and git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: apt-get update && apt-get install -y chromium-headless-shell fonts-liberation
      - run: npm ci
      - run: npx --no-install web-tester journey --env staging --group smoke --retries 1 --markdown journeys.md
      - run: npx --no-install web-tester sweep --env staging --preset smoke --markdown pages.md
        if: ${{ !cancelled() }}
      - run: cat journeys.md pages.md >>"$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: runs
          path: web-tester-runs
