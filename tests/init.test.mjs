import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { BIN, Project } from './support/project.mjs';

const CONFIG = '.web-tester/config.json';
const SKILL = '.claude/skills/web-tester/SKILL.md';
const LOCAL = '.claude/settings.local.json';
const scripts = (dev, more) => ({ 'package.json': { scripts: { dev }, ...more } });

const snapshot = (project) => Object.fromEntries(project.grep('').map((path) => [path, fs.readFileSync(path, 'utf8')]));

async function init(project, ...flags) {
  const run = await project.run(['init', ...flags]);
  assert.equal(run.status, 0, run.output);
  return run;
}

test('init sets up a project, and a second one changes nothing', async (t) => {
  const project = new Project(t, scripts('vite'));
  assert.match((await init(project, '-y', '--auto-use=on', '--device', 'mobile')).stdout, /^Next: edit your app, then: web-tester verify$/m);
  const app = { command: 'npm run dev', url: 'http://localhost:5173' };
  assert.deepEqual(project.json(CONFIG), { baseUrl: app.url, device: 'mobile', app });
  assert.match(project.read(SKILL), /^---\nname: web-tester\ndescription: .+\n[^]*# Edit, verify, fix/);
  assert.match(project.read('CLAUDE.md'), /^<!-- web-tester:start -->\n[^]*before you call the work done[^]*<!-- web-tester:end -->\n$/);
  for (const [file, limit] of [['CLAUDE.md', 1000], [SKILL, 3000]]) {
    const text = project.read(file);
    assert.equal(text.match(/web-tester (?!init)([a-z]+)/)[1], 'verify');
    // The limit holds for an npm dependency too, whose command is longer.
    assert.ok(Buffer.byteLength(text.replace(/(?<=^ *|[`(])web-tester/gm, 'npx --no-install $&')) <= limit, file);
  }
  assert.deepEqual(project.json(LOCAL), { env: { WEB_TESTER_AUTO_USE: 'on' } });
  assert.match((await project.run(['journey'])).stdout, /^example-signup +An example/);
  assert.match((await project.run(['journey', '--all'])).stderr, /no journeys in .* to run/);

  const before = snapshot(project);
  assert.doesNotMatch((await init(project)).stdout, /created|updated|kept/);
  assert.deepEqual(snapshot(project), before);
});

for (const [name, files, command, port] of [
  ['a port in the script', scripts('next dev --turbo -p 4100'), 'npm run dev', 4100],
  ['a PORT variable', scripts('cross-env PORT=4200 node server.js'), 'npm run dev', 4200],
  ['a framework before its bundler', scripts('astro dev', { devDependencies: { vite: '1' } }), 'npm run dev', 4321],
  ['a dependency', scripts('run-p watch:*', { devDependencies: { vite: '1' } }), 'npm run dev', 5173],
  ['a lock file', { ...scripts('next'), 'pnpm-lock.yaml': '' }, 'pnpm run dev', 3000],
  ['a start script', { 'package.json': { scripts: { start: 'ng serve' }, packageManager: 'yarn@4.0.0' } }, 'yarn run start', 4200],
  ['the server block of a config', { ...scripts('vite'), 'vite.config.ts': 'export default { preview: { port: 1 }, server: { hmr: { port: 2 }, port: 5300 } }' }, 'npm run dev', 5300],
  ['no package.json', {}, undefined, 3000],
  ['a broken package.json', { 'package.json': '{' }, undefined, 3000],
]) {
  test(`init guesses from ${name}`, async (t) => {
    const project = new Project(t, files);
    await init(project);
    assert.deepEqual([project.json(CONFIG).app?.command, project.json(CONFIG).baseUrl], [command, `http://localhost:${port}`]);
  });
}

test('init in a package of a monorepo starts the app there', async (t) => {
  const project = new Project(t, { '.git/HEAD': '', 'yarn.lock': '', 'apps/web/package.json': { scripts: { dev: 'vite' } } });
  await project.run(['init'], { cwd: 'apps/web' });
  assert.deepEqual(project.json(CONFIG).app, { command: 'yarn run dev', url: 'http://localhost:5173', cwd: 'apps/web' });
});

test('--base-url moves the app with it, and a remote site gets no command', async (t) => {
  const project = new Project(t, scripts('vite'));
  await init(project, '--base-url', 'https://staging.example.test/');
  assert.deepEqual(project.json(CONFIG), { baseUrl: 'https://staging.example.test' });
  await init(project, '--base-url', 'localhost:4000');
  await init(project, '--base-url', 'localhost:4001', '--app-command', 'make run');
  assert.deepEqual(project.json(CONFIG), { baseUrl: 'http://localhost:4001', app: { command: 'make run', url: 'http://localhost:4001' } });
});

test('init keeps what people wrote, and --force replaces only the starters', async (t) => {
  const config = '{ "baseUrl": "http://localhost:8000", "allow": ["overflow"] }';
  const project = new Project(t, {
    [CONFIG]: config,
    [LOCAL]: { permissions: { allow: ['Bash(ls)'] }, env: { A: 'b', WEB_TESTER_AUTO_USE: 'off' } },
    'AGENTS.md': '\ufeff# Ours\r\n<!-- web-tester:start -->\r\nstale\r\n<!-- web-tester:end -->\r\nMore\r\n',
    '.web-tester/urls-smoke.txt': '/mine\n',
    '.web-tester/quirks.md': '# Quirks\n',
  });
  const local = project.read(LOCAL);
  assert.match((await init(project)).stdout, /^kept +\.web-tester\/urls-smoke.txt$/m);
  assert.match(project.read('AGENTS.md'), /^\ufeff# Ours\r\n<!-- web-tester:start -->\r\n## [^]*only when asked[^]*end -->\r\nMore\r\n$/);
  assert.doesNotMatch(project.read('AGENTS.md'), /stale|[^\r]\n/);
  assert.ok(!project.exists('CLAUDE.md'));
  assert.match((await project.run(['kb'])).stdout, /quirks +Quirks/);
  await init(project, '--force');
  assert.match(project.read('.web-tester/urls-smoke.txt'), /^\/$/m);
  assert.deepEqual([project.read(CONFIG), project.read(LOCAL)], [config, local]);
});

for (const [name, files, flags, message] of [
  ['a broken config', { [CONFIG]: '{\n"baseUrl": "x",\n}' }, ['--force'], /config.json:3: not valid JSON/],
  ['broken agent settings', { [LOCAL]: '{"env": []}' }, [], /settings.local.json:1: "env" must be an object/],
  ['a lone marker', { 'CLAUDE.md': 'Ours\n<!-- web-tester:start -->\n' }, [], /CLAUDE.md:2: the markers must be one pair/],
  ['a broken MCP file', { '.vscode/mcp.json': '// ours\n{"servers": {' }, ['--vscode', '--mcp'], /mcp.json:2: .*\nIt was left as it is/],
  ['a comment that the agent would refuse', { '.mcp.json': '{\n// ours\n}' }, ['--mcp'], /mcp.json:2: /],
  ['an inline table of servers', { '.codex/config.toml': 'mcp_servers = { a = { command = "a" } }' }, ['--codex', '--mcp'], /inline table/],
  ['an unknown device', {}, ['--device', 'mobil'], /did you mean mobile/],
  ['a bad address', {}, ['--base-url', 'ftp://x'], /not an address/],
  ['flags that contradict', {}, ['--no-agent', '--agent-file', 'X.md'], /either --agent-file or --no-agent/],
]) {
  test(`init writes nothing with ${name}`, async (t) => {
    const project = new Project(t, files);
    const before = snapshot(project);
    const run = await project.run(['init', ...flags]);
    assert.equal(run.status, 2);
    assert.match(run.stderr, message);
    assert.deepEqual(snapshot(project), before);
  });
}

test('init refuses the home folder', async (t) => {
  const project = new Project(t);
  assert.equal((await project.run(['init'], { cwd: project.home })).status, 2);
  assert.deepEqual(fs.readdirSync(project.home), []);
});

test('each agent gets its own files, and --mcp keeps other servers', async (t) => {
  const project = new Project(t, { '.cursor/mcp.json': { mcpServers: { other: { command: 'x' } } } });
  const { files } = JSON.parse((await init(project, '--cursor', '--vscode', '--opencode', '--mcp', '--auto-use', 'off', '--json')).stdout);
  assert.deepEqual(files.map(({ path }) => path).filter((path) => !path.startsWith('.web-tester/')), [
    '.cursor/skills/web-tester/SKILL.md', 'AGENTS.md', '.github/skills/web-tester/SKILL.md', '.github/copilot-instructions.md',
    '.opencode/skills/web-tester/SKILL.md', '.cursor/mcp.json', '.vscode/mcp.json', 'opencode.json',
  ]);
  assert.deepEqual(Object.keys(project.json('.cursor/mcp.json').mcpServers), ['other', 'web-tester']);
  await init(project, '--cursor');
  assert.match(project.read('AGENTS.md'), /only when asked/);
});

test('--mcp keeps comments, trailing commas, tabs and line ends', async (t) => {
  const lines = ['\ufeff// Ours', '{', '\t"servers": {', '\t\t"a": { "url": "http://a/*}" } // why', '\t},', '}', ''];
  const project = new Project(t, { '.vscode/mcp.json': lines.join('\r\n'), 'opencode.jsonc': '{ /* none */ "theme": "x", }' });
  await init(project, '--vscode', '--opencode', '--mcp');
  const text = project.read('.vscode/mcp.json');
  assert.match(text, /^\ufeff\/\/ Ours\r\n[^]*\}, \/\/ why\r\n\t\t"web-tester": \{\r\n\t\t\t"type": "stdio",[^]*\t\t\}\r\n\t\},\r\n\}\r\n$/);
  assert.deepEqual(new Function(`return (${project.read('opencode.jsonc')})`)().mcp['web-tester'].command, ['web-tester', 'mcp']);
  assert.ok(!project.exists('opencode.json'));
  assert.doesNotMatch((await init(project, '--vscode', '--opencode', '--mcp')).stdout, /created|updated|kept/);
});

test('Codex and Gemini CLI get the files that they read', async (t) => {
  const project = new Project(t, { '.codex/config.toml': '[mcp_servers.other]\ncommand = "web-tester"', 'AGENTS.override.md': '# Mine\n' });
  await init(project, '--codex', '--gemini', '--mcp');
  assert.doesNotMatch((await init(project, '--codex', '--gemini', '--mcp')).stdout, /created|updated|kept/);
  assert.equal(project.read('.codex/config.toml'), '[mcp_servers.other]\ncommand = "web-tester"\n\n[mcp_servers.web-tester]\ncommand = "web-tester"\nargs = ["mcp"]\n');
  assert.deepEqual(project.json('.gemini/settings.json'), { mcpServers: { 'web-tester': { command: 'web-tester', args: ['mcp'] } } });
  for (const file of ['AGENTS.override.md', 'GEMINI.md', '.agents/skills/web-tester/SKILL.md', '.gemini/skills/web-tester/SKILL.md']) {
    assert.match(project.read(file), /web-tester inspect/, file);
  }
});

for (const [other, file, start] of [
  ['../home/.claude/CLAUDE.md', 'AGENTS.md', '# Ours\n'],
  ['.claude/CLAUDE.md', '.claude/CLAUDE.md', '# Other\n'],
  ['CLAUDE.local.md', 'CLAUDE.md', '@AGENTS.md\n'],
  ['../CLAUDE.md', 'CLAUDE.md', '@AGENTS.md\n'],
]) {
  test(`beside AGENTS.md and ${other}, Claude Code's section goes in ${file}`, async (t) => {
    const project = new Project(t, { 'AGENTS.md': '# Ours\n', [other]: '# Other\n' });
    await init(project);
    assert.deepEqual(project.grep('web-tester:start'), [project.path(file)]);
    assert.ok(project.read(file).startsWith(`${start}\n<!-- web-tester:start`));
  });
}

test("init renews an unedited skill, replaces the npm tool's, and keeps an edited one", async (t) => {
  const project = new Project(t);
  await init(project);
  const current = project.read(SKILL);
  const first = fs.readFileSync(new URL('support/skill-0.1.0.txt', import.meta.url), 'utf8');
  const stamped = current.replace(/^[^]*(\n<!-- .*: )\w+/, `Older\n$1${createHash('sha256').update('Older\n').digest('hex').slice(0, 12)}`);
  const npm = '---\nname: web-tester\nallowed-tools: Bash(npx web-tester-for-claude *)\n---\nOur own note\n';
  for (const [old, renewed] of [[first, true], [first.replaceAll('\n', '\r\n'), true], [stamped, true], [npm, true], [`${first}Ours\n`, false], [`Ours\n${stamped}`, false], [`${stamped}Ours\n`, false]]) {
    project.write({ [SKILL]: old });
    await init(project);
    assert.equal(project.read(SKILL), renewed ? current : old);
  }
  assert.equal(project.read(`${SKILL}.old`), npm);
});

test('--no-skill, --no-agent and --agent-file choose what the agent gets', async (t) => {
  const project = new Project(t);
  await init(project, '--no-skill', '--no-agent');
  assert.deepEqual(fs.readdirSync(project.dir), ['.web-tester']);
  await init(project, '--no-skill', '--agent-file', 'docs/RULES.md');
  assert.match(project.read('docs/RULES.md'), /web-tester inspect/);
  assert.ok(!project.exists('CLAUDE.md') && !project.exists(SKILL));
});

test('--install-browser runs the package manager, or says what to run', async (t) => {
  const project = new Project(t);
  const install = () => project.run(['init', '--install-browser'], { env: { PATH: project.path('bin') } });
  const standIn = (name, script) => fs.writeFileSync(project.path(`bin/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  fs.mkdirSync(project.path('bin'));
  assert.match((await install()).stdout, /No known package manager/);

  assert.match((await project.run(['init'], { env: { WEB_TESTER_BROWSER: '/no/such/browser' } })).stdout, /^warning: .*\/no\/such\/browser/);

  standIn('dnf', 'echo "$@" >>called');
  if (process.getuid() !== 0) assert.match((await install()).stdout, /run: sudo dnf install -y chromium/);
  standIn('sudo', '[ "$1" = -n ] || exec "$@"');
  assert.equal((await install()).status, 0);
  assert.equal(project.read('called'), 'install -y chromium\n');
  standIn('dnf', 'exit 9');
  const failed = await install();
  assert.equal(failed.status, 3);
  assert.match(failed.stderr, /could not install Chromium.*dnf install -y chromium/);
});

test('on a terminal, the first call with no command runs init, which asks', { skip: process.platform !== 'linux' && "needs util-linux's script" }, (t) => {
  const project = new Project(t, scripts('vite'));
  const input = ['not a url', 'localhost:4500', '', 'cur', 'on', 'n', ''].join('\n');
  const run = spawnSync('script', ['-qec', `'${BIN}'`, '/dev/null'], { cwd: project.dir, env: project.env, input, encoding: 'utf8' });
  assert.equal(run.status, 0, run.stdout);
  assert.deepEqual(project.json(CONFIG).app, { command: 'npm run dev', url: 'http://localhost:4500' });
  assert.match(project.read('AGENTS.md'), /before you call the work done/);
  assert.ok(!project.exists('.cursor'));
});

test("init keeps Nuxt's watcher away from the reports, once", async (t) => {
  const project = new Project(t, { ...scripts('nuxt dev'), 'nuxt.config.ts': 'export default {};\n', '.nuxtignore': 'drafts' });
  await init(project, '-y');
  await init(project, '-y');
  assert.equal(project.read('.nuxtignore'), 'drafts\n.web-tester\n');
});
