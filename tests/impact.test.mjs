// What impact picks, and its hook. No test here starts a browser.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { Repository } from './support/git.mjs';
import { Project } from './support/project.mjs';

const RULES = '.web-tester/impact-rules.json';
const JOURNEY = { url: '/', steps: [] };
const FILES = {
  '.web-tester/journeys/signup.json': JOURNEY,
  '.web-tester/urls-smoke.txt': '/\n/pricing\n',
  [RULES]: {
    rules: [
      { name: 'Auth', when_changed_any: ['src/auth/**', '!**/*.md'], journey: 'signup' },
      { name: 'Routes', when_changed_any: ['app/[id]/*.{ts,tsx}'], journey: 'Signup', note: 'ignored' },
      { name: 'Layout', when_changed_any: ['./layout/'], sweep: { preset: 'smoke' } },
    ],
  },
  'src/auth/login.js': 'export const login = () => 1;\n',
  'src/other.js': 'export const other = () => 2;\n',
};

async function plan(project, flags = [], options = {}) {
  const run = await project.run(['impact', '--plan-only', '--strict', '--json', ...flags], options);
  assert.equal(run.status, 0, run.output);
  return JSON.parse(run.stdout).plan;
}

const paths = (files) => files.map((file) => file.path);

test('committed, staged, unstaged, untracked and renamed files count, against the merge base', async (t) => {
  const repo = new Repository(t, { ...FILES, 'unstaged.txt': 'a\n', 'gone.txt': 'b\n', '.gitignore': 'ignored.txt\n' });
  repo.git('branch', 'feature');
  repo.commit({ 'later-on-main.txt': 'c\n' });
  repo.git('checkout', '--quiet', 'feature');
  repo.commit({ 'committed.txt': 'd\n' });
  repo.write({ 'staged.txt': 'e\n', 'unstaged.txt': 'f\n', 'app/[id]/page.tsx': 'g\n', 'ignored.txt': 'h\n' });
  repo.git('add', 'staged.txt');
  repo.git('mv', 'src/auth/login.js', 'src/login.js');
  fs.rmSync(repo.path('gone.txt'));

  const { base, changedFiles, checks, uncovered } = await plan(repo);
  assert.equal(base, 'main');
  assert.deepEqual(changedFiles.map(({ path, status }) => `${status} ${path}`), [
    'added app/[id]/page.tsx', 'added committed.txt', 'deleted gone.txt', 'renamed src/login.js', 'added staged.txt', 'modified unstaged.txt',
  ]);
  assert.deepEqual(checks, [{ kind: 'journey', name: 'signup', rule: 0, reasons: ['src/login.js matched rule "Auth"', 'app/[id]/page.tsx matched rule "Routes"'] }]);
  assert.deepEqual(paths(uncovered), ['committed.txt', 'gone.txt', 'staged.txt', 'unstaged.txt']);
});

test('the plan is a few lines, however many files changed', async (t) => {
  const repo = new Repository(t, FILES);
  assert.equal((await repo.run(['impact'])).stdout, 'no changes since main; nothing to run\n');
  repo.write({ 'src/auth/notes.md': 'x', 'layout/deep/top.css': 'x' });
  assert.equal((await repo.run(['impact', '--plan-only'])).stdout,
    '2 files changed since main\nsweep smoke: layout/deep/top.css matched rule "Layout"\nnot covered: src/auth/notes.md\n');
  for (let i = 0; i < 300; i++) repo.write({ [`layout/${i}.css`]: `${i}`, [`docs/\x1b[31m${i}.md`]: `${i}` });
  const { stdout } = await repo.run(['impact', '--plan-only']);
  assert.ok(stdout.length < 700 && !stdout.includes('\x1b'), stdout);
  assert.ok(!repo.exists('.web-tester/runs'));
});

test('a rules file reads the same with a BOM, CRLF and stray spaces', async (t) => {
  const repo = new Repository(t, FILES);
  repo.write({ 'src/auth/login.js': 'x' });
  const clean = await plan(repo);
  repo.write({ [RULES]: `\uFEFF\n${repo.read(RULES).replace('"src/auth/**"', '" src/auth/** "').replaceAll('\n', ' \r\n')}` });
  assert.deepEqual(await plan(repo), clean);
});

