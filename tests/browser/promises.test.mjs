// What every command that opens a browser promises, whichever way it reaches its result.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { keptBrowser, withPages } from '../support/live.mjs';
import { browserProcesses, until } from '../support/processes.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const PASSWORD = 'c0rrect horse&battery';
const TOKEN = 'zebra-1a2b3c4d5e6f7g';
const APP_KEY = 'zebra-2';
const LIMIT = { timeout: 120_000 };

// The field's name does not give it away, so the password is learned only as it is typed.
const TYPE = ['--step', 'fill:#word=' + PASSWORD];
const SIGN_IN = ['--account', 'me'];

/**
 * Each row starts a command on the page at /.
 *   opens     a call that comes first, and leaves a page open
 *   args      its call
 *   typing    further flags that make it type the password
 *   result    the name of the file that holds its result
 *   then      a second call, given the first one's folder, whose status and output count instead
 *   without   the files of .web-tester/ that it must do without
 *   red       what it says of a page that throws, if not FAIL with exit status 1
 */
const COMMANDS = {
  inspect: { args: ['inspect', '/', '--html', '--deep', '--no-video'], typing: TYPE, result: 'result.json' },
  do: { opens: ['inspect', '/login', '--keep', '--html', '--deep'], args: ['do', 'goto:/'], typing: TYPE, result: 'result.json' },
  'one journey': { args: ['journey', 'plain'], typing: TYPE, result: 'result.json' },
  'one quarantined journey': { args: ['journey', 'shaky'], typing: TYPE, result: 'result.json', red: [0, /^FAIL .*quarantined/] },
  'a suite': { args: ['journey', 'plain', '--junit', 'junit.xml', '--markdown', 'summary.md'], typing: TYPE, result: 'suite.json' },
  'a quarantined suite': { args: ['journey', 'shaky', '--junit', 'junit.xml'], typing: TYPE, result: 'suite.json', red: [0, /^quarantined: shaky failed/m] },
  sweep: { args: ['sweep', '/', '--junit', 'junit.xml'], typing: TYPE, result: 'sweep.json' },
  map: { args: ['map', '--no-sitemap'], typing: SIGN_IN, result: 'map.json', red: [0, /^warning: \/: .*boom/m] },
  impact: { args: ['impact', '--strict', '--base', 'HEAD'], typing: SIGN_IN, result: 'impact.json' },
  'verify with a known check': { args: ['verify'], typing: SIGN_IN, result: 'verify.json' },
  'verify by its own search': { args: ['verify', '/'], typing: SIGN_IN, result: 'verify.json', without: ['impact-rules.json', 'journeys/plain.json', 'journeys/shaky.json'] },
  health: { args: ['health', '/', '--viewport', 'desktop'], typing: SIGN_IN, result: 'health.json' },
  author: { args: ['author', 'Look around', '--name', 'new'], typing: SIGN_IN, result: 'result.json' },
  'runs merge': { args: ['journey', 'plain', '--shard', '1/1'], typing: TYPE, result: 'suite.json', then: (folder) => ['runs', 'merge', folder, '--junit', 'merged.xml'] },
  mcp: { tool: { name: 'inspect', arguments: { url: '/', quick: true } }, typing: { step: [TYPE[1]] }, result: 'result.json' },
};

const ECHO = `<input id=word type=password oninput="document.title = value; console.error(value); document.cookie = 'word=' + encodeURIComponent(value); fetch('/reply?body=' + encodeURIComponent(value))">`;
const PAGES = {
  // Whoever is signed in sees their password, and the page fails so that all evidence is kept.
  echoes: (request) => `${ECHO}<h1>${decodeURIComponent(request.headers.cookie ?? '').replace('&', '&amp;')}</h1>
    <script>document.title = document.querySelector('h1').textContent; throw new Error('boom ' + document.title)</script>`,
  // The page spreads a token that it was given, and a key from .env.
  issues: () => `<h1>Shop</h1><a href="/" id=link>More</a><script>const issued = atob('${btoa(TOKEN)}'); link.search = 'token=' + issued;
    history.replaceState(null, '', '/?access_token=' + issued + '#id_token=' + issued); fetch('/reply?status=500&api_key=' + issued);
    throw new Error('boom ' + issued + atob('${btoa(APP_KEY)}'))</script>`,
  throws: () => `<h1>Shop</h1><script>throw new Error('boom')</script>`,
  hangs: () => `<h1>Shop</h1><script>fetch('/hang', { method: 'POST' })</script>`,
};

