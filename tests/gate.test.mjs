// impact, its hook and suites never look green when they checked nothing. No test here starts a browser.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { Repository } from './support/git.mjs';
import { Project } from './support/project.mjs';

const JOURNEY = { url: '/', expectations: ['text=Hi'] };
const DRAFT = { url: '/', steps: ['click:button'], expectations: [], groups: ['draft'] };
const journeys = (named) => Object.fromEntries(Object.entries(named).map(([name, json]) => [`.web-tester/journeys/${name}.json`, json]));

async function plan(repo, ...flags) {
  const run = await repo.run(['impact', '--plan-only', '--strict', '--json', ...flags]);
  assert.equal(run.status, 0, run.output);
  const { changedFiles, checks } = JSON.parse(run.stdout).plan;
  return { files: changedFiles.map(({ path }) => path), checks: checks.map(({ name }) => name) };
}

for (const branch of ['main', 'feature']) {
  test(`a depth-1 checkout of ${branch} has no base`, async (t) => {
    const repo = new Repository(t, { 'a.js': '1' });
    repo.git('checkout', '--quiet', '-B', branch);
    repo.commit({ 'a.js': '2' });
    repo.git('checkout', '--quiet', 'main');
    repo.git('clone', '--quiet', '--depth=1', '--branch', branch, `file://${repo.dir}`, '../ci');
    const strict = await repo.run(['impact', '--strict'], { cwd: '../ci' });
    assert.equal(strict.status, 2);
    assert.match(strict.stderr, /no base .* git fetch --unshallow.*fetch-depth: 0/);
    const advisory = await repo.run(['impact'], { cwd: '../ci' });
    assert.equal(advisory.status, 0);
    assert.match(advisory.stdout, /^FAIL impact could not run: there is no base/);
  });
}

test('a repository that git refuses is exit 2, with the way to trust it', { skip: process.getuid() !== 0 && 'only root can give a folder away' }, async (t) => {
  const repo = new Repository(t, { 'a.js': '1' });
  for (const path of ['.', '.git']) fs.chownSync(repo.path(path), 12345, 12345);
  const run = await repo.run(['impact', '--strict']);
  assert.equal(run.status, 2);
  assert.match(run.stderr, /git config --global --add safe.directory/);
});

test('--base takes @~1', async (t) => {
  const repo = new Repository(t, { 'a.js': '1' });
  repo.commit({ 'a.js': '2' });
  assert.deepEqual((await plan(repo, '--base', '@~1')).files, ['a.js']);
});

test('with nothing learned, code that no rule covers runs every journey but the drafts', async (t) => {
  const repo = new Repository(t, journeys({ a: JOURNEY, 'shop/pay': JOURNEY, form: DRAFT, done: { ...DRAFT, ...JOURNEY } }));
  repo.write({ 'README.md': 'x' });
  assert.deepEqual((await plan(repo)).checks, []);
  repo.write({ 'server.py': 'x' });
  assert.deepEqual((await plan(repo)).checks, ['a', 'done', 'shop/pay']);
  repo.write({ '.web-tester/impact-rules.json': { rules: [{ when_changed_any: ['*.py'], journey: 'shop/pay' }] } });
  assert.deepEqual((await plan(repo)).checks, ['shop/pay']);
});

test('a page or a list of packages counts as code, though its name sounds like prose', async (t) => {
  const repo = new Repository(t, journeys({ a: JOURNEY }));
  repo.write({ 'docs/setup.md': 'x', LICENSE: 'x', 'app/README.md': 'x', '.github/workflows/ci.yml': 'x' });
  assert.deepEqual((await plan(repo)).checks, []);
  for (const path of ['app/changelog/page.tsx', 'src/routes/about/+page.md', 'requirements.txt']) {
    repo.write({ [path]: 'x' });
    assert.deepEqual((await plan(repo)).checks, ['a'], path);
    fs.rmSync(repo.path(path));
  }
});

test('changed code with no check to run is called unchecked', async (t) => {
  const repo = new Repository(t, { 'a.js': '1' });
  repo.write({ 'a.js': '2' });
  assert.match((await repo.run(['impact', '--markdown', '../out.md'])).stdout, /nothing was checked/);
  assert.match(repo.read('../out.md'), /nothing was checked/);
});

test('changes in a submodule count, committed or not', async (t) => {
  const library = new Repository(t, { 'a.js': '1', 'b.js': '1', 'same.js': '1' });
  const repo = new Repository(t, { ...journeys({ a: JOURNEY }), '.web-tester/impact-rules.json': { rules: [{ when_changed_any: ['ui/*.js'], journey: 'a' }] } });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.dir, 'ui');
  repo.commit();
  repo.write({ 'ui/a.js': '2' });
  assert.deepEqual(await plan(repo), { files: ['ui', 'ui/a.js'], checks: ['a'] });
  repo.git('-C', 'ui', 'commit', '--quiet', '--all', '--message', 'Edit');
  repo.write({ 'ui/b.js': '2', 'ui/new.js': '3' });
  assert.deepEqual((await plan(repo)).files, ['ui', 'ui/a.js', 'ui/b.js', 'ui/new.js']);
});

test('a new file counts where a nested .gitignore lets it back in', async (t) => {
  const repo = new Repository(t, { '.gitignore': 'lib/\n', 'web/.gitignore': '!lib/\n' });
  repo.write({ 'web/lib/new.js': '1', 'lib/built.js': '1' });
  assert.deepEqual((await plan(repo)).files, ['web/lib/new.js']);
});