test('a fault is reported with its place, and is exit 0 unless --strict', async (t) => {
  const repo = new Repository(t, FILES);
  repo.write({ 'src/other.js': 'x' });
  const rule = (more) => ({ rules: [{ when_changed_any: ['src/**'], ...more }] });
  for (const [rules, flags, message] of [
    [FILES[RULES], ['--base', 'orign/main'], /"orign\/main" names no commit/],
    [FILES[RULES], ['--base', '--output=stolen'], /names no commit|--base/],
    [FILES[RULES], ['--rules', 'missing.json'], /missing\.json/],
    ['{\n"rules": [,]\n}', [], /impact-rules\.json:2: /],
    [rule({ jurney: 'signup' }), [], /impact-rules\.json:7: .*did you mean journey/],
    [rule({}), [], /impact-rules\.json:3: .*needs something to run/],
    [rule({ journey: 'sigup' }), [], /impact-rules\.json:7: .*did you mean signup/],
    [rule({ journey: '../signup' }), [], /impact-rules\.json:7: /],
    [rule({ sweep: { preset: 'smok' } }), [], /impact-rules\.json:7: .*did you mean smoke/],
    [rule({ sweep: { urls: ['/'], packs: ['homepag'] } }), [], /did you mean homepage/],
  ]) {
    repo.write({ [RULES]: rules });
    const [advisory, strict] = await Promise.all([repo.run(['impact', ...flags]), repo.run(['impact', '--strict', ...flags])]);
    if (!flags[1]?.startsWith('--')) assert.equal(advisory.status, 0, advisory.output);
    assert.equal(strict.status, 2, strict.output);
    for (const run of [advisory, strict]) assert.match(run.output, message);
    assert.doesNotMatch(advisory.output, /no changes/);
  }
  assert.ok(!repo.exists('stolen') && !repo.exists('.web-tester/runs'));
  const outside = await new Project(t).run(['impact', '--json']);
  assert.equal(outside.status, 0);
  assert.match(JSON.parse(outside.stdout).error, /not in a git repository/);
});

test('worktrees, subfolders, and shallow, sparse and filtered clones', async (t) => {
  const inWeb = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`web/${path}`, text]));
  const origin = new Repository(t, { ...inWeb, 'api/main.go': 'package main\n', 'web/secret.enc': 'abc\n', '.gitattributes': '*.enc filter=shift\n' });
  origin.git('branch', '--move', 'trunk');
  origin.commit();
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const clone = (name, ...flags) => origin.git('clone', '--quiet', ...flags, `file://${origin.dir}`, `../${name}`);
  clone('shallow', '--depth=1');
  clone('treeless', '--filter=tree:0');
  clone('sparse');
  origin.git('-C', '../sparse', 'sparse-checkout', 'set', '--sparse-index', 'web');
  clone('filtered', '--config=filter.shift.clean=tr b-d a-c', '--config=filter.shift.smudge=tr a-c b-d');
  clone('crlf', '--config=core.autocrlf=true');
  origin.git('-C', '../crlf', 'worktree', 'add', '--quiet', '--detach', '../worktree');

  for (const name of ['shallow', 'treeless', 'sparse', 'filtered', 'crlf', 'worktree']) {
    origin.write({ [`../${name}/web/src/auth/login.js`]: 'edited\n' });
    origin.git('-C', `../${name}`, 'commit', '--quiet', '--all', '--message', 'Edit');
    origin.write({ [`../${name}/web/new.txt`]: 'new\n' });
    fs.utimesSync(origin.path(`../${name}/web/secret.enc`), 1, 1);
    const { base, changedFiles, checks } = await plan(origin, [], { cwd: `../${name}/web/src` });
    assert.deepEqual([base, paths(changedFiles), checks[0].name], ['origin/trunk', ['web/new.txt', 'web/src/auth/login.js'], 'signup'], name);
  }
});

