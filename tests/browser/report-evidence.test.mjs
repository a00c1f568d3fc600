// What the reports lead to, and how they behave at any size and by keyboard.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const flags = (name, values) => values.flatMap((value) => [name, value]);
const PHONE = ['--viewport', '390x800'];
const texts = (selector) => `eval:[...document.querySelectorAll(${JSON.stringify(selector)})].map((each) => each.textContent.trim())`;
const key = (name) => `press::focus=${name}`;
const CURRENT = texts('.step-line[aria-expanded=true] .step-text');
const shows = (path) => `eval:import('shared/dom.js').then(({ fileUrl }) => document.querySelector('.screen img:not([hidden])')?.src === fileUrl('${path}'))`;
const HEADER_HEIGHT = 'eval:document.querySelector("header").offsetHeight';

/** Moves the run's folder, as an upload would, and opens a page of it. Returns the values of the eval steps. */
async function visit(project, run, page, steps, more = []) {
  const folder = project.path(`moved ${basename(run.dir)}`);
  if (!fs.existsSync(folder)) fs.renameSync(run.dir, folder);
  const strict = ['--fail-on', 'console-errors,failed-requests,overflow'];
  const seen = await project.run(['inspect', join(folder, page), '--quick', ...strict, ...flags('--step', steps), ...more]);
  assert.equal(seen.status, 0, seen.output);
  return seen.result.steps.filter(({ step }) => step.kind === 'eval').map(({ evalResult }) => evalResult);
}

/** The arguments of a printed command whose words need no quotes but plain ones. */
const wordsOf = (command) => command.match(/'[^']*'|\S+/g).slice(1).map((word) => word.replaceAll("'", ''));

const CHECKOUT = `<!doctype html><body style="margin: 0"><input id=name style="position: absolute; left: 20px; top: 30px; width: 100px; height: 20px; box-sizing: border-box">
  <button id=log style="margin-top: 80px" onclick="for (let line = 0; line < 30; line++) console.log(line); console.error('the last line'); this.append('!')">Log</button>
  <a id=next href=/pay style="display: block; margin-top: 3000px">Next</a>`;
const PAY = `<!doctype html><button onclick="this.textContent = 'Paying…'; setTimeout(() => (this.textContent = 'Declined'), 700)">Pay</button>`;

test('each step has a before with its target, and a failed expectation opens on the judged page', async (t) => {
  const site = await serve(t, { '/': CHECKOUT, '/pay': PAY });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['inspect', '/', '--viewport', '400x300', ...flags('--step', ['fill:#name=Ann', 'click:#log', 'click:#next', 'click:button']), '--expect', 'text=Paid'],
    { env: { EXPECT_TIMEOUT_MS: '1500' } });
  assert.equal(run.status, 1, run.output);
  const [fill, log, next] = run.result.steps;
  assert.deepEqual(run.result.steps.map(({ before }) => before.screenshot), ['initial.png', fill.screenshot, 'steps/03.before.jpg', next.screenshot]);
  assert.deepEqual(fill.before, { screenshot: 'initial.png', target: { x: 20, y: 30, width: 100, height: 20 } });
  assert.deepEqual(log.before.point, log.point);

  const marks = 'eval:[".screen", "figure:first-child .step-picture", "figure:last-child .step-picture"].map((part) => document.querySelectorAll(`${part} :is(.target, .point)`).length)';
  const seen = await visit(project, run, 'report.html', [
    CURRENT, texts('.step.fail .step-text'), shows('final.png'),
    'click:.step-line >> text=click:#next', marks, key('b'), marks, shows('steps/03.before.jpg'),
    'click:label=Hold on each step', key('ArrowLeft'), CURRENT, 'expect:text=1 error', texts('.step-details .row:has(.badge.fail) code'),
  ]);
  assert.deepEqual(seen, [['The page that was judged'], ['The page that was judged'], true, [0, 2, 0], [2, 2, 0], true, ['click:#log'], ['the last line']]);
});

