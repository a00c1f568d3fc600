import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const PAGE = '<h1>Hello</h1>';
const PASSES = { url: '/', steps: [], expectations: ['text=Hello'] };
const FAILS = { url: '/?status=500', steps: [] };

async function setUp(t, journeys, routes = {}, config = {}) {
  const server = await serve(t, { '/': PAGE, ...routes });
  const files = Object.entries(journeys).map(([name, journey]) => [`.web-tester/journeys/${name}.json`, journey]);
  const project = new Project(t, { '.web-tester/config.json': { baseUrl: server.origin, ...config }, ...Object.fromEntries(files) });
  const visits = () => server.requests.map(({ url }) => url).filter((url) => url !== '/favicon.ico');
  return { project, visits };
}

const outcomes = (suite) => suite.entries.map(({ name, outcome }) => `${name} ${outcome}`);

test("a journey's fields apply, and the call's flags after them", async (t) => {
  const { project, visits } = await setUp(t, {
    'Full Flow': {
      before: ['goto:/?before'],
      url: '/?main',
      steps: ['eval:console.error("known noise")'],
      expectations: ['js=screen.width === 412'],
      after: ['goto:/?after'],
      device: 'mobile',
      failOn: 'console-errors',
      allow: ['console-errors=known'],
    },
  });
  const run = await project.run(['journey', 'full-flow', '--step', 'goto:/?extra', '--expect', 'text=Hello']);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(visits(), ['/?before', '/?main', '/?extra', '/?after']);
  assert.equal(run.result.expectations.length, 2);
  assert.ok(run.result.failOn.includes('console-errors') && !run.result.video);
});

test('after runs on Ctrl-C, its failure is reported, and the rest of the suite is skipped', async (t) => {
  const { project, visits } = await setUp(t, {
    a: { url: '/', steps: ['goto:/interrupt'], after: ['goto:/?cleaned', 'eval:notCleaned()'] },
    b: PASSES,
  }, { '/interrupt': () => child.kill('SIGINT') });
  const child = project.start(['journey', '--all', '--retries', '2', '--json']);
  const run = await child.done;
  assert.equal(run.status, 130, run.output);
  assert.deepEqual(visits(), ['/', '/interrupt', '/?cleaned']);
  const suite = JSON.parse(run.stdout);
  assert.deepEqual([suite.ok, suite.entries[1].outcome], [false, 'skipped']);
  assert.match(run.stdout, /notCleaned/);
});

test('after runs though a request never answers', async (t) => {
  const journey = { url: '/', steps: ['eval:void fetch("/hang", { method: "POST" })'], after: ['goto:/?cleaned'] };
  const { project, visits } = await setUp(t, { a: journey }, {}, { timeouts: { stepMs: 1500, settleMs: 500 } });
  const run = await project.run(['journey', 'a']);
  assert.equal(run.status, 1, run.output);
  assert.equal(visits().at(-1), '/?cleaned', run.output);
});

test('a suite retries, excuses the quarantined, and keeps videos of failures only', async (t) => {
  let tries = 0;
  const { project } = await setUp(t, {
    flaky: { ...PASSES, url: '/flaky', groups: ['ci'] },
    muted: { url: '/', steps: ['fill:a={{secret.UNSET}}'], groups: ['CI'], quarantined: true },
    other: FAILS,
    steady: { ...PASSES, groups: ['ci'] },
  }, { '/flaky': (request, response) => response.writeHead(tries++ ? 200 : 500).end(PAGE) });
  const run = await project.run(['journey', 'steady', '--group', 'ci', '--retries', '1', '--concurrency', '2', '--video', 'on-failure', '--junit', 'out/j.xml', '--markdown', 'out/m.md']);
  assert.equal(run.status, 0, run.output);
  assert.match(run.stdout, /^PASS .*1 flaky/);
  assert.deepEqual(outcomes(project.json(join(run.dir, 'suite.json'))), ['steady passed', 'flaky flaky', 'muted quarantined']);
  const attempts = ['001-steady', '002-flaky', '002-flaky-retry-1'].map((folder) => join(run.dir, folder));
  assert.deepEqual(attempts.map((folder) => fs.existsSync(join(folder, 'report.html'))), [true, true, true]);
  assert.deepEqual(attempts.map((folder) => Boolean(project.json(join(folder, 'result.json')).video)), [false, true, false]);
  assert.equal(project.json(join(attempts[1], 'result.json')).rerun, 'web-tester journey flaky');
  assert.match(project.read('out/j.xml'), /<testcase [^>]*name="steady"/);
  assert.match(project.read('out/m.md'), /flaky/);
});

test('--fail-fast stops at a failure that counts', async (t) => {
  const { project } = await setUp(t, { a: { ...FAILS, quarantined: true }, b: FAILS, c: PASSES });
  const run = await project.run(['journey', '--all', '--fail-fast', '--json']);
  assert.equal(run.status, 1, run.output);
  assert.deepEqual(outcomes(JSON.parse(run.stdout)), ['a quarantined', 'b failed', 'c skipped']);

  const alone = await project.run(['journey', 'a']);
  assert.equal(alone.status, 0);
  assert.match(alone.output, /^FAIL [^]*quarantined/);
});