test('a remote rule goes to Beryl once, and a run that was only started is no pass', async (t) => {
  const remote = { groups: ['smoke'] };
  const repo = new Repository(t, { [RULES]: { rules: [{ when_changed_any: ['*.js'], remote }, { when_changed_any: ['a.*'], remote }] } });
  repo.write({ 'a.js': 'x', '../beryl': '#!/bin/sh\necho "$@" >>"$0.log"\necho \'{"id":"run_1"}\'\n' });
  fs.chmodSync(repo.path('../beryl'), 0o755);
  const run = await repo.run(['impact', '--json'], { env: { BERYL_CLI: repo.path('../beryl') } });
  assert.match(repo.read('../beryl.log'), /^runs trigger .*smoke.*\n$/);
  const { passed, warnings } = JSON.parse(run.stdout);
  assert.deepEqual([passed, warnings.map(({ kind }) => kind)], [0, ['impact', 'remote']]);
  assert.equal((await repo.run(['impact', '--strict'], { env: { BERYL_CLI: 'false' } })).status, 1);
});

test('a cloud run that passed covers no local change, and Beryl is told no commit', async (t) => {
  const remote = { groups: ['smoke'], watch: true, timeoutMinutes: 20, workspace: 'w1', project: ' p1 ' };
  const repo = new Repository(t, { [RULES]: { rules: [{ when_changed_any: ['*.js'], remote }] } });
  repo.write({ 'a.js': 'throw 1', '../beryl': '#!/bin/sh\necho "$@" >>"$0.log"\necho 3 passed\n' });
  fs.chmodSync(repo.path('../beryl'), 0o755);
  const run = await repo.run(['impact'], { env: { BERYL_CLI: repo.path('../beryl') } });
  assert.equal(repo.read('../beryl.log'), 'runs trigger --watch --timeout 20 --group smoke --workspace w1 --project p1\n');
  assert.match(run.stdout, /not covered: a\.js\nnote: code changed, and nothing was checked[^]*on the deployed code and not on yours: 3 passed/);
  assert.doesNotMatch(run.stdout, /PASS/);
});

function push(repo) {
  const { status, stdout, stderr } = spawnSync('git', ['push', 'origin', 'HEAD'], { cwd: repo.dir, env: repo.env, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

function withRemote(t, files) {
  const repo = new Repository(t, files);
  repo.git('init', '--quiet', '--bare', '../origin.git');
  repo.git('remote', 'add', 'origin', '../origin.git');
  return repo;
}

test('the hook keeps what was there, obeys core.hooksPath, and blocks only with --strict', async (t) => {
  const repo = withRemote(t, { [`my app/${RULES}`]: '{', 'hooks/pre-push': '#!/usr/bin/env bash\nread ref rest\necho "old hook saw $1 $ref"\nexit 0\n' });
  fs.chmodSync(repo.path('hooks/pre-push'), 0o755);
  repo.git('config', 'core.hooksPath', 'hooks');
  const install = (...flags) => repo.run(['impact', '--install-hook', ...flags], { cwd: 'my app' });

  assert.equal((await install('--strict')).status, 0);
  const blocked = push(repo);
  assert.notEqual(blocked.status, 0);
  assert.match(blocked.output, /impact-rules\.json:1/);

  await install();
  const passed = push(repo);
  assert.equal(passed.status, 0, passed.output);
  assert.match(passed.output, /impact could not run[^]*old hook saw origin HEAD/);
  assert.equal(repo.read('hooks/pre-push').match(/web-tester:start/g).length, 1);
});

test('the hook serves the folder as it was told to', async (t) => {
  const repo = withRemote(t, {});
  await repo.run(['impact', '--install-hook', '--serve', 'dist', '--spa']);
  assert.match(repo.read('.git/hooks/pre-push'), /--serve=dist'? --spa/);
});

test('a hook in another language still runs, and one that is switched off stays so', async (t) => {
  const repo = withRemote(t, FILES);
  const hook = `#!${process.execPath}\nconsole.log('node hook', process.argv[2]); process.exit(1);\n`;
  repo.write({ '.git/hooks/pre-push': hook });
  assert.match((await repo.run(['impact', '--install-hook'])).output, /switched off/);
  assert.equal(repo.read('.git/hooks/pre-push'), hook);

  fs.chmodSync(repo.path('.git/hooks/pre-push'), 0o755);
  await repo.run(['impact', '--install-hook']);
  const { status, output } = push(repo);
  assert.notEqual(status, 0);
  assert.match(output, /no changes since main[^]*node hook origin/);
});