test('errors of the load after `before` steps are on its row, and a cut-out is no picture of the page', async (t) => {
  const site = await serve(t, { '/in': '<!doctype html><button onclick="this.append(1)">In</button>', '/': '<!doctype html><h1>Tea</h1><img src=/lost.png><script>early()</script>' });
  const journey = { url: '/', before: ['goto:/in', 'click:button'], steps: ['look:h1', 'screenshot-full', 'wait:1', 'eval:1'] };
  const project = new Project(t, { '.web-tester/journeys/tea.json': journey }, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['journey', 'tea', '--quick']);
  assert.match(run.stdout, /^1\. the page threw ReferenceError[^]*^warning: 404 from/m);
  const seen = await visit(project, run, 'report.html', [
    texts('.step.fail .step-text'), 'click:.step-line >> text=wait:1', shows('initial.png'), key('b'), shows('initial.png'),
  ]);
  assert.deepEqual(seen, [['Open /'], true, true]);
});

test('a target in a frame or in a scrolled pane is marked where the picture shows it', async (t) => {
  const site = await serve(t, {
    '/': `<!doctype html><body style="margin: 0"><iframe src=/inner style="position: absolute; left: 200px; top: 50px; border: 0"></iframe>
      <div style="height: 100px; width: 150px; overflow: auto"><input id=deep style="margin-top: 900px; width: 50px"></div>`,
    '/inner': '<!doctype html><button style="position: absolute; left: 10px; top: 20px; width: 60px; height: 30px" onclick="this.append(1)">In</button>',
  });
  const run = await new Project(t).run(['inspect', site.origin, '--quick', '--step', 'fill:#deep=x', '--step', 'click:iframe >> button']);
  assert.equal(run.status, 0, run.output);
  const [pane, frame] = run.result.steps.map(({ before }) => before);
  assert.deepEqual([pane.screenshot, pane.target.y < 100], ['steps/01.before.jpg', true]);
  assert.deepEqual(frame.target, { x: 210, y: 70, width: 60, height: 30 });
});

const CALLS = `async function start() {
  const json = { method: 'POST', body: '{"id":9007199254740993,"tags":["green"]}' };
  await fetch('/reply?q=caf%C3%A9&body=' + encodeURIComponent('{"error":"out of stock"}'), json);
  await fetch('/stock.json');
  await fetch('/upload', { method: 'POST', body: new Blob(['bytes']) });
  await fetch('/upload', { method: 'POST', body: new URLSearchParams({ note: 'two words' }) });
  await fetch('/mocked');
  await fetch('/hang', { signal: AbortSignal.timeout(100) }).catch(() => {});
  await fetch('/missing');
}
const label = 'Cart';
null.total;
function unused() {
  return 1;
}
`;

test('findings lead to their request, source and diff line, and the logs can be read and searched', async (t) => {
  const files = { 'index.html': '<!doctype html><button onclick="start()">Go</button><script src=/app.js></script>', 'app.js': CALLS };
  const project = new Project(t, files);
  project.git('init');
  project.git('add', '.');
  project.git('commit', '-m', 'Start');
  project.write({ 'app.js': CALLS.replace('return 1', 'return 2') });
  const site = await serve(t, { '/': files['index.html'], '/app.js': project.read('app.js'), '/upload': 'ok', '/stock.json': { error: 'none left', item: 'oolong' } });
  const run = await project.run(['inspect', site.origin, '--quick', '--deep', '--step', 'mock:**/mocked=500', '--step', 'click:button']);
  assert.equal(run.status, 1, run.output);

  const focused = 'eval:(({ top, bottom }) => top >= 41 && bottom <= innerHeight && document.activeElement.textContent)(document.activeElement.getBoundingClientRect())';
  const filter = (words) => [`fill:label=Filter requests=${words}`, texts('#network .request > .row > code')];
  const [red, source, badges, byUrl, byBody, request, line, bodies, form, starts, headingTop] = await visit(project, run, 'report.html', [
    texts('.step.fail .step-text'), texts('#why-it-failed .excerpt code'), texts('#network .request .badge'),
    ...filter('café'), ...filter('oolong'),
    'click:li:has-text("404 from") >> text=Show the request', focused,
    'click:li:has-text("never ran") >> text=Show in the diff', focused,
    texts('#network details pre'), texts('#network td'),
    'eval:[...document.querySelectorAll("#network .waterfall i")].map((bar) => parseFloat(bar.style.left))',
    'click:nav >> text=Changed lines', 'eval:Math.round(document.querySelector("#changed-lines h2").getBoundingClientRect().top)',
  ], ['--expect', 'text=It sent a file, a blob or a stream']);
  assert.deepEqual(red, [`Open ${site.origin}`]);
  assert.deepEqual(source.slice(2, 5), ["const label = 'Cart';", 'null.total;', 'function unused() {']);
  assert.deepEqual(badges, ['200', '200 with an error', '200 with an error', '200', '200', '500', 'mocked', 'cancelled', '404']);
  assert.deepEqual([byUrl, byBody], [['POST /reply?q=café&body={"error":"out of stock"}'], ['GET /stock.json']]);
  assert.match(request, /^404GET \/missing/);
  assert.match(line, /^14not run\+ +return 2/);
  assert.ok(bodies.includes('{\n  "id": 9007199254740993,\n  "tags": [\n    "green"\n  ]\n}'), bodies.join());
  assert.deepEqual(form, ['note', 'two words']);
  assert.deepEqual([starts[0], starts.at(-1) > 0, starts], [0, true, [...starts].sort((a, b) => a - b)]);
  assert.equal(headingTop, 53);
});