async function hooked(t, ...flags) {
  const repo = new Repository(t, { 'a.js': '1', 'b.js': '1' });
  repo.git('init', '--quiet', '--bare', '../origin.git');
  repo.git('remote', 'add', 'origin', '../origin.git');
  repo.git('push', '--quiet', 'origin', 'main', 'main:old');
  await repo.run(['impact', '--install-hook', ...flags]);
  repo.git('checkout', '--quiet', '-b', 'feature');
  repo.commit({ 'a.js': 'broken' });
  function push(...args) {
    const { status, stdout, stderr } = spawnSync('git', ['push', ...args], { cwd: repo.dir, env: repo.env, encoding: 'utf8' });
    return { status, output: stdout + stderr };
  }
  return { repo, push };
}

test('a strict hook blocks a push whose fix is not committed, but minds no other edit', async (t) => {
  const { repo, push } = await hooked(t, '--strict');
  repo.write({ 'a.js': 'fixed' });
  const blocked = push('origin', 'feature');
  assert.equal(blocked.status, 1);
  assert.match(blocked.output, /cannot check the push to refs\/heads\/feature: a\.js/);
  repo.write({ 'a.js': 'broken', 'b.js': 'edited' });
  assert.equal(push('origin', 'feature').status, 0);
});

test('a strict hook blocks a push that needs a file which was never added', async (t) => {
  const { repo, push } = await hooked(t, '--strict');
  repo.commit({
    'web/a.js': "import './price.js';\nimport '@/cart';\nimport './b';\n// See the notes.",
    'shop/views.py': 'from shop import (\n    forms,\n    tax as t,\n)\nrender("shop/new.html")',
  });
  repo.write({ 'notes.txt': '', 'scratch/price.js': '', 'scratch/b.js': '', 'tax.txt': '' });
  for (const file of ['web/price.ts', 'src/cart/index.tsx', 'shop/tax.py', 'templates/shop/new.html']) {
    repo.write({ [file]: '1' });
    const { status, output } = push('origin', 'feature');
    assert.deepEqual([status, / names (\S+), which is not in the pushed/.exec(output)?.[1]], [1, file], output);
    fs.rmSync(repo.path(file));
  }
  assert.equal(push('origin', 'feature').status, 0);
});

test('an advisory hook says that it cannot check a branch that is not checked out', async (t) => {
  const { repo, push } = await hooked(t);
  repo.git('checkout', '--quiet', 'main');
  const { status, output } = push('origin', 'feature');
  assert.equal(status, 0);
  assert.match(output, /FAIL .*cannot check the push/);
});

test('the hook skips a deletion', async (t) => {
  const { repo, push } = await hooked(t, '--strict');
  repo.write({ '.web-tester/impact-rules.json': '{' });
  const { status, output } = push('origin', ':old');
  assert.equal(status, 0, output);
  assert.match(output, /only deletes/);
});

test('the hook checks commits that the default branch has and the pushed one lacks', async (t) => {
  const { push } = await hooked(t);
  push('origin', 'feature:main');
  assert.match(push('origin', 'feature:old').output, /1 file changed since [0-9a-f]+/);
});

test("lefthook's local settings are left alone if they have a pre-push already", async (t) => {
  const settings = 'pre-push:\n  commands: {}\n';
  const repo = new Repository(t, { 'lefthook.yml': '', 'lefthook-local.yml': settings });
  const run = await repo.run(['impact', '--install-hook']);
  assert.equal(run.status, 2);
  assert.match(run.stderr, /Add this[^]*use_stdin: true/);
  assert.equal(repo.read('lefthook-local.yml'), settings);
});

test('over MCP, an impact that failed is an error', async (t) => {
  const repo = new Repository(t, { 'a.js': '1' });
  for (const [base, isError] of [['nowhere', true], ['main', false]]) {
    const child = repo.start(['mcp'], { input: null });
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'impact', arguments: { base } } })}\n`);
    child.stdout.once('data', () => child.stdin.end());
    assert.equal(JSON.parse((await child.done).stdout).result.isError, isError);
  }
});

test('a suite that cannot run removes earlier reports, and no other file', async (t) => {
  const repo = new Repository(t, { 'notes.md': '## Notes\n' });
  const reports = ['--junit', '../a.xml', '--markdown=../a.md'];
  for (const command of [['journey', '--all'], ['sweep', '--no-such-flag'], ['impact', '--strict', '--base', 'nowhere']]) {
    await repo.run(['impact', ...reports]);
    assert.ok(repo.exists('../a.xml') && repo.exists('../a.md'));
    assert.equal((await repo.run([...command, ...reports])).status, 2);
    assert.ok(!repo.exists('../a.xml') && !repo.exists('../a.md'), command[0]);
  }
  await repo.run(['journey', '--all', '--markdown', 'notes.md']);
  assert.ok(repo.exists('notes.md'));
});

test('--all with only drafts is exit 2', async (t) => {
  const run = await new Project(t, journeys({ form: DRAFT })).run(['journey', '--all']);
  assert.equal(run.status, 2);
  assert.match(run.stderr, /only drafts, such as form/);
});

test("init --mcp keeps other entries' numbers", async (t) => {
  const project = new Project(t, { '.mcp.json': '{"mcpServers":{"other":{"ids":[12345678901234567890,0.10,1e999]}}}' });
  const run = await project.run(['init', '--mcp']);
  assert.equal(run.status, 0, run.output);
  assert.match(project.read('.mcp.json'), /12345678901234567890,\s*0\.10,\s*1e999[^]*web-tester/);
});
