// How often `verify` finds a planted throw by itself, and whether it fails a harmless edit or writes.
//
//   SEED=7 APPS='next django' PLANTS=15 RESULTS=build/verify.jsonl make bench PARTS=verify
//
// Each result is a line of RESULTS, and one that is there already is not run again. Each place gets
// a `throw`, and a harmless edit: `read-only` at every third place, and `harmless` with --writes at
// the others. CHECKS picks among those three. BUDGET is the --budget of each search, and
// LIMIT_SECONDS ends a check of one app early; with HARMLESS_ before them they are for the last two.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { printTable } from '../support/bench.mjs';
import { APPS, draw, listPlants, loggedWrites, namesLine, startApp, verifyEdit, warmUp } from '../support/plants.mjs';
import { REPO } from '../support/project.mjs';

const words = (text, usual) => text?.split(' ') ?? usual;
const { SEED = '1', PLANTS = '15', RESULTS = join(REPO, 'build/verify.jsonl'), LIMIT_SECONDS = 'Infinity' } = process.env;
const { BUDGET = '30', HARMLESS_BUDGET = BUDGET, HARMLESS_LIMIT_SECONDS = LIMIT_SECONDS } = process.env;
const NAMES = words(process.env.APPS, Object.keys(APPS));
const CHECKS = words(process.env.CHECKS, ['throw', 'harmless', 'read-only']);
const VERDICTS = { 0: 'PASS', 1: 'FAIL', 4: 'UNPROVEN' };

function readResults() {
  const lines = fs.existsSync(RESULTS) ? fs.readFileSync(RESULTS, 'utf8').split('\n').filter(Boolean) : [];
  return lines.map((line) => JSON.parse(line)).filter(({ seed }) => seed === SEED);
}

async function check(repo, plant, kind) {
  const before = kind === 'read-only' ? await loggedWrites(repo) : [];
  const run = await verifyEdit(repo, plant.file, kind === 'throw' ? plant.broken : plant.harmless, [...(kind === 'read-only' ? [] : ['--writes']), '--budget', kind === 'throw' ? BUDGET : HARMLESS_BUDGET]);
  return {
    verdict: VERDICTS[run.status] ?? `exit ${run.status}`,
    named: kind === 'throw' ? namesLine(run, plant) : undefined,
    writes: kind === 'read-only' ? (await loggedWrites(repo)).slice(before.length) : undefined,
    ms: run.result?.durationMs,
    bytes: Buffer.byteLength(run.stdout),
    output: run.output,
    search: run.result?.search,
  };
}

async function runApp(t, app) {
  const isDone = (index, kind) => readResults().some((each) => each.app === app && each.index === index && each.kind === kind);
  const due = CHECKS.flatMap((kind) => Array.from({ length: Number(PLANTS) }, (_, index) => ({ index, kind })))
    .filter(({ index, kind }) => !isDone(index, kind) && (kind === 'throw' || (kind === 'read-only') === (index % 3 === 0)));
  if (!due.length) return;
  const repo = await startApp(t, app);
  const all = await listPlants(repo, app);
  const plants = draw(all, SEED, Number(PLANTS));
  await warmUp(repo);
  const spent = { throw: 0, harmless: 0, 'read-only': 0 };
  for (const { index, kind } of due) {
    const plant = plants[index];
    if (!plant || spent[kind] > 1000 * Number(kind === 'throw' ? LIMIT_SECONDS : HARMLESS_LIMIT_SECONDS)) continue;
    const result = { seed: SEED, app, index, kind, of: all.length, place: `${plant.file}:${plant.line} ${plant.name}`, ...(await check(repo, plant, kind)) };
    spent[kind] += result.ms ?? 0;
    fs.appendFileSync(RESULTS, `${JSON.stringify(result)}\n`);
    console.error(app, kind, result.place, result.verdict, result.named ? 'named' : '', `${Math.round(result.ms)} ms`);
  }
  await repo.run(['app', 'stop']);
}

function summarise(app, results) {
  const count = (kind, test) => {
    const own = results.filter((each) => each.kind === kind);
    return own.length ? `${own.filter(test).length} of ${own.length}` : undefined;
  };
  const times = results.filter(({ named }) => named).map(({ ms }) => ms).sort((a, b) => a - b);
  return {
    App: app,
    'Line named': count('throw', ({ named }) => named),
    UNPROVEN: count('throw', ({ verdict }) => verdict === 'UNPROVEN'),
    'False PASS': count('throw', ({ verdict }) => verdict === 'PASS'),
    'Median s to name': times.length ? (times[times.length >> 1] / 1000).toFixed(1) : undefined,
    'Harmless FAIL': count('harmless', ({ verdict }) => verdict === 'FAIL'),
    'Read-only FAIL': count('read-only', ({ verdict }) => verdict === 'FAIL'),
    Wrote: count('read-only', ({ writes }) => writes.length),
    'Most bytes': Math.max(0, ...results.map(({ bytes }) => bytes)),
  };
}

export default async function (t) {
  fs.mkdirSync(dirname(RESULTS), { recursive: true });
  for (const app of NAMES) await runApp(t, app);

  const results = readResults();
  printTable(`Planted throws and harmless edits, seed ${SEED}`, [...Object.keys(APPS).map((app) => summarise(app, results.filter((each) => each.app === app))), summarise('all', results)]);
  const misses = results.filter(({ kind, named, verdict }) => (kind === 'throw' ? !named : !['PASS', 'UNPROVEN'].includes(verdict)));
  if (misses.length) printTable('Misses', misses.map(({ app, kind, place, verdict, search }) => ({ Place: `${app} ${place}`, Check: kind, Verdict: verdict, 'Out of time': search?.ranOut ? 'yes' : '' })));
}
