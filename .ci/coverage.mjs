// Usage: coverage.mjs BUILD SOURCE...
// Prints which sources have the most lines that no test ran, and lists those lines in BUILD/unrun.txt.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';

const ROWS_SHOWN = 25;
const [build, ...sources] = process.argv.slice(2);

/**
 * The lines of a source that hold code. gcov prints each as "COUNT:NUMBER:TEXT", where the count is
 * "-" for no code and "#####" for code that never ran.
 * @param {string} source
 * @returns {{ number: number, text: string, ran: boolean }[]}
 */
function readLines(source) {
  const command = `${process.env.GCOV ?? 'gcov'} --stdout "$0"`;
  const listing = execFileSync('sh', ['-c', command, join(build, source.replace(/c$/, 'o'))], { encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity });
  // The listing also covers inline functions of headers, and repeats a line that defines several functions.
  const own = listing.split(/^ +-: +0:Source:/m).find((part) => part.split('\n', 1)[0].endsWith(source)) ?? '';
  const lines = new Map();
  for (const [, count, number, text] of own.matchAll(/^ *(\d+\*?|#####): *(\d+):(.*)/gm)) {
    if (!lines.has(number)) lines.set(number, { number: Number(number), text, ran: count !== '#####' });
  }
  return [...lines.values()];
}

/** @type {(name: string, unrun: number, total: number) => string} */
const row = (name, unrun, total) => `${String(unrun).padStart(6)} ${String(total).padStart(6)} ${(100 - 100 * unrun / total).toFixed(1).padStart(6)}%  ${name}`;

const files = sources.map((source) => {
  const lines = readLines(source);
  return { source, total: lines.length, unrun: lines.filter((line) => !line.ran) };
}).sort((a, b) => b.unrun.length - a.unrun.length);
const unrun = files.flatMap((file) => file.unrun.map(({ number, text }) => `${file.source}:${number}:${text}\n`));
const listPath = join(build, 'unrun.txt');
fs.writeFileSync(listPath, unrun.join(''));

console.log(' unrun  lines     run  file');
for (const file of files.slice(0, ROWS_SHOWN)) if (file.unrun.length) console.log(row(file.source, file.unrun.length, file.total));
console.log(row(`all ${files.length} files`, unrun.length, files.reduce((sum, file) => sum + file.total, 0)));
console.log(`Each unrun line is in ${listPath}`);