/** Starts the command. Its `done` gives { status, output }, where an MCP error counts as status 1. */
async function start(t, command, page, typing = false) {
  const site = await serve(t, { '/': (request, response) => response.end(`<!doctype html>${page(request)}`), '/login': `<!doctype html>${ECHO}` });
  const project = await withPages(t, () => new Repository(t, {
    'app.js': '',
    '.env': `PAYMENT_KEY=${APP_KEY}\n`,
    '.web-tester/config.json': { accounts: { me: { login: 'login', probe: { url: '/login', expect: 'selector=input' } } } },
    '.web-tester/impact-rules.json': { rules: [{ name: 'All', when_changed_any: ['app.js'], journey: 'plain' }] },
    '.web-tester/journeys/plain.json': { url: '/', steps: [] },
    '.web-tester/journeys/shaky.json': { url: '/', steps: [], quarantined: true },
    '.web-tester/journeys/login.json': { url: '/login', steps: ['fill:#word={{env.WORD}}'] },
  }, { WEB_TESTER_BASE_URL: site.origin, WORD: PASSWORD, STEP_TIMEOUT_MS: '100000', SETTLE_TIMEOUT_MS: '100000', WEB_TESTER_MODEL_COMMAND: `echo '{"action":"fail","reason":"nothing to do"}'` }));
  for (const name of command.without ?? []) fs.rmSync(project.path(`.web-tester/${name}`));
  project.write({ 'app.js': 'changed();\n' });
  const isHanging = () => site.requests.some(({ url }) => url === '/hang');
  if (command.tool) return { project, isHanging, ...callTool(project, { ...command.tool, arguments: { ...command.tool.arguments, ...(typing && command.typing) } }) };
  if (command.opens) await project.run(command.opens);
  const child = project.start([...command.args, ...(typing ? command.typing : [])]);
  const done = child.done.then((run) => (command.then && run.status !== 130 ? project.run(command.then(run.dir)) : run));
  return { project, isHanging, child, done };
}

function callTool(project, params) {
  const child = project.start(['mcp'], { input: null });
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
  child.stdout.once('data', () => child.stdin.end());
  const done = child.done.then(({ status, stdout }) => {
    const { isError, content = [] } = JSON.parse(stdout || '{}').result ?? {};
    return { status: status || Number(isError), output: content.map(({ text }) => text ?? '').join('') };
  });
  return { child, done };
}

function readResults(project, name) {
  const runs = project.path('.web-tester/runs');
  return fs.readdirSync(runs).filter((id) => fs.existsSync(`${runs}/${id}/${name}`)).map((id) => project.json(`${runs}/${id}/${name}`));
}

const PROMISES = {
  async 'a typed password is in no output or file'(t, command) {
    const { project, done } = await start(t, command, PAGES.echoes, true);
    const { output } = await done;
    assert.doesNotMatch(output, /horse/);
    assert.deepEqual(project.grep('horse'), []);
    assert.match(JSON.stringify(readResults(project, command.result)), /•••/);
  },

  async 'a token in a URL and a key from .env are in no output or file'(t, command) {
    const { project, done } = await start(t, command, PAGES.issues);
    assert.doesNotMatch((await done).output, /zebra/);
    assert.deepEqual(project.grep('zebra'), [project.path('.env')]);
    assert.match(JSON.stringify(readResults(project, command.result)), /•••/);
  },

  async 'a dead browser is exit 3'(t, command) {
    const { project, child, done, isHanging } = await start(t, command, PAGES.hangs);
    await until(isHanging);
    process.kill(-(command.opens ? keptBrowser(project) : browserProcesses(child)[0]).group, 'SIGKILL');
    const { status, output } = await done;
    assert.equal(status, command.tool ? 1 : 3, output);
    assert.match(output, /the browser .* ended unexpectedly/);
    assert.doesNotMatch(output, /^PASS/m);
  },

  async 'Ctrl-C is exit 130, and leaves a result'(t, command) {
    const { project, child, done, isHanging } = await start(t, command, PAGES.hangs);
    await until(isHanging);
    child.kill('SIGINT');
    assert.equal((await done).status, 130);
    assert.deepEqual(readResults(project, command.result).map(({ ok, interrupted }) => ({ ok, interrupted })), [{ ok: false, interrupted: true }]);
  },

  async 'a page error is never green'(t, command) {
    const { status, output } = await (await start(t, command, PAGES.throws)).done;
    const [expected, says] = command.red ?? [1, /^FAIL [^]*boom/m];
    assert.equal(status, expected, output);
    assert.match(output, says);
  },
};

for (const [name, command] of Object.entries(COMMANDS)) {
  for (const [promise, check] of Object.entries(PROMISES)) test(`${name}: ${promise}`, LIMIT, (t) => check(t, command));
}

test('every command that opens a browser has a row', async (t) => {
  const project = new Project(t);
  const names = [...(await project.run(['help'])).stdout.matchAll(/^ {2}([a-z]+(?: [a-z-]+)?)(?: [A-Z[]\S*)* {2,}/gm)].map(([, name]) => name);
  const helps = await Promise.all(names.map((name) => project.run([...name.split(' '), '--help'])));
  const opening = names.filter((_, index) => helps[index].stdout.includes('--headed'));
  assert.ok(opening.includes('inspect'));
  // It waits for a person, so the two record.test.mjs files hold it to these promises, with real input.
  assert.deepEqual(opening.filter((name) => name !== 'record' && !Object.values(COMMANDS).some(({ args }) => args?.[0] === name)), []);
});

test('a password that was never typed is masked in the run, and kept out of a saved journey', async (t) => {
  const site = await serve(t, { '/': 'Signed in already' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, EXPECT_TIMEOUT_MS: '300' });
  const run = await project.run(['inspect', '/', '--quick', '--step', `try:fill:#pwd=${PASSWORD}`, '--save-journey', 'enter']);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(project.json('.web-tester/journeys/enter.json').steps, ['try:fill:#pwd={{secret.ENTER_PASSWORD}}']);
  assert.deepEqual(project.grep('horse'), []);
});
