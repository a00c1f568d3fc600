import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { BIN, Project } from './support/project.mjs';
import { listCommands } from './support/reference.mjs';

test('--version names the release', async (t) => {
  assert.match((await new Project(t).run(['--version'])).stdout, /^web-tester \d+\.\d+\.\d+\n$/);
});

test('help is the same however it is asked for, and leaves no file behind', async (t) => {
  const project = new Project(t);
  for (const calls of [[[], ['help'], ['--help'], ['-h']], [['help', 'mcp'], ['mcp', '--help'], ['mcp', '--wrong', '-h']]]) {
    const runs = await Promise.all(calls.map((args) => project.run(args)));
    assert.match(runs[0].stdout, /MCP tools/);
    for (const run of runs) assert.deepEqual([run.status, run.output], [0, runs[0].stdout]);
  }
  assert.ok(!project.exists('.web-tester'));
});

test('help lists each command once, under its task, with the daily ones first', async (t) => {
  const project = new Project(t);
  const tasks = [...(await project.run(['help'])).stdout.matchAll(/^(\S.*):\n((?:  .*\n)+)/gm)]
    .map(([, title, rows]) => [title, rows.match(/(?<=^  )[a-z]+( [a-z-]+(?= ))?/gm)]);
  assert.deepEqual(tasks[0], ['Check an edit', ['verify', 'inspect', 'do', 'close']]);
  assert.deepEqual(tasks.flatMap(([, names]) => names), (await listCommands(project)).map(({ name }) => name));
});

test('a wrong call names its cause and exits with 2', async (t) => {
  const project = new Project(t);
  for (const [args, message] of [
    [['completoin'], /unknown command "completoin"; did you mean completion\?/],
    [['help', 'completoin'], /did you mean completion\?/],
    [['zzz', '--help'], /unknown command "zzz"; web-tester help lists the commands/],
    [['completion'], /completion needs bash\|zsh\|fish, as in: web-tester completion bash/],
    [['completion', 'csh'], /takes bash, zsh or fish, not "csh"/],
    [['completion', 'bash', 'zsh'], /unexpected argument "zsh"/],
    [['completion', '--shell'], /unknown flag --shell/],
    [['\x1b]0;title\x07'], /unknown command "\]0;title"/],
  ]) {
    const run = await project.run(args);
    assert.deepEqual([run.status, run.stdout], [2, ''], args.join(' '));
    assert.match(run.stderr, message);
  }
});

test('output that cannot be written is exit 3, unless its reader only stopped early', { skip: process.platform !== 'linux' }, (t) => {
  const { env } = new Project(t);
  const shell = (line) => spawnSync('bash', ['-c', line, BIN], { encoding: 'utf8', env });
  const full = shell('"$0" help > /dev/full');
  assert.deepEqual([full.status, full.stderr], [3, 'web-tester: cannot write the output: No space left on device\n']);
  const cut = shell('set -o pipefail; "$0" man | true');
  assert.deepEqual([cut.status, cut.stderr], [0, '']);
});

test('the man page is clean roff, with every command and flag of the help', async (t) => {
  const project = new Project(t);
  const input = (await project.run(['man'])).stdout;
  const page = spawnSync('man', ['--warnings', '-l', '-'], { input, encoding: 'utf8', env: { ...project.env, MANWIDTH: '200', LC_ALL: 'C.UTF-8' } });
  assert.deepEqual([page.status, page.stderr], [0, '']);
  for (const { name, help, flags } of await listCommands(project)) {
    assert.doesNotMatch(help, /\(null\)/, `${name} has a flag with no metavar or help`);
    for (const text of [`web-tester ${name}`, ...flags.keys()]) assert.ok(page.stdout.includes(text), text);
  }
});

test('hints name the command that runs a project\'s own copy', async (t) => {
  const project = new Project(t, { 'node_modules/.bin/web-tester': '' });
  const bin = project.path('node_modules/web-tester');
  fs.copyFileSync(BIN, bin);
  for (const args of [['runs', 'show'], ['inspect'], ['app', 'logs'], ['frobnicate'], ['journey'], ['secret', 'list']]) {
    const { output } = await project.run(args, { bin });
    assert.match(output, /[:;n] npx --no-install web-tester [a-z]/, args.join(' '));
  }
  assert.match((await project.run(['runs', 'show'])).stderr, /; web-tester inspect \/ makes one/);
});
