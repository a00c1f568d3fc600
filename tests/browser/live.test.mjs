// A page that stays open: inspect --keep, do and close.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { keptBrowser, keptProcesses, pageKeepers, withPages } from '../support/live.mjs';
import { until, untilGone } from '../support/processes.mjs';
import { BIN } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

const LIMIT = { timeout: 120_000 };
const PASSWORD = 'c0rrect horse';

const WIZARD = `<!doctype html><main><h1>Join</h1><label>Nickname <input id=nick></label><label>Word <input id=word type=password></label>
<button onclick="next()">Next</button></main><script src="/join.js"></script>`;
const JOIN = `async function next() {
  window.typed = word.value;
  const name = nick.value;
  await fetch('/drafts', { method: 'POST' });
  history.pushState(null, '', '/join/plan');
  document.querySelector('main').innerHTML = '<h1>Plan</h1><p>Your draft is saved.</p><button id=finish>Finish</button>';
  finish.onclick = () => {
    document.cookie = 'member=1';
    finish.outerHTML = '<p>Welcome, ' + name + '</p>';
  };
}
`;

/** Resolves to a project whose site is the wizard, with `ok` and `fails`, which run a command and check its status. */
async function setUp(t, routes = {}) {
  const project = await withPages(t, () => new Repository(t, { 'join.js': JOIN }, { STEP_TIMEOUT_MS: '20000' }));
  const site = await serve(t, { '/join': WIZARD, '/join.js': (request, response) => response.end(project.read('join.js')), '/drafts': { id: 1 }, ...routes });
  project.env.WEB_TESTER_BASE_URL = site.origin;
  const expect = async (status, args, options) => {
    const run = await project.run(args, options);
    assert.equal(run.status, status, run.output);
    return run;
  };
  const count = (path) => site.requests.filter(({ url }) => url === path).length;
  return Object.assign(project, { site, count, expect, ok: (...args) => expect(0, args), fails: (...args) => expect(1, args, { env: { EXPECT_TIMEOUT_MS: '200' } }) });
}

const lines = (run) => run.stdout.trimEnd().replace(/ \([\d.]+ s\)/, '').split('\n');

async function assertNothingIsLeft(project, processes) {
  await untilGone(processes);
  await project.expect(2, ['do']);
  assert.deepEqual(fs.readdirSync(project.tmp), []);
}

test('a flow is explored step by step, makes its data once, and ends as a journey that replays', LIMIT, async (t) => {
  const project = await setUp(t);
  assert.match((await project.ok('inspect', '/join', '--keep')).stdout, /^fill:.*Nickname.*\n[^]*^click:.*Next/m);
  const processes = keptProcesses(project);

  const next = await project.ok('do', 'fill:label=Nickname=Kit', `fill:#word=${PASSWORD}`, 'click:text=Next', '--expect', 'text=saved');
  assert.deepEqual(lines(next).slice(0, 5), ['PASS /join: 3 steps, 1 expectation', 'url: /join/plan', 'sent: POST /drafts 200', 'text: Your draft is saved.', '# Plan']);
  assert.match(lines(next).slice(5).join('\n'), /^click:\S*(finish|"Finish")\S*( +\(Finish\))?$/);

  const missed = await project.fails('do', 'outline', 'click:text=Finnish it');
  assert.match(missed.stdout, /^1\. step 2 click:text=Finnish it matched nothing/m);
  assert.deepEqual(lines(await project.ok('do', 'eval:typed')), ['PASS /join/plan: 1 step, 0 expectations', 'step 1 eval: "•••"']);

  const last = await project.ok('do', 'click:text=Finish', '--expect', 'text=Welcome', '--save-journey', 'join');
  assert.deepEqual(lines(last).slice(1), ['saved journey join; the password is {{secret.JOIN_PASSWORD}}', 'text: Welcome, Kit']);
  assert.deepEqual(project.json('.web-tester/journeys/join.json'), {
    url: '/join',
    steps: ['fill:label=Nickname=Kit', 'fill:#word={{secret.JOIN_PASSWORD}}', 'click:text=Next', 'expect:text=saved', 'eval:typed', 'click:text=Finish'],
    expectations: ['text=Welcome'],
    session: false,
  });
  assert.equal(project.count('/drafts'), 1);

  const { result, dir, stdout } = await project.ok('close');
  assert.equal(stdout.split('\n').length, 3, stdout);
  assert.deepEqual(result.steps.map(({ index, ok }) => [index, ok]), [[1, true], [2, true], [3, true], [4, true], [5, false], [6, true], [7, true]]);
  assert.deepEqual(result.warnings.map(({ kind, step }) => [kind, step]), [['step', 5]]);
  assert.deepEqual(result.steps[2].network.map(({ method }) => method), ['POST']);
  for (const { screenshot } of [result.initial, result.final, ...result.steps.filter((_, index) => index !== 3 && index !== 5), result.steps[6].before]) assert.ok(fs.existsSync(join(dir, screenshot)));
  assert.deepEqual([2, 6].map((index) => result.steps[index].screenshot), ['steps/03-click.jpg', 'steps/07-click.jpg']);
  assert.equal(fs.readdirSync(project.path('.web-tester/runs')).filter((name) => name[0] !== '.').length, 1);
  assert.deepEqual(project.grep('horse'), []);
  await assertNothingIsLeft(project, processes);
  await project.ok('journey', 'join');
});

