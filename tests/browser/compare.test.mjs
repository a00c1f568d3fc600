import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertHas } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const CLOCK = '<p><span id=clock></span></p><script>clock.textContent = String(Math.random()).slice(0, 5 + Math.random() * 12)</script>';
const page = ({ total = '$13.50', style = '', more = '' } = {}) =>
  `<!doctype html><style>${style}</style><main><h1>Cart</h1><p>Total: <b id=total>${total}</b></p><button id=pay>Pay</button>${CLOCK}</main>${more}`;

async function setUp(t, first) {
  const app = { html: first, status: 200 };
  const site = await serve(t, {
    '/': (_, response) => response.end(app.html),
    '/api': (_, response) => response.writeHead(app.status).end('{}'),
  });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, EXPECT_TIMEOUT_MS: '100' });
  const inspect = (...args) => project.run(['inspect', '/', '--quick', '--viewport', '480x320', ...args]);
  return { app, project, inspect };
}

test('--compare last and runs diff name the errors, requests, text and regions that changed', async (t) => {
  const script = (body) => `<script>fetch('/api?at=' + Date.now()); ${body}</script>`;
  const frame = (text) => `<iframe srcdoc="<p id=inner>${text}</p>" height=50></iframe>`;
  const { app, project, inspect } = await setUp(t, page({ more: frame('Old') + script('console.error("was broken"); clock.append(" and far longer than later")') }));
  const first = await inspect('--compare', 'last');
  assertHas(first, { status: 0, stdout: /nothing to compare/ });
  assert.equal((await inspect('--step', 'hover:h1')).status, 0);

  Object.assign(app, { status: 404, html: page({ total: '$18.50', more: frame('New') + script('null.x') }) });
  const second = await inspect('--compare', 'last', '--mask', '#clock');
  const { comparison } = second.result;
  assertHas(comparison, {
    before: { runId: first.result.runId, ok: true },
    errors: { new: { length: 1, 0: { message: /TypeError/ } }, fixed: { length: 1, 0: { message: 'was broken' } } },
    requests: { length: 1, 0: { request: 'GET /api', before: '200', after: '404' } },
  });
  assert.deepEqual(comparison.text, [{ element: 'b#total', before: '$13.50', after: '$18.50' }, { element: 'p#inner', before: 'Old', after: 'New' }]);
  assert.deepEqual(comparison.picture.regions.map(({ elements }) => elements[0].element).sort(), ['b#total', 'p#inner']);
  assert.match(second.stdout, /text: "\$13\.50" → "\$18\.50" in b#total/);

  const diff = JSON.parse((await project.run(['runs', 'diff', '--json'])).stdout);
  for (const key of ['before', 'errors', 'requests', 'text', 'picture']) assert.deepEqual(diff[key], comparison[key]);
  assertHas(await project.run(['runs', 'diff', 'last', 'last']), { status: 0, stdout: /^no change since \S+\n\/.*html\n$/ });
  assertHas(await inspect('--compare', 'nope'), { status: 2, stderr: /no run "nope"/ });

  project.write({ 'alone.html': fs.readFileSync(diff.report) });
  const slid = await project.run(['inspect', 'alone.html', '--quick', '--step', 'click:.slider >> text=Before', '--expect', 'count=.region=2', '--expect',
    'js=[...document.querySelectorAll(".stack img")].every((each) => each.naturalWidth === 480) && document.querySelector(".stack").style.getPropertyValue("--split") === "100%"'],
  { env: { EXPECT_TIMEOUT_MS: '20000' } });
  assert.equal(slid.status, 0, slid.output);
});

test('an error that a later run never reached is not called fixed', async (t) => {
  const result = (second, more) => ({ [`.web-tester/runs/2020-01-01T10-00-0${second}/result.json`]: { runId: 'r', startedAt: `2020-01-01T10:00:0${second}Z`, ...more } });
  const steps = (first, second) => [{ index: 1, text: 'click:#a', ...first }, { index: 2, text: 'click:#b', ...second }];
  const project = new Project(t, {
    ...result(1, { steps: steps({ ok: true }, { ok: true }), pageErrors: [{ message: 'at load', step: 0 }, { message: 'at b', step: 2 }] }),
    ...result(2, { steps: steps({ error: 'matched nothing' }, { skipped: true }) }),
  });
  assertHas(await project.run(['runs', 'diff', 'last~1']), { stdout: /\n {2}new error: click:#a matched nothing\n {2}fixed: at load\n {2}not compared: text.*\n {2}not compared: pictures/ });
});

test('screenshot= needs a baseline, forgives anti-aliasing and masks, and names what changed', async (t) => {
  const { app, project, inspect } = await setUp(t, page());
  const check = (...args) => inspect('--expect', 'screenshot=cart', '--mask', '#clock', ...args);
  const baseline = '.web-tester/baselines/cart.480x320.png';
  assertHas(await check(), { status: 1, stdout: /has no baseline; --update-baselines/ });
  assertHas(await check('--update-baselines', '--expect', 'text=Absent'), { status: 1, stdout: /did not save/ });
  assert.ok(!project.exists(baseline));
  assertHas(await check('--update-baselines', '--save-journey', 'cart'), { status: 0, stdout: /saved \.web-tester\/baselines\/cart\.480x320\.png/ });
  const saved = fs.readFileSync(project.path(baseline));

  app.html = page({ style: 'h1 { transform: translateX(0.3px) }' });
  assertHas(await project.run(['journey', 'cart', '--viewport', '480x320']), { status: 0 });

  assertHas(await inspect('--expect', 'screenshot=cart', '--mask', '#pay'), { status: 1, stdout: /span#clock/ });

  app.html = page({ total: '$13.60' });
  const changed = await check();
  assertHas(changed, { status: 1, stdout: /differs from its baseline: 1 region changed.*\n.*b#total "\$13\.60"/ });
  assert.ok(fs.existsSync(`${changed.dir}/${changed.result.baselines[0].after.screenshot}`));
  assert.deepEqual(fs.readFileSync(project.path(baseline)), saved);

  assertHas(await inspect('--expect', 'screenshot=../cart'), { status: 2, stderr: /baseline/ });
  assertHas(await inspect('--mask', 'p['), { status: 2, stderr: /mask p\[/ });
});

test('in a sweep each page has its own baseline, and masks hold on a phone and below the fold', async (t) => {
  const low = (text) => `<!doctype html><div style="height: 2500px"></div><p id=low>${text}</p><iframe srcdoc="${CLOCK}"></iframe><script>scrollTo(0, 300)</script>`;
  const routes = { '/a-b': low('One'), '/a/b': '<!doctype html>Two' };
  const site = await serve(t, routes);
  const project = new Project(t, { '.web-tester/config.json': { devices: { small: { viewport: { width: 300, height: 400 }, deviceScaleFactor: 2, isMobile: true } } } },
    { WEB_TESTER_BASE_URL: site.origin, EXPECT_TIMEOUT_MS: '100' });
  const sweep = (...args) => project.run(['sweep', '/a-b', '/a/b', '--device', 'small', '--expect', 'screenshot-full=site', '--mask', 'iframe >> #clock', ...args]);
  assertHas(await sweep('--update-baselines'), { status: 0 });
  assert.equal(fs.readdirSync(project.path('.web-tester/baselines')).length, 2);
  routes['/a-b'] = low('Six');
  assertHas(await sweep(), { status: 1, stdout: /^FAIL 1 of 2 pages failed.*\n.*1 region changed.*\n.*: p#low "Six"\n {3}in \/a-b\n/ });
});

test('page.json holds no secret', async (t) => {
  const { project, inspect } = await setUp(t, '<!doctype html><input type=password oninput="echo.textContent = `typed ${value}`"><p id=echo></p>');
  const run = await inspect('--step', 'fill:input=hunter2-long');
  assert.match(project.read(`${run.dir}/page.json`), /typed •••/);
  assert.deepEqual(project.grep('hunter2-long'), []);
});

test('a missing script is a new error, and does not fix what that script threw', async (t) => {
  const { app, inspect } = await setUp(t, page({ more: '<script>null.x</script>' }));
  await inspect();
  app.html = page({ more: '<script src=/moved.js></script>' });
  const { errors } = (await inspect('--compare', 'last')).result.comparison;
  assert.deepEqual([errors.new.map(({ kind }) => kind), errors.fixed], [['missing-code'], []]);
});
