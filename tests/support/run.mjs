// Runs test files side by side, prints only what failed, and ends with the totals.
// A C file stands for the GLib test program that make built from it.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { relative, resolve } from 'node:path';
import { run } from 'node:test';
import { fileURLToPath } from 'node:url';

const FILE_TIMEOUT_MS = 10 * 60 * 1000;

// A browser test spends much of its time waiting, so one file for each core would leave them idle.
const concurrency = Number(process.env.TEST_JOBS ?? availableParallelism() + 1);

const names = process.argv.slice(2);
const units = names.filter((name) => name.endsWith('.c'));
// The longest files go first, so that none is left running alone at the end.
const files = names.filter((name) => !units.includes(name)).sort((a, b) => statSync(b).size - statSync(a).size).map((name) => resolve(name));
if (units.length) files.push(fileURLToPath(new URL('unit-programs.mjs', import.meta.url)));
process.env.UNIT_TESTS = units.join(' ');

function describeFailure({ name, file, details: { error } }) {
  const cause = error.cause ?? error;
  const frames = (cause.stack ?? '').split('\n').filter((line) => /^\s+at .*\/tests\//.test(line));
  const body = [cause.message ?? cause, ...frames.slice(0, 3)].join('\n');
  return `FAIL ${name}${file ? ` (${relative('.', file.replace('file://', ''))})` : ''}\n${body.replace(/^/gm, '  ')}\n`;
}

const totals = { passed: 0, failed: 0, skipped: 0 };
const printed = new Map(); // what each file wrote to stderr, which explains a crash
for await (const { type, data } of run({ files, concurrency, timeout: FILE_TIMEOUT_MS })) {
  if (type === 'test:stderr') printed.set(data.file, (printed.get(data.file) ?? '') + data.message);
  if (type === 'test:fail' && data.details.error.failureType !== 'subtestsFailed') {
    totals.failed++;
    console.log(describeFailure(data) + (printed.get(data.file) ?? ''));
    printed.delete(data.file);
  } else if (type === 'test:pass' && data.skip) {
    totals.skipped++;
    console.log(`skipped ${data.name}: ${data.skip}`);
  } else if (type === 'test:pass' && data.details.type !== 'suite') {
    totals.passed++;
    if (process.env.V) console.log(`ok ${data.name} (${Math.round(data.details.duration_ms)} ms)`);
  }
}
console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`);
process.exitCode = totals.failed || !totals.passed ? 1 : 0;