test('an error between two commands fails the next, once, with its line, and fails the visit', LIMIT, async (t) => {
  let release;
  const project = await setUp(t, { '/held': (request, response) => (release = () => response.end()), '/thrown': 'ok' });
  project.commit({ 'join.js': `${JOIN}new EventSource('/held').onerror = ({ target }) => {\n  target.close();\n  setTimeout(() => fetch('/thrown'));\n  nick.gone.value = 1;\n};\n` });
  await project.ok('inspect', '/join', '--keep');
  await until(() => release);
  release();
  await until(() => project.count('/thrown'));
  assert.match((await project.fails('do')).stdout, /^1\. the page threw TypeError.*\n +join\.js:15\b/m);
  await project.ok('do', 'fill:#nick=Kit');
  assert.deepEqual((await project.fails('close')).result.problems.map(({ kind }) => kind), ['page-errors']);
});

test('close runs the timers ahead, since no later command could report their errors', LIMIT, async (t) => {
  const project = await setUp(t, { '/': `<button onclick="this.append('!'); setTimeout(() => missing(), 9000)">Go</button>` });
  await project.ok('inspect', '/', '--keep');
  await project.ok('do', 'click:button');
  assert.match((await project.fails('close')).stdout, /^1\. .*missing is not defined/m);
});

test('close cleans up after each journey that a command used, the latest first', LIMIT, async (t) => {
  const project = await setUp(t, { '/drafts/first': 'ok', '/drafts/second': 'ok' });
  project.write({ '.web-tester/journeys/draft.json': { url: '/join', steps: ['fill:#nick={{nick}}'], after: ['api:DELETE /drafts/{{nick}}'] } });
  const deleted = () => project.site.requests.filter(({ method }) => method === 'DELETE').map(({ url }) => url);
  await project.ok('inspect', '/join', '--keep');
  for (const nick of ['first', 'second']) await project.ok('do', `use:draft nick=${nick}`);
  assert.deepEqual(deleted(), []);
  await project.ok('close');
  assert.deepEqual(deleted(), ['/drafts/second', '/drafts/first']);
});

test("a proxy's error while the server restarts is a warning after an edit, if the server is back", LIMIT, async (t) => {
  let status = 200;
  const project = await setUp(t, {
    '/': `<h1>Feed</h1><script>setInterval(() => fetch('/feed'), 1100)</script>`,
    '/feed': (request, response) => response.writeHead(status).end(),
  });
  const answerOnce = async (next) => {
    status = next;
    const count = project.count('/feed');
    await until(() => project.count('/feed') > count);
  };
  await project.ok('inspect', '/', '--keep');
  project.edit('join.js', 'word.value', 'word.value.trim()');
  await answerOnce(502);
  await answerOnce(200);
  await answerOnce(200);
  assert.match((await project.ok('do')).stdout, /^warning: for a while around your edit: 502 from GET \/feed/m);
  await answerOnce(502);
  await answerOnce(200);
  await project.fails('do');
});

