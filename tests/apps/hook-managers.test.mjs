// The pre-push hook under the real lefthook and pre-commit, which both rewrite git's hooks.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { NEEDS_CONDA, condaPackages, npmPackages } from '../support/packages.mjs';

async function checkSurvival(t, files, program, install) {
  for (const order of [['ours', 'theirs'], ['theirs', 'ours', 'theirs']]) {
    const repo = new Repository(t, { ...files, 'a.js': '1' }, { PATH: `${dirname(program)}:${process.env.PATH}` });
    const options = { cwd: repo.dir, env: repo.env, encoding: 'utf8' };
    repo.git('init', '--quiet', '--bare', '../origin.git');
    repo.git('remote', 'add', 'origin', '../origin.git');
    repo.git('push', '--quiet', 'origin', 'main');
    repo.commit({ 'a.js': 'broken' });
    for (const who of order) {
      if (who === 'theirs') execFileSync(program, install, options);
      else assert.equal((await repo.run(['impact', '--install-hook', '--strict'])).status, 0);
    }
    assert.equal(repo.git('status', '--porcelain'), '');
    repo.write({ 'a.js': 'fixed' });
    const blocked = spawnSync('git', ['push', 'origin', 'main'], options);
    assert.equal(blocked.status, 1);
    assert.match(blocked.stdout + blocked.stderr, /cannot check the push/);
    repo.git('checkout', 'a.js');
    repo.git('push', 'origin', 'main');
  }
}

test('the hook survives lefthook install', async (t) => {
  const program = join(await npmPackages('lefthook@2.3.3'), 'node_modules/.bin/lefthook');
  await checkSurvival(t, { 'lefthook.yml': 'pre-push:\n  commands:\n    other:\n      run: "true"\n' }, program, ['install']);
});

test('the hook survives pre-commit install', NEEDS_CONDA, async (t) => {
  const program = join(await condaPackages('pre-commit=4.3.0'), 'bin/pre-commit');
  await checkSurvival(t, { '.pre-commit-config.yaml': 'repos: []\n' }, program, ['install', '--hook-type', 'pre-push']);
});
