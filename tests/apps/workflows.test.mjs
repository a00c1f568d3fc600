import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { condaPackages, NEEDS_CONDA } from '../support/packages.mjs';
import { REPO } from '../support/project.mjs';

test("actionlint accepts the project's workflows and those of the recipes", NEEDS_CONDA, async () => {
  const list = (folder) => fs.readdirSync(join(REPO, folder)).filter((name) => name !== 'gitlab.yml').map((name) => join(folder, name));
  const actionlint = join(await condaPackages('actionlint=1.7.12'), 'bin/actionlint');
  const run = spawnSync(actionlint, [...list('.github/workflows'), ...list('recipes/ci')], { cwd: REPO, encoding: 'utf8' });
  assert.equal(run.status, 0, run.stdout + run.stderr);
});