test('what a step has just printed is not said again as news', LIMIT, async (t) => {
  const project = await setUp(t);
  await project.ok('inspect', '/join', '--keep');
  const { stdout } = await project.ok('do', 'click:text=Next', 'outline:main', 'text:p');
  assert.deepEqual([stdout.match(/^click:/gm).length, stdout.match(/Your draft is saved/g).length], [1, 1], stdout);
});

test('a page that has loaded itself many times keeps the lines that ran, and counts new ones', LIMIT, async (t) => {
  const many = Array.from({ length: 60 }, (_, index) => `<style>.a${index} { top: 0 }</style><script>window.a${index} = 1</script>`).join('');
  let release;
  const again = `<script>
if (sessionStorage.left > 0) { sessionStorage.left--; location.reload(); } else if (sessionStorage.left) fetch('/rested');
new EventSource('/held').onerror = ({ target }) => { target.close(); if (!sessionStorage.left) { sessionStorage.left = 3; location.reload(); } };
</script>`;
  const project = await setUp(t, { '/join': WIZARD + many + again, '/rested': 'ok', '/held': (request, response) => (release ??= () => response.end()) });
  project.edit('join.js', 'word.value', 'word.value.trim()');
  project.edit('join.js', "'member=1'", "'member=2'");
  assert.match((await project.ok('inspect', '/join', '--keep', '--step', 'click:text=Next', '--step', `eval:history.pushState(null, '', '/join')`)).stdout, /1 of 2 changed lines ran/);
  await until(() => release);
  release();
  await until(() => project.count('/rested'));
  assert.match((await project.ok('do')).stdout, /1 of 2 changed lines ran[^]*\nthe page has loaded again by itself/);
  assert.match((await project.ok('do', 'click:text=Next', 'click:text=Finish')).stdout, /2 of 2 changed lines ran/);
});

test('the clock of an open page is not run ahead', LIMIT, async (t) => {
  const project = await setUp(t, { '/': `<h1>Soon</h1><script>setTimeout(() => { document.title = 'late'; missing(); }, 9000)</script>` });
  const { stdout } = await project.ok('inspect', '/', '--keep', '--allow', 'page-errors=missing');
  assert.doesNotMatch(stdout, /late/);
  await project.ok('do', '--expect', `js=document.title !== 'late' || performance.now() >= 9000`);
});

test('an edit that the page has not taken fails the command, and after a reload its lines are judged', LIMIT, async (t) => {
  const project = await setUp(t);
  await project.ok('inspect', '/join', '--keep', '--expect', 'text=Join');
  const line = project.edit('join.js', "'<p>Welcome, '", "'<p>Hello, '");
  assert.match((await project.fails('do', '--expect', 'text=Join')).stdout, /^1\. the page still has join\.js from before your edit/m);
  assert.match((await project.ok('do', 'reload')).stdout, new RegExp(`changed line never ran: join\\.js:${line}\\b`));
  assert.doesNotMatch((await project.ok('do', 'click:text=Next')).stdout, /never ran/);
  assert.match((await project.ok('do', 'click:text=Finish')).stdout, /1 of 1 changed line ran.*\ntext: Hello,/);
  assert.deepEqual((await project.ok('close')).result.changes.totals.ran, 1);
});

test('a fault that an edit has mended no longer fails the visit', LIMIT, async (t) => {
  const project = await setUp(t);
  project.edit('join.js', 'word.value', 'wort.value');
  assert.match((await project.fails('inspect', '/join', '--keep', '--step', 'click:text=Next')).stdout, /join\.js:2 in next, a line you changed/);
  project.edit('join.js', 'wort.value', 'word.value.trim()');
  await project.ok('do', 'reload', 'click:text=Next');
  const { result } = await project.ok('close');
  assert.deepEqual(result.warnings.map(({ kind, details }) => [kind, details[0]]), [['page-errors', 'a later command passed after an edit']]);
});

test('request= does not hold on what an earlier action sent, and a last miss fails the visit', LIMIT, async (t) => {
  const project = await setUp(t);
  await project.ok('inspect', '/join', '--keep', '--step', 'click:text=Next');
  await project.ok('do', '--expect', 'request=POST /drafts');
  await project.fails('do', 'click:text=Finish', '--expect', 'request=POST /drafts');
  await project.ok('do', 'outline');
  await project.fails('close');
});

