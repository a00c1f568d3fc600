// The tests of the Python probe once more, in a Python that has sys.monitoring.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { RECENT_PYTHON } from '../support/full-stack.mjs';
import { NEEDS_CONDA, condaPackages } from '../support/packages.mjs';
import { REPO } from '../support/project.mjs';

for (const name of ['server-lines', 'server-probes']) {
  test(`${name} in Python 3.14`, NEEDS_CONDA, async () => {
    const PATH = `${join(await condaPackages(...RECENT_PYTHON), 'bin')}:${process.env.PATH}`;
    const args = ['--test-reporter=tap', '--test-name-pattern=Python', join(REPO, `tests/browser/${name}.test.mjs`)];
    const run = spawnSync(process.execPath, args, { env: { ...process.env, PATH, NODE_TEST_CONTEXT: undefined }, encoding: 'utf8' });
    assert.equal(run.status, 0, run.stdout + run.stderr);
    assert.match(run.stdout, /^# pass [1-9]/m);
  });
}
