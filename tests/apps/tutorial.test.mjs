// Follows docs/tutorial.md in one shell. A `console` block is run, and must print what it shows. A
// `diff` block is applied to the file that the text before it names last.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { BIN, Project, REPO } from '../support/project.mjs';

const PORT = '4310';
const STATUSES = { FAIL: 1, UNPROVEN: 4 };
const read = (path) => fs.readFileSync(join(REPO, path), 'utf8');

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Returns a function that runs one command line, and resolves to { status, output }. */
function startShell(project) {
  const shell = spawn('sh', { cwd: project.dir, env: project.env });
  project.children.add(shell);
  const lines = createInterface({ input: shell.stdout })[Symbol.asyncIterator]();
  return async (command) => {
    shell.stdin.write(`{ ${command}\n} </dev/null 2>&1; echo "== $?"\n`);
    for (let output = ''; ;) {
      const { value, done } = await lines.next();
      assert.ok(!done, `the shell ended at ${command}`);
      if (/^== \d+$/.test(value)) return { status: Number(value.slice(3)), output };
      output += `${value}\n`;
    }
  };
}

/** Times vary, and `…` is any lines where it stands alone, or else any part of a line. */
function patternOf(shown) {
  const escaped = shown.replace(/\(\d+\.\d s\)/g, '(… s)').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replace(/^…\n/gm, '(.*\\n)*').replaceAll('…', '.*')}$`);
}

test('the tutorial does what it shows', async (t) => {
  // This is registered first, so that it runs before the project's folder is removed.
  t.after(() => run('web-tester close; web-tester app stop'));
  const project = new Project(t, { '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.test\n' });
  const port = await findFreePort();
  for (const folder of ['tests/desk', 'recipes']) fs.cpSync(join(REPO, folder), project.path(folder), { recursive: true });
  project.write({ 'tests/desk/package.json': read('tests/desk/package.json').replace(PORT, port) });
  fs.symlinkSync(BIN, join(project.home, 'web-tester'));
  Object.assign(project.env, { PATH: `${project.home}:${project.env.PATH}`, npm_config_update_notifier: 'false' });
  const run = startShell(project);

  const blocks = [...read('docs/tutorial.md').replaceAll(PORT, port).matchAll(/([^]*?)^```(\w+)\n([^]*?)^```/gm)];
  assert.ok(blocks.length > 10);
  for (const [, prose, language, code] of blocks) {
    if (language === 'diff') {
      const path = join(project.home, 'desk', prose.match(/(?<=`)[\w/]+\.js(?=`)/g).at(-1));
      const [before, after] = code.split('\n').map((line) => line.slice(1));
      assert.ok(project.read(path).includes(before), before);
      project.write({ [path]: project.read(path).replace(before, after) });
    }
    if (language !== 'console') continue;
    for (const [, command, shown] of code.matchAll(/^\$ (.*)\n((?:[^$].*\n)*)/gm)) {
      const replay = await project.bothWays?.begin();
      const { status, output } = await run(command);
      await replay?.();
      assert.match(output, patternOf(shown), `${command}\n${output}`);
      assert.equal(status, STATUSES[shown.match(/^[A-Z]+(?= )/m)?.[0]] ?? 0, `${command}\n${output}`);
    }
  }
});