test('on a phone, a long address stays short, and the focus and the playing step stay in sight', async (t) => {
  const site = await serve(t, { '/': '<!doctype html><h1>Long</h1>' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['inspect', `/?q=${'tea'.repeat(200)}`, '--quick', ...flags('--step', Array.from({ length: 30 }, (_, index) => `eval:${index}`))]);
  assert.equal(run.status, 0, run.output);
  const isClear = (element) => `(({ top, bottom }) => top >= document.querySelector('.player').getBoundingClientRect().bottom && bottom <= innerHeight)(${element}.getBoundingClientRect())`;
  const [height] = await visit(project, run, 'report.html', [
    HEADER_HEIGHT, 'click:.step-line >> text=eval:25',
    `eval:scrollBy(0, document.activeElement.getBoundingClientRect().top - document.querySelector('.player').getBoundingClientRect().bottom)`,
    key('Shift+Tab'), `expect:js=document.activeElement.textContent.includes('eval:24') && ${isClear('document.activeElement')}`,
    'click:role=button[name="2×"]', 'eval:scrollBy(0, -600)', key('k'),
    `wait:js:document.querySelector('[aria-expanded=true]').textContent.includes('judged')`,
  ], [...PHONE, '--expect', `js=${isClear('document.querySelector("[aria-expanded=true]")')}`]);
  assert.ok(height < 260, `the header is ${height} px high`);
});

test('a failed page of a sweep has a report, and its command accepts the new baseline', async (t) => {
  const routes = { '/a': '<!doctype html><h1>Tea</h1>' };
  const site = await serve(t, routes);
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, EXPECT_TIMEOUT_MS: '200' });
  const sweep = ['sweep', '/a', '--expect', 'screenshot=look', '--mask', 'time'];
  assert.equal((await project.run([...sweep, '--update-baselines'])).status, 0);
  routes['/a'] = '<!doctype html><h1>Coffee</h1><script>console.log("brewing")</script>';
  const run = await project.run([...sweep, '/gone']);
  const [, accept] = /^if the new look is right: (.*)$/m.exec(run.stdout);
  assert.equal(accept, 'web-tester sweep /a /gone --expect screenshot=look --mask time --update-baselines');

  const [commands, width, zoomed] = await visit(project, run, 'sweep.html', [
    'click:.entry-name >> text=/a', 'expect:text=brewing', 'wait:js:[...document.querySelectorAll(".stack img")].filter((image) => image.naturalWidth).length === 2',
    texts('.command pre'), 'eval:document.querySelector(".stack").offsetWidth', 'click:role=button[name="200%"]', 'eval:document.querySelector(".stack").offsetWidth',
    'back', 'click:.entry-name >> text=/gone',
  ], [...PHONE, '--expect', 'selector=.step.fail >> text=Open /gone']);
  assert.deepEqual([commands[0], width < 390, zoomed], ['web-tester sweep /a --expect screenshot=look --mask time --update-baselines', true, 2560]);
  assert.equal((await project.run(wordsOf(commands[0]))).status, 0);
  assert.equal((await project.run(wordsOf(commands[1]))).status, 0);
});

