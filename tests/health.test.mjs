// What health refuses before a browser starts, and the file of intended findings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const FILE = '.web-tester/health-intended.json';
const NO_BROWSER = { WEB_TESTER_BROWSER: '/nonexistent', WEB_TESTER_BASE_URL: 'http://127.0.0.1:9' };
const KEY = 'overflow-1a2b3c4d';

for (const [args, message, files] of [
  [['health', '--viewport', 'phnoe'], /"phnoe" is no size.*did you mean phone/],
  [['health', '--viewport', 'phone,'], /"" is no size/],
  [['health', '--crawl', '--viewport', '390x'], /is no viewport/],
  [['health', '--fail-on', 'page-errors'], /--fail-on takes high\|medium\|never/],
  [['health', '--markdown', '.'], /--markdown takes a file/],
  [['health', '--urls-file', 'urls.txt'], /at most 500 pages, not 501/, { 'urls.txt': Array.from({ length: 501 }, (_, n) => `/${n}\n`).join('') }],
  [['health', '--crawl'], /health-intended\.json:2: "wide" is not a finding's key/, { [FILE]: '{"intended": [\n{"key": "wide"}]}' }],
  [['inspect', '/', '--step', 'health'], /health-intended\.json:1: not valid JSON/, { [FILE]: '<<<<<<< HEAD' }],
  [['inspect', '/', '--step', 'health:low'], /"low" is no severity.*health\[:high\|medium\|never\]/s],
  [['health', 'intended', '../x'], /is not a finding's key/],
  [['health', 'intended', KEY], /no recent run here has the finding.*--force/],
  [['health', 'intended', 'overflow-1a2b3c4e', '--clear'], /not marked as intended; did you mean overflow-1a2b3c4d/, { [FILE]: { intended: [{ key: KEY }] } }],
  [['health', 'intended', KEY, '--force'], /not valid JSON/, { [FILE]: '{"intended": [' }],
]) {
  test(`refuses ${args.join(' ')}`, async (t) => {
    const project = new Project(t, files, NO_BROWSER);
    const before = project.exists(FILE) && project.read(FILE);
    const run = await project.run(args);
    assert.equal(run.status, 2, run.output);
    assert.match(run.stderr, message);
    assert.equal(project.exists(FILE) && project.read(FILE), before);
    assert.ok(!project.exists('.web-tester/runs'));
  });
}

test('marks made at once all land, in order, beside those that were typed', async (t) => {
  const project = new Project(t, { [FILE]: `\ufeff{"intended": [\r\n{"key": " OVERFLOW-1A2B3C4D ", "ticket": 7}\r\n]}\r\n` });
  const keys = ['tap-target-00000003', 'tap-target-00000001', 'tap-target-00000002', KEY];
  const runs = await Promise.all(keys.map((key) => project.run(['health', 'intended', key, '--force'])));
  assert.deepEqual(runs.map(({ status }) => status), [0, 0, 0, 0]);
  assert.deepEqual(project.json(FILE).intended, [{ key: ' OVERFLOW-1A2B3C4D ', ticket: 7 }, ...[1, 2, 3].map((n) => ({ key: `tap-target-0000000${n}` }))]);

  const cleared = await project.run(['health', 'intended', KEY, '--clear', '--json']);
  assert.equal(JSON.parse(cleared.stdout).intended, false);
  assert.equal(project.json(FILE).intended.length, 3);
});

test('a call that cannot run leaves no earlier summary', async (t) => {
  const project = new Project(t, { 'health.md': '## ✅ web-tester: PASS\n' }, NO_BROWSER);
  assert.equal((await project.run(['health', '--viewport', 'phnoe', '--markdown', 'health.md'])).status, 2);
  assert.ok(!project.exists('health.md'));
});
