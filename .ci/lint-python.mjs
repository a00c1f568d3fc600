// Checks the Python files that it is given: ruff on all, and mypy on those that ship. With no files
// it only installs ruff, which Debian 12 lacks, from conda-forge.
import { spawnSync } from 'node:child_process';
import { NEEDS_CONDA, condaPackages } from '../tests/support/packages.mjs';

const RULES = ['--isolated', '--no-cache', '--quiet', '--target-version', 'py38'];
const files = process.argv.slice(2);
const shipped = files.filter((file) => file.startsWith('src/'));

function run(program, ...args) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit' });
  if (error) console.error(`cannot run ${program}; make setup lint installs it`);
  if (status !== 0) process.exitCode = 1;
}

const ruff = NEEDS_CONDA.skip ? spawnSync('ruff', ['--version']).status === 0 && 'ruff' : `${await condaPackages('ruff=0.16.9')}/bin/ruff`;
if (!ruff) console.error('ruff is skipped: neither it nor micromamba is installed');
if (ruff && files.length > 0) run(ruff, 'check', ...RULES, '--select', 'E4,E7,E9,F,B', ...files);
if (ruff && shipped.length > 0) run(ruff, 'format', ...RULES, '--line-length', '100', '--diff', ...shipped);
if (shipped.length > 0) run('mypy', '--strict', '--no-error-summary', '--cache-dir', '/dev/null', ...shipped);