test('a merge gives a report to a failed page that has only its JSON, as 0.1.0 left it', async (t) => {
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: (await serve(t, {})).origin });
  const { dir } = await project.run(['sweep', '/gone']);
  fs.rmSync(join(dir, '001-gone.html'));
  const run = await project.run(['runs', 'merge', dir]);
  const seen = await visit(project, run, 'sweep.html', [texts('#run-it-again pre'), 'click:.entry-name a', 'eval:document.title', shows('001-gone.png')]);
  assert.deepEqual(seen, [['web-tester sweep /gone'], 'FAIL /gone', true]);
});

test('a suite\'s counts add up, and a flaky journey leads to the attempt that failed', async (t) => {
  let visits = 0;
  const site = await serve(t, { '/': '<!doctype html><h1>Fine</h1>', '/flaky': (_, response) => response.end(`<!doctype html><h1>Hi</h1><script>${visits++ ? '' : 'early()'}</script>`) });
  const project = new Project(t, { '.web-tester/journeys/steady.json': { url: '/' }, '.web-tester/journeys/shaky.json': { url: '/flaky' } }, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['journey', 'steady', 'shaky', '--retries', '1']);
  assert.equal(run.status, 0, run.output);
  const seen = await visit(project, run, 'suite.html', [
    texts('.summary'), texts('#run-it-again pre'), texts('#flaky li p'), 'eval:document.querySelector(".entry.flaky img").alt', 'click:#flaky a',
  ], [...PHONE, '--expect', 'title=FAIL shaky']);
  assert.deepEqual(seen, [
    ['2 journeys: 1 flaky · 1 passed'], ['web-tester journey steady shaky --retries 1'], ['the page threw ReferenceError: early is not defined'], 'shaky, as it failed',
  ]);
});

test('a health finding lists and outlines all of its elements', async (t) => {
  const faint = Array.from({ length: 20 }, (_, index) => `<p class=faint style="color: #eee; margin-bottom: ${index === 17 ? 2000 : 8}px">Line ${index}</p>`);
  const site = await serve(t, { '/': `<!doctype html><title>Faint</title><a id=one href=/lost/1>One</a> <a id=two href=/lost/2>Two</a>${faint.join('')}` });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['health', '/', '--viewport', 'desktop']);
  const links = project.json(join(run.dir, 'health.json')).findings.find(({ check }) => check === 'broken-link');
  assert.deepEqual([links.count, links.selectors], [2, ['#one', '#two']]);
  const [selectors, outlines, command, causes] = await visit(project, run, 'health.html', [
    'press:summary:has-text("All 20 elements")=Enter', 'wait:.elements', texts('.elements li'), 'eval:document.querySelectorAll(".element-screens .outline").length', texts('#run-it-again pre'),
    texts('#why-it-failed'),
  ], PHONE);
  assert.deepEqual([new Set(selectors).size, selectors.at(-1), outlines, command], [20, '.faint >> nth=19', 20, ['web-tester health / --viewport desktop']]);
  assert.match(causes[0], /contrast-\w+ \(high\)[^]*broken-link/);
});

test('the map fits a long error, and gives the command for a broken page', async (t) => {
  const site = await serve(t, { '/': '<!doctype html><a href=/bad>Bad</a>', '/bad': `<!doctype html><h1>Bad</h1><script>throw new Error('${'x'.repeat(900)}')</script>` });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['map', '--no-sitemap']);
  const widest = 'eval:Math.max(...[...document.querySelectorAll("main *")].map((each) => each.offsetWidth))';
  const [command, width] = await visit(project, run, 'map.html', [texts('.broken pre'), widest], PHONE);
  assert.deepEqual([command, width <= 390], [['web-tester inspect /bad'], true]);
});

test('the page of runs diff is about the change, and has no verdict', async (t) => {
  const routes = { '/': '<!doctype html><h1>Tea</h1>' };
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: (await serve(t, routes)).origin });
  await project.run(['inspect', '/', '--quick']);
  routes['/'] = '<!doctype html><h1>Coffee</h1>';
  await project.run(['inspect', '/', '--quick']);
  const run = await project.run(['runs', 'diff']);
  const seen = await visit(project, run, basename(run.stdout.trim()), [
    'eval:document.title', texts('h1, .summary, section:first-child h2'), 'eval:[...document.querySelectorAll(".stack img")].map((image) => image.naturalWidth)',
  ]);
  assert.deepEqual(seen, ['What changed in /', ['What changed in /', '1 text change · 1 changed region · both runs passed', 'Before and after'], [1280, 1280]]);
});
