import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { flowFlags } from '../support/flows.mjs';
import { make } from '../support/make.mjs';
import { Project, REPO } from '../support/project.mjs';

test("the Debian package's program does the main job from an empty folder", (t) => {
  const project = new Project(t);
  const run = (program, ...args) => execFileSync(program, args, { cwd: project.dir, env: project.env, encoding: 'utf8' });
  const file = make('deb').trim().split('\n').at(-1);
  assert.match(run('dpkg-deb', '--field', file, 'Depends'), /libvpx.*chromium-headless-shell/);

  const root = join(project.tmp, 'root');
  run('dpkg-deb', '--extract', file, root);
  const flow = flowFlags(['click:role=link[name="Harbour teapot"]', 'click:role=button[name="Add to cart"]'], ['text=View cart']);
  const [verdict, report] = run(join(root, 'usr/bin/web-tester'), 'inspect', '/', '--serve', join(REPO, 'tests/shop'), ...flow).split('\n');
  assert.match(verdict, /^PASS /);
  assert.match(project.read(report), /video\/webm/);
});

// Both are built once, since packing takes some seconds.
let packed;
const pack = () => (packed ??= make('npm').trim().split('\n').slice(-2).map((file) => join(REPO, file)));
const SHOP = ['inspect', '/', '--serve', join(REPO, 'tests/shop')];

test('the archive runs from any folder, and takes nothing but glibc from the system', (t) => {
  const project = new Project(t);
  const run = (program, ...args) => execFileSync(program, args, { cwd: project.dir, env: project.env, encoding: 'utf8' });
  const root = project.path('any folder');
  fs.mkdirSync(root);
  run('tar', '--extract', '--strip-components=1', '--directory', root, '--file', pack()[0]);
  const program = join(root, 'bin/web-tester');

  const outside = [...run('ldd', program).matchAll(/(\S+) => (.*) \(/g)].filter(([, , path]) => !path.startsWith(root));
  assert.deepEqual(outside.map(([, name]) => name).sort(), ['libc.so.6', 'libm.so.6', 'libresolv.so.2']);
  const sources = project.read(join(root, 'share/doc/web-tester/licences/SOURCES.txt'));
  for (const library of fs.readdirSync(join(root, 'lib'))) assert.ok(sources.includes(`${library}: `), library);
  assert.match(project.read(join(root, 'share/doc/web-tester/licences/libglib2.0-0.txt')), /LGPL/);
  assert.match(run(program, ...SHOP), /^PASS /);
});

test('the npm package installs with scripts off, and names a command that the project can run', (t) => {
  const project = new Project(t, { 'package.json': { name: 'app', private: true }, '.gitignore': 'node_modules\n' });
  const shell = (line, input) => spawnSync('sh', ['-c', line], { cwd: project.dir, env: project.env, encoding: 'utf8', input });
  const passes = (line, input) => {
    const run = shell(line, input);
    assert.equal(run.status, 0, run.stdout + run.stderr);
    return run.stdout;
  };
  passes(`npm install --save-dev --ignore-scripts --offline --no-audit '${pack()[1]}'`);
  assert.match(passes(`npx web-tester ${SHOP.join(' ')} --quick`), /^PASS /);

  const { rerun } = JSON.parse(shell(`npx web-tester ${SHOP.join(' ')} --quick --json`).stdout);
  assert.match(rerun, /^npx --no-install web-tester inspect/);
  passes(rerun);
  assert.match(passes('npx web-tester kb guide'), /^ *npx --no-install web-tester /m);

  assert.match(passes('npx web-tester init --yes --claude --codex --mcp --no-app --base-url http://app.test'), /Next: .*npx --no-install web-tester /);
  assert.match(project.read('.claude/skills/web-tester/SKILL.md'), /Bash\(npx --no-install web-tester:\*\)/);
  for (const file of ['AGENTS.md', '.web-tester/instructions/recipes.md']) assert.doesNotMatch(project.read(file), /(^|`)web-tester[ `]/m);
  assert.match(project.read('.codex/config.toml'), /command = "npx"\nargs = \["--no-install","web-tester","mcp"\]/);
  const { command, args } = project.json('.mcp.json').mcpServers['web-tester'];
  assert.deepEqual(JSON.parse(passes([command, ...args].join(' '), '{"jsonrpc":"2.0","id":1,"method":"ping"}\n')).result, {});

  project.git('init');
  passes('npx web-tester impact --install-hook');
  assert.match(project.read('.git/hooks/pre-push'), /web_tester="\$PWD"\/node_modules\/\.bin\/web-tester\n/);
  assert.doesNotMatch(shell('.git/hooks/pre-push', '').stderr, /not found/);

  project.write({ 'other/uname': '#!/bin/sh\necho Darwin arm64\n' });
  const elsewhere = shell('chmod +x other/uname; PATH=$PWD/other:$PATH node_modules/.bin/web-tester help');
  assert.equal(elsewhere.status, 3);
  assert.match(elsewhere.stderr, /no build for Darwin arm64.*WEB_TESTER_PROGRAM/);
});