test('--page keeps pages apart, and --save-session keeps the login of one', LIMIT, async (t) => {
  const project = await setUp(t);
  await Promise.all(['one', 'two'].map((name) => project.ok('inspect', '/join', '--keep', '--page', name)));
  await project.ok('do', '--page', 'one', 'click:text=Next', 'click:text=Finish', '--save-session');
  await project.ok('do', '--page', 'two', '--expect', 'text=Nickname', '--expect', `js=document.cookie === ''`);
  assert.match((await project.expect(2, ['do'])).stderr, /no page is open; open one with: web-tester inspect URL --keep\n/);
  assert.match((await project.ok('inspect', '/join', '--keep', '--page', 'two', '--expect', `js=document.cookie === 'member=1'`)).stderr, /closing the page "two"/);
  assert.equal(pageKeepers(project).length, 2);
});

test('a wrong call is exit 2, does nothing and leaves the page as it was', LIMIT, async (t) => {
  const project = await setUp(t);
  for (const flags of [['--page', 'a'], ['--keep', '--page', '../a'], ['--keep', '--device', 'mobile,desktop'], ['--keep', '--step', 'clock']]) await project.expect(2, ['inspect', '/join', ...flags]);
  assert.deepEqual(pageKeepers(project), []);
  await project.ok('inspect', '/join', '--keep');
  for (const rest of [['clik:a'], ['fill:#nick={{env.NICK}}'], ['--allow', 'nothing'], ['--save-journey', '../a']]) await project.expect(2, ['do', 'click:text=Next', ...rest]);
  assert.equal(project.count('/drafts'), 0);
  await project.expect(0, ['do', 'fill:#nick={{env.NICK}}', '--expect', 'value=#nick=Kit'], { env: { NICK: 'Kit' } });
});

test('a page that cannot be loaded is not kept', LIMIT, async (t) => {
  const project = await setUp(t, { '/': (request) => request.socket.destroy() });
  assert.match((await project.fails('inspect', '/', '--keep')).stdout, /No page is left open/);
  await assertNothingIsLeft(project, []);
});

test('what is new takes about 600 bytes, however much there is', LIMIT, async (t) => {
  const much = Array.from({ length: 300 }, (_, index) => `<p>Paragraph number ${index}</p><button>Action ${index}</button>`).join('');
  const project = await setUp(t, { '/much': `<h1>Much</h1>${much}` });
  await project.ok('inspect', '/join', '--keep');
  const { stdout } = await project.ok('do', 'goto:/much');
  assert.ok(Buffer.byteLength(stdout) <= 620, stdout);
  assert.match(stdout, /^url: \/much\ntext: Paragraph number 0 [^]*^click:.*Action 0/m);
  assert.deepEqual(lines(await project.ok('do', `eval:document.querySelector('p').remove()`)).slice(1), ['gone: Paragraph number 0']);
});

test('two commands at once take turns, and one that is killed while it waits does nothing', LIMIT, async (t) => {
  let release;
  const project = await setUp(t, { '/held': (request, response) => (release = () => response.end()) });
  await project.ok('inspect', '/join', '--keep');
  const first = project.start(['do', `eval:fetch('/held', { method: 'POST' }).then(() => nick.value = 'first')`]);
  await until(() => release);
  const [second, killed] = [['do', '--expect', 'value=#nick=first'], ['do', 'click:text=Next']].map((args) => project.start(args));
  await Promise.all([second, killed].map((child) => new Promise((resolve) => child.stderr.once('data', resolve))));
  killed.kill('SIGKILL');
  await killed.done;
  release();
  assert.deepEqual([(await first.done).status, (await second.done).status], [0, 0]);
  assert.match((await second.done).stderr, /waiting for another command on this page/);
  await project.ok('close');
  assert.equal(project.count('/drafts'), 0);
});

test('Ctrl-C ends the steps of do with exit 130, and leaves the page open', LIMIT, async (t) => {
  const project = await setUp(t);
  await project.ok('inspect', '/join', '--keep');
  const child = project.start(['do', `eval:void fetch('/reply')`, 'wait:60000', 'click:text=Next']);
  await until(() => project.count('/reply'));
  child.kill('SIGINT');
  const { status, stdout } = await child.done;
  assert.deepEqual([status, /^FAIL .*interrupted/.test(stdout)], [130, true]);
  await project.ok('do', '--expect', 'text=Nickname');
});

