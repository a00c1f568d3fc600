# Add a pipeline schedule in GitLab to run this nightly too.
variables:
  GIT_DEPTH: 0 # changes are found by comparing with the default branch

default:
  image: node:22-bookworm
  before_script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - npm ci

journeys:
  stage: test
  parallel: 2
  script:
    - git fetch origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - apt-get update && apt-get install -y chromium-headless-shell fonts-liberation
    - WEB_TESTER_RUNS_DIR="shards/$CI_NODE_INDEX" npx --no-install web-tester journey --all --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --retries 1 --video on-failure
  artifacts:
    when: always
    paths: [shards]

# Fails if a journey failed or a shard is missing.
report:
  stage: test
  needs: [journeys]
  when: always
  script:
    - WEB_TESTER_RUNS_DIR=report npx --no-install web-tester runs merge shards --junit junit.xml
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: junit.xml
