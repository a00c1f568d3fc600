// Timing for the parts of the benchmark. A part is tests/bench/NAME.mjs, and its default export is
// an async function of `t`, which Project and serve take in place of a test:
//
//   export default async function (t) {
//     const project = new Project(t);
//     await compare('Start-up', { help: webTester(project, ['help']), true: command(project, ['true']) });
//   }
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { BIN } from './project.mjs';

/**
 * A contender that runs `argv` in a Project, and throws unless it exits with `status`.
 * `ownMemory: false` is for a program that leaves its work to another process.
 */
export function command(project, [program, ...args], { status = 0, input = '', env, ownMemory = true } = {}) {
  return async ({ warmUp }) => {
    const start = performance.now();
    const child = spawn(program, args, { cwd: project.dir, env: { ...project.env, ...env } });
    const memory = warmUp && ownMemory ? watchMemory(child) : undefined;
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([child.stdout.toArray(), child.stderr.toArray(), once(child, 'close')]);
    const ms = performance.now() - start;
    const output = Buffer.concat([...stdout, ...stderr]);
    if (code !== status) throw new Error(`${program} ${args.join(' ')} exited with ${code}, not ${status}\n${output}`);
    return { ms, output: output.toString(), bytes: output.length, megabytes: await memory };
  };
}

export function webTester(project, args, options) {
  return command(project, [BIN, ...args], options);
}

// The peak of this process alone. getrusage, and so time(1), would count the browser too.
async function watchMemory(child) {
  let peak;
  const timer = setInterval(() => {
    try {
      peak = Number(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1]) / 1024;
    } catch {} // it has ended, or this is not Linux
  }, 1);
  await once(child, 'exit').finally(() => clearInterval(timer));
  return peak;
}

/**
 * Runs the contenders in turn, so that a drift in the machine's speed hits all alike, and prints a
 * table of medians, each also as a multiple of the first. Memory is watched in a round of its own,
 * which warms the caches and is not timed. A contender is any async function that resolves to
 * { ms, bytes?, megabytes? }. With `units`, such as { name: 'URL', counts: [100, 1000] }, a column
 * gives the time for each. With `once`, for long runs that are about memory, the first round is the
 * only one, whatever ROUNDS says. Resolves to { [name]: { ms, bytes, megabytes } }.
 */
export async function compare(title, contenders, { rounds = 7, units, once = false } = {}) {
  const rows = Object.entries(contenders).map(([name, run]) => ({ name, run, times: [] }));
  for (const row of rows) Object.assign(row, await row.run({ warmUp: true }));
  rounds = once ? 0 : Number(process.env.ROUNDS || rounds);
  for (let round = 0; round < rounds; round++) for (const row of rows) row.times.push((await row.run({ warmUp: false })).ms);
  for (const row of rows) if (rounds) row.ms = median(row.times);

  const duration = (ms) => ms.toFixed(ms < 10 ? 2 : ms < 100 ? 1 : 0);
  printTable(`${title} (${rounds ? `median of ${rounds}` : once ? 'one run' : 'warm-up only'})`, rows.map(({ name, ms, times, bytes, megabytes }, index) => ({
    '': name,
    ms: duration(ms),
    Range: rounds > 1 ? `${duration(Math.min(...times))}–${duration(Math.max(...times))}` : undefined,
    Ratio: (ms / rows[0].ms).toFixed(2),
    ...(units && { [`ms per ${units.name}`]: duration(ms / units.counts[index]) }),
    'Output bytes': bytes,
    'Own peak MB': megabytes?.toFixed(0),
  })));
  return Object.fromEntries(rows.map(({ name, ms, bytes, megabytes }) => [name, { ms, bytes, megabytes }]));
}

function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Prints `rows`, objects with the same keys, as Markdown. Empty columns are left out. */
export function printTable(title, rows) {
  const columns = Object.keys(rows[0]).filter((key) => rows.some((row) => row[key] !== undefined));
  const lines = [columns, ...rows.map((row) => columns.map((key) => String(row[key] ?? '')))];
  const widths = columns.map((_, index) => Math.max(3, ...lines.map((line) => line[index].length)));
  lines.splice(1, 0, widths.map((width, index) => (index ? ':' : '').padStart(width, '-')));
  const pad = (cell, index) => (index ? cell.padStart(widths[index]) : cell.padEnd(widths[index]));
  console.log(`\n${title}\n\n${lines.map((line) => `| ${line.map(pad).join(' | ')} |`).join('\n')}`);
}