const MISHAPS = {
  'a killed browser': { strike: (project) => process.kill(-keptBrowser(project).group, 'SIGKILL'), says: /browser .*ended unexpectedly/ },
  'a killed keeper': { strike: (project) => process.kill(pageKeepers(project)[0].pid, 'SIGKILL'), says: /the page was killed/ },
};

for (const [name, { strike, says }] of Object.entries(MISHAPS)) {
  test(`${name} between commands is named by the next, and leaves nothing`, LIMIT, async (t) => {
    const project = await setUp(t);
    await project.ok('inspect', '/join', '--keep');
    const processes = keptProcesses(project);
    strike(project);
    await untilGone(processes);
    assert.match((await project.expect(2, ['do', 'click:text=Next'])).stderr, says);
    await assertNothingIsLeft(project, processes);
  });

  test(`${name} during do is exit 3, and leaves nothing`, LIMIT, async (t) => {
    const project = await setUp(t);
    await project.ok('inspect', '/join', '--keep');
    const processes = keptProcesses(project);
    const child = project.start(['do', `eval:fetch('/hang')`]);
    await until(() => project.count('/hang'));
    strike(project);
    const { status, output } = await child.done;
    assert.equal(status, 3, output);
    assert.match(output, says);
    await assertNothingIsLeft(project, processes);
  });
}

test('after an upgrade the page is closed, with its report, and the next command says why', LIMIT, async (t) => {
  const project = await setUp(t);
  const older = join(project.home, 'web-tester');
  fs.copyFileSync(BIN, older);
  fs.utimesSync(older, 1, 1);
  await new Promise((resolve, reject) => execFile(older, ['inspect', '/join', '--keep'], { cwd: project.dir, env: project.env }, (error) => (error ? reject(error) : resolve())));
  const processes = keptProcesses(project);
  assert.match((await project.expect(2, ['do', 'click:text=Next'])).stderr, /another version of web-tester had started it; open one with/);
  assert.equal(project.grep('<!doctype html>', project.path('.web-tester/runs')).filter((path) => path.endsWith('report.html')).length, 1);
  await assertNothingIsLeft(project, processes);
});

test("a kept server's edits, exceptions and restarts reach an open page", LIMIT, async (t) => {
  const port = await freePort();
  // This comes before the project's own clean-up, which removes the way to the server.
  t.after(() => project.run(['app', 'stop']));
  const project = await withPages(t, () => new Repository(t, {
    '.web-tester/config.json': { baseUrl: `http://127.0.0.1:${port}`, app: { command: 'node server.js' } },
    'server.js': `require('node:http').createServer((request, response) => {
  if (request.method !== 'POST') return response.setHeader('content-type', 'text/html').end('<button onclick="fetch(\\'/\\', { method: \\'POST\\' }).then((reply) => reply.text()).then((text) => out.append(text))">Go</button><p id=out>');
  try {
    response.end('first');
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
}).listen(${port}, '127.0.0.1');
`,
  }));
  const run = async (status, ...args) => {
    const { output, ...rest } = await project.run(args);
    assert.equal(rest.status, status, output);
    return output;
  };
  await run(0, 'inspect', '/', '--keep', '--step', 'click:button');
  project.edit('server.js', "'first'", 'missing.text');
  assert.match(await run(1, 'do', 'click:button'), /500 from POST \/\n.*ReferenceError.*\n +server\.js:4\b/);
  project.edit('server.js', 'missing.text', "'second'");
  assert.match(await run(0, 'do', 'click:button'), /1 of 1 changed line ran.*\nsent: POST \/ 200\ntext: firstsecond/);
  await run(0, 'app', 'restart');
  await run(0, 'do', 'click:button', '--expect', 'text=firstsecondsecond');
  await run(0, 'close');
});

test('a .env that is written while the page is open counts from the next command, masked', LIMIT, async (t) => {
  const project = await setUp(t);
  await project.ok('inspect', '/join', '--keep');
  project.write({ '.env': 'NICK=Kit\nAPI_TOKEN=late-0123456789abcdef\n' });
  const run = await project.ok('do', 'fill:#nick={{env.NICK}}', 'eval:"late-0123456789" + "abcdef"', '--expect', 'value=#nick=Kit');
  assert.doesNotMatch(run.output, /late-0123456789abcdef/);
});
