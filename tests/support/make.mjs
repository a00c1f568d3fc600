import { execFileSync } from 'node:child_process';
import { dirname, relative } from 'node:path';
import { BIN, REPO } from './project.mjs';

/** Runs make on the build under test, which it takes as up to date. Returns its output. */
export function make(...args) {
  const env = { ...process.env, MAKEFLAGS: '', MAKELEVEL: '0', V: '' }; // not a part of the make that runs the tests
  return execFileSync('make', [`BUILD=${relative(REPO, dirname(BIN))}`, '--old-file=all', ...args], { cwd: REPO, env, encoding: 'utf8' });
}
