// `app start` and its fellows, on a small server.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { listProcesses, until } from './support/processes.mjs';
import { BIN, Project } from './support/project.mjs';
import { freePort } from './support/server.mjs';

const SERVER = `
const fs = require('fs');
fs.appendFileSync('starts', 'x');
const server = require('http').createServer((request, response) => response.end('Up'));
const listen = () => (fs.existsSync('hold') ? setTimeout(listen, 20) : server.listen(process.env.PORT, '127.0.0.1'));
console.log('first line\\nready with ' + process.env.DB_KEY);
listen();`;

async function setUp(t, app = {}) {
  const port = String(await freePort());
  const config = { baseUrl: `http://127.0.0.1:${port}`, app: { command: 'node server.cjs', env: { PORT: port, DB_KEY: '{{secret.KEY}}' }, ...app } };
  t.after(() => project.run(['app', 'stop']));
  const project = new Project(t, { '.web-tester/config.json': config, 'server.cjs': SERVER }, { KEY: 'db-key-9' });
  const run = (...words) => project.run(['app', ...words]);
  const start = async (word = 'start') => {
    const started = await run(word, '--json');
    assert.equal(started.status, 0, started.output);
    return JSON.parse(started.stdout);
  };
  const leftOf = ({ pid, keeperPid }) => [
    ...listProcesses().filter(({ group, args }) => [pid, keeperPid].includes(group) || args.includes(project.tmp)).map(({ args }) => args),
    ...fs.readdirSync(project.tmp),
  ];
  return { project, config, port, run, start, leftOf };
}

test('one server is kept from start to stop, and nothing is left of it', async (t) => {
  const { project, config, run, start, leftOf } = await setUp(t);
  assert.deepEqual([(await run('status')).status, (await run('logs')).status], [1, 2]);
  const [one, two] = await Promise.all([start(), start()]);
  assert.deepEqual([one.pid, project.read('starts')], [two.pid, 'x']);
  assert.equal(await (await fetch(config.baseUrl)).text(), 'Up');
  assert.equal((await run('status')).stdout, `The app is running at ${config.baseUrl} (process ${one.pid}).\n`);
  assert.equal((await run('logs', '--lines', '1')).stdout, 'ready with •••\n');
  project.write({ '.web-tester/config.json': '{ broken' });
  assert.equal((await run('stop')).stdout, 'Stopped the app.\n');
  assert.deepEqual([leftOf(one), project.grep('db-key-9', project.home)], [[], []]);
});

test('changed settings are pointed out, and restart takes them up', async (t) => {
  const { project, config, run, start } = await setUp(t);
  await start();
  config.app.env.DB_KEY = 'another';
  project.write({ '.web-tester/config.json': config });
  assert.match((await run('status')).stdout, /warning: .*run web-tester app restart/);
  assert.equal((await start('restart')).outdated, false);
  assert.match((await run('logs')).stdout, /ready with another/);
});

for (const [victim, key, ending] of [['server', 'pid', 'was ended by signal 9'], ['keeper', 'keeperPid', 'was killed']]) {
  test(`killing the ${victim} leaves nothing behind, and the next command says so`, { timeout: 120_000 }, async (t) => {
    const { run, start, leftOf } = await setUp(t, { command: 'sleep 600 & node server.cjs' });
    const state = await start();
    process.kill(state[key], 'SIGKILL');
    await until(() => !leftOf(state).length);
    const next = await run('start');
    assert.equal(next.status, 0, next.output);
    assert.ok(next.stderr.includes(`${ending}; its last lines:\nfirst line\nready with •••\n`), next.stderr);
    assert.equal((await run('status')).output.includes(ending), false);
  });
}

test("another build's keeper is replaced", async (t) => {
  const { project, run, start, leftOf } = await setUp(t);
  const other = join(project.home, 'web-tester');
  fs.copyFileSync(BIN, other);
  fs.utimesSync(other, 1, 1);
  const old = JSON.parse((await promisify(execFile)(other, ['app', 'start', '--json'], { cwd: project.dir, env: project.env })).stdout);
  assert.match((await run('status')).stdout, /^The app is not running.\n.*another version of web-tester/);
  assert.deepEqual(leftOf(old), []);
  await start();
});

test('a temporary folder too deep for a socket is no obstacle', async (t) => {
  const { project, start } = await setUp(t);
  fs.mkdirSync((project.env.TMPDIR = join(project.tmp, 'deep'.repeat(30))));
  assert.equal((await start()).kept, true);
});

test('a command that fails is exit 3, and keeps nothing', async (t) => {
  const { project, run } = await setUp(t, { command: 'echo no such module; exit 4' });
  const failed = await run('start');
  assert.equal(failed.status, 3);
  assert.match(failed.stderr, /exited with status 4; its last lines:\nno such module\n$/);
  assert.deepEqual([(await run('status')).output, fs.readdirSync(project.tmp)], ['The app is not running.\n', []]);
});

test('app run shows the log, serves other commands, and ends with Ctrl-C', { timeout: 120_000 }, async (t) => {
  const { project, run, leftOf } = await setUp(t);
  const child = project.start(['app', 'run']);
  let shown = '';
  child.stderr.on('data', (text) => (shown += text));
  await until(() => shown.includes('Ctrl-C'));
  assert.match(shown, /ready with •••/);
  const state = JSON.parse((await run('status', '--json')).stdout);
  assert.deepEqual([state.kept, (await run('run')).status], [true, 2]);
  child.kill('SIGINT');
  assert.equal((await child.done).status, 130);
  assert.deepEqual(leftOf(state), []);
});

test('a server that was just started by hand is awaited, not started again', { skip: process.platform !== 'linux' }, async (t) => {
  const { project, port } = await setUp(t, { command: 'npm run dev' });
  project.write({ hold: '', 'package.json': { scripts: { dev: 'node server.cjs' } } });
  const server = spawn('node', ['server.cjs'], { cwd: project.dir, env: { ...project.env, PORT: port }, stdio: 'ignore' });
  t.after(() => server.kill('SIGKILL'));
  const child = project.start(['app', 'start']);
  assert.match(String(await once(child.stderr, 'data')), /^Waiting for the server/);
  fs.rmSync(project.path('hold'));
  assert.match((await child.done).stdout, /did not start answers/);
  assert.equal(project.read('starts'), 'x');
});

test('another program that has the same file open is no server', async (t) => {
  const { project, run } = await setUp(t);
  const viewer = spawn('tail', ['-f', 'server.cjs'], { cwd: project.dir, stdio: 'ignore' });
  t.after(() => viewer.kill('SIGKILL'));
  assert.equal((await run('start')).stderr, 'Starting the app: node server.cjs\n');
});