test('with no browser, a suite is exit 3 and never a pass', async (t) => {
  const { project } = await setUp(t, { a: { ...PASSES, quarantined: true } });
  const run = await project.run(['journey', '--all'], { env: { WEB_TESTER_BROWSER: '/no/such/browser' } });
  assert.equal(run.status, 3);
  assert.doesNotMatch(run.stdout, /PASS/);
});

test('--env picks the base URL, headers and variables', async (t) => {
  const staging = await serve(t, { '/': PAGE });
  const environment = { baseUrl: staging.origin, headers: { 'X-Key': '{{secret.KEY}}' }, variables: { WORD: 'Hello' } };
  const { project, visits } = await setUp(t, { a: { ...PASSES, expectations: ['text={{env.WORD}}'] } }, {}, { environments: { staging: environment }, app: { command: 'exit 1' } });
  const run = await project.run(['journey', 'a', '--env', 'staging'], { env: { KEY: 'open-sesame', WORD: 'Other' } });
  assert.equal(run.status, 0, run.output);
  assert.deepEqual([visits(), staging.requests[0].headers['x-key'], project.grep('open-sesame')], [[], 'open-sesame', []]);
});

test('--save-journey writes only after a pass, and moves passwords to the store', async (t) => {
  const password = 'p"w=\\ &tail9';
  const form = '<input id=user><input id=test type=password><input id=again><input id=new type=password><input id=pin type=password>';
  const { project } = await setUp(t, { 'sign-up': { description: 'Ours', groups: ['g'], url: '/old', failOn: 'overflow' } }, { '/form': form });
  const path = '.web-tester/journeys/sign-up.json';
  const before = project.read(path);
  await project.run(['secret', 'set', 'SIGN_UP_PASSWORD', 'another']);
  const onlyOnDesktop = ['--device', 'desktop,mobile', '--expect', 'js=screen.width > 500'];
  const failed = await project.run(['inspect', '/', '--quick', ...onlyOnDesktop, '--force', '--save-journey', 'Sign up'], { env: { EXPECT_TIMEOUT_MS: '500' } });
  assert.match(failed.stdout, /^PASS[^]*^FAIL/m);
  assert.equal(project.read(path), before);

  const steps = ['fill:#user=test@example.test', 'fill:#test=test', `fill:#new=${password}`, `fill:#again=${password}`, 'fill:#pin=Pin-{{unique}}'];
  const saved = await project.run(['inspect', '/form', '--quick', ...steps.flatMap((step) => ['--step', step]), '--expect', `value=#new=${password}`,
    '--fail-on', '4xx', '--allow', 'http-4xx=icon', '--force', '--save-journey', 'Sign up']);
  assert.equal(saved.status, 0, saved.output);
  const [long, short] = ['{{secret.SIGN_UP_PASSWORD_2}}', '{{secret.SIGN_UP_PASSWORD_3}}'];
  assert.deepEqual(project.json(path), {
    description: 'Ours', groups: ['g'], url: '/form',
    steps: [steps[0], `fill:#test=${short}`, `fill:#new=${long}`, `fill:#again=${long}`, steps[4]],
    expectations: [`value=#new=${long}`], failOn: '4xx', allow: ['http-4xx=icon'], session: false,
  });
  assert.deepEqual(project.json(project.grep('another', project.home)[0]), { SIGN_UP_PASSWORD: 'another', SIGN_UP_PASSWORD_2: password, SIGN_UP_PASSWORD_3: 'test' });

  const replayed = await project.run(['journey', 'sign-up', '--expect', `js=document.querySelector('#again').value.length === ${password.length}`]);
  assert.equal(replayed.status, 0, replayed.output);
  assert.deepEqual(project.grep('tail9'), []);
});

test("a journey that was saved with the app's full address follows the base URL, and another origin stays", async (t) => {
  const [first, second, other] = await Promise.all([1, 2, 3].map(() => serve(t, { '/': PAGE, '/back': PAGE })));
  const project = new Project(t, { '.web-tester/journeys/outer.json': { url: '/', steps: ['use:trip'] }, '.web-tester/journeys/pinned.json': { url: other.origin } });
  async function visits(...args) {
    const run = await project.run(args);
    assert.equal(run.status, 0, run.output);
    return [[first, second, other].map(({ requests }) => requests.splice(0).filter(({ url }) => url !== '/favicon.ico').length), run.stdout.match(/^warning: .*/gm)];
  }
  const steps = [`api:GET ${first.origin}/reply`, `goto:${other.origin}/`, `goto:${first.origin}/back`].flatMap((step) => ['--step', step]);
  await visits('inspect', `127.0.0.1:${first.port}`, '--quick', ...steps, '--expect', `url=${first.origin}/back`, '--save-journey', 'trip');
  assert.deepEqual(await visits('journey', 'trip'), [[3, 0, 1], null]);
  assert.deepEqual(await visits('journey', 'trip', '--base-url', second.origin), [[0, 3, 1], null]);
  assert.deepEqual(await visits('journey', 'outer', '--base-url', second.origin), [[0, 4, 1], null]);

  await visits('inspect', other.origin, '--quick', '--base-url', first.origin, '--save-journey', 'elsewhere');
  for (const name of ['elsewhere', 'pinned']) {
    const [counts, [warning]] = await visits('journey', name, '--base-url', second.origin);
    assert.deepEqual(counts, [0, 0, 1]);
    assert.match(warning, /to follow --base-url, add "appOrigin"/);
  }
});
