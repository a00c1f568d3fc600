// Reports each case of the GLib test programs named in UNIT_TESTS as a test of its own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { BIN, REPO } from './project.mjs';

for (const source of process.env.UNIT_TESTS.split(' ')) {
  const { status, error, stdout, stderr } = spawnSync(join(dirname(BIN), source.replace(/\.c$/, '')), ['--tap'], { cwd: REPO, encoding: 'utf8' });
  if (error) throw error;
  for (const [, name, skip] of stdout.matchAll(/^ok \d+ (\S+)(?: # SKIP (.*))?/gm)) test(name, { skip }, () => {});
  // GLib ends the program at the first failure; its last lines name it.
  if (status !== 0) test(source, () => assert.fail(stdout.replace(/^ok .*\n/gm, '') + stderr));
}
