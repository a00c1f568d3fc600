// Runs what the guide, the recipes and the example journeys tell people to run, on the sample shop.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { BIN, Project, REPO } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const CONFIG = '.web-tester/config.json';
const read = (path) => fs.readFileSync(join(REPO, path), 'utf8');
const list = (folder, suffix) => fs.readdirSync(join(REPO, folder), { recursive: true }).filter((name) => name.endsWith(suffix)).sort().map((name) => join(folder, name));

async function setUp(t, journeys = []) {
  const pages = list('tests/shop', '').filter((path) => fs.statSync(join(REPO, path)).isFile());
  const routes = Object.fromEntries(pages.map((path) => [`/${relative('tests/shop', path).replace(/index.html$/, '')}`, read(path)]));
  const { origin } = await serve(t, routes);
  const project = new Project(t, {
    [CONFIG]: { baseUrl: origin, environments: { staging: { baseUrl: origin } } },
    '.web-tester/packs.json': read('recipes/packs.json'),
    ...Object.fromEntries(journeys.map((path) => [`.web-tester/${path}`, read(path)])),
  });
  fs.symlinkSync(BIN, join(project.home, 'web-tester'));
  project.env.PATH = `${project.home}:${project.env.PATH}`;
  await project.run(['init', '--no-agent', '--no-skill']);
  return { project, routes };
}

function commitAll(project) {
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) project.git(...args);
}

async function shell(project, script, { status = 0, env, input = '' } = {}) {
  const child = spawn('sh', ['-ec', script], { cwd: project.dir, env: { ...project.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([child.stdout.toArray(), child.stderr.toArray(), once(child, 'close')]);
  const output = Buffer.concat([...stdout, ...stderr]).toString();
  assert.equal(code, status, `${script}\n${output}`);
  return output;
}

// A `sh` block is run. A `json PATH` block is written there, over the keys that the file has.
for (const page of [...list('instructions', '.md'), ...list('templates/init/instructions', 'recipes.md'), 'recipes/commands.md', 'journeys/README.md']) {
  test(`the examples in ${page} pass`, async (t) => {
    const { project } = await setUp(t);
    for (const folder of ['journeys', 'tests']) fs.symlinkSync(join(REPO, folder), project.path(folder));
    if (read(page).includes('web-tester verify\n')) commitAll(project);
    const blocks = [...read(page).matchAll(/^( *)```(\w+) ?(.*)\n([^]*?)^\1```/gm)];
    assert.ok(blocks.length);
    for (const [, , language, path, text] of blocks) {
      if (language === 'sh') assert.doesNotMatch(await shell(project, text), /^warning: (?!stopped at --limit)/m);
      else project.write({ [path]: { ...(project.exists(path) && project.json(path)), ...JSON.parse(text) } });
    }
  });
}

const commandsOf = (file) => [...read(`recipes/ci/${file}`).matchAll(/^ *- (?:run: )?((?:\w+=\S+ )?npx --no-install web-tester .*)/gm)].map(([, command]) => command.replace('npx --no-install ', ''));

test("GitHub's matrix passes every example journey, and misses no shard", async (t) => {
  const journeys = list('journeys', '.json');
  const { project } = await setUp(t, journeys);
  const [run, merge] = commandsOf('github-matrix.yml');
  const shard = (index) => shell(project, run.replace('${{ matrix.shard }}', index).replace('${{ strategy.job-total }}', 2), { env: { WEB_TESTER_RUNS_DIR: `shards/shard-${index}` } });
  await shard(1);
  await shell(project, merge, { status: 1 });
  await shard(2);
  const merged = JSON.parse(await shell(project, `${merge} --json`));
  assert.deepEqual([merged.passed, merged.flaky], [journeys.length, 0]);
  assert.match(project.read('summary.md'), /PASS/);
});

test("GitLab's jobs and the nightly check pass", async (t) => {
  const { project } = await setUp(t, ['journeys/search.json']);
  const [run, merge] = commandsOf('gitlab.yml');
  for (const index of ['1', '2']) await shell(project, run, { env: { CI_NODE_INDEX: index, CI_NODE_TOTAL: '2' } });
  await shell(project, [merge, ...commandsOf('github-scheduled.yml'), 'test -s journeys.md', 'test -s pages.md'].join('\n'));
  assert.match(project.read('junit.xml'), /name="search"/);
});

async function setUpHook(t) {
  const { project, routes } = await setUp(t);
  const script = routes['/js/catalogue.js'];
  project.write({ '.claude/hooks/verify-on-stop.sh': read('recipes/hooks/verify-on-stop.sh'), 'js/catalogue.js': script, '.gitignore': 'node_modules\n' });
  commitAll(project);
  const { command } = JSON.parse(read('recipes/hooks/claude-settings.json')).hooks.Stop[0].hooks[0];
  return {
    project,
    routes,
    stop: (again, status) => shell(project, command, { status, env: { CLAUDE_PROJECT_DIR: project.dir }, input: JSON.stringify({ stop_hook_active: again }) }),
    addToScript: (line) => project.write({ 'js/catalogue.js': (routes['/js/catalogue.js'] = `${script}${line}\n`) }),
  };
}

test('the stop hook sends the agent back once for a failure that is not pushed, and then tells the user', async (t) => {
  const { project, stop, addToScript } = await setUpHook(t);
  project.git('update-ref', 'refs/remotes/origin/HEAD', 'HEAD');
  await stop(false, 0);
  addToScript('brokenEdit();');
  project.git('commit', '-am', 'Break it');
  assert.match(await stop(false, 2), /brokenEdit is not defined/);
  assert.match(await stop(true, 1), /brokenEdit is not defined/);
});

test('the stop hook asks only once about a change that cannot be proved', async (t) => {
  const { project, routes, stop } = await setUpHook(t);
  // With one page, each search ends at once.
  for (const path of Object.keys(routes)) delete routes[path];
  routes['/'] = '<h1>Shop</h1>';
  project.write({ 'app/cart.rb': 'def total = 0\n' });
  assert.match(await stop(false, 2), /^UNPROVEN [^]*app\/cart\.rb[^]*tell the user/m);
  assert.match(await stop(false, 1), /^UNPROVEN /m);
  project.write({ 'app/order.rb': 'def total = 1\n' });
  assert.match(await stop(false, 2), /app\/order\.rb/);
});

test("the stop hook uses the project's npm dependency, and tells the user if there is no program", async (t) => {
  const { project, stop } = await setUpHook(t);
  project.write({ '../home/web-tester.missing': '#!/bin/sh\nexit 127\n' });
  fs.chmodSync(join(project.home, 'web-tester.missing'), 0o755);
  fs.renameSync(join(project.home, 'web-tester.missing'), join(project.home, 'web-tester'));
  await stop(false, 1);
  fs.mkdirSync(project.path('node_modules/.bin'), { recursive: true });
  fs.symlinkSync(BIN, project.path('node_modules/.bin/web-tester'));
  await stop(false, 0);
});
