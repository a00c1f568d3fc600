// web-tester is the browser in which its own pages are tested.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const flags = (name, values) => values.flatMap((value) => [name, value]);

/** Opens a copy of the page, alone in its folder, and returns the values of the eval steps. */
async function open(project, page, steps, more = []) {
  project.write({ 'alone/page.html': fs.readFileSync(page) });
  const run = await project.run(['inspect', 'alone/page.html', '--quick', '--all-network', '--fail-on', 'console-errors,http-4xx,failed-requests,overflow', ...flags('--step', steps), ...more]);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(run.result.network.entries.map(({ url }) => url).filter((url) => !/^(blob|data):|page\.html$/.test(url)), []);
  return run.result.steps.filter(({ step }) => step.kind === 'eval').map(({ evalResult }) => evalResult);
}

function assertColour(actual, expected) {
  assert.ok(expected.every((level, channel) => Math.abs(level - actual[channel]) <= 6), `${[...actual]} is not ${expected}`);
}

test('the video has true times and colours, and the report plays and seeks it', async (t) => {
  const colours = [[245, 245, 245], [220, 40, 40], [32, 96, 192]];
  const buttons = colours.map((colour, index) => `<button id=c${index} onclick="document.body.style.background = 'rgb(${colour})'">${index}</button>`);
  const project = new Project(t, { 'site/index.html': `<!doctype html><body style="height: 2000px; background: rgb(${colours[0]})">${buttons.join('')}` });
  const run = await project.run(['inspect', '/', '--serve', 'site', '--viewport', '480x320', ...flags('--step', ['click:#c1', 'wait:400', 'click:#c2'])]);
  assert.equal(run.status, 0, run.output);

  const [red, pause, blue] = run.result.steps;
  const video = join(run.dir, run.result.video);
  const probed = JSON.parse(execFileSync('ffprobe', ['-v', 'error', '-of', 'json', '-show_streams', '-show_format', '-show_packets', video]));
  assert.deepEqual(probed.streams.map(({ codec_name, width, height }) => [codec_name, width, height]), [['vp8', 480, 320]]);
  assert.ok(probed.format.duration * 1000 >= blue.videoEndTime - 1);
  const pixels = execFileSync('ffmpeg', ['-v', 'error', '-i', video, '-vsync', 'passthrough', '-enc_time_base', '1:1000', '-vf', 'crop=2:2:20:200', '-pix_fmt', 'rgb24', '-f', 'rawvideo', '-']);
  // A whole-page screenshot must leave no frame of its own shape, with dark margins.
  assert.ok(pixels.every((level, at) => at % 3 !== 0 || level + pixels[at + 2] > 150));
  const colourAt = (ms) => pixels.subarray(12 * probed.packets.findLastIndex(({ pts }) => pts <= ms)).subarray(0, 3);
  assertColour(colourAt(red.videoTime), colours[0]);
  assertColour(colourAt(pause.videoEndTime), colours[1]);
  assertColour(colourAt(blue.videoEndTime), colours[2]);

  const still = 'wait:js:(({ seeking, readyState, paused }) => !seeking && readyState > 1 && paused)(document.querySelector("video"))';
  const pixel = `eval:{ const pen = new OffscreenCanvas(480, 320).getContext('2d'); pen.drawImage(document.querySelector('video'), 0, 0); [...pen.getImageData(240, 200, 1, 1).data] }`;
  const [atEnd, afterClick, point, afterKey] = await open(project, join(run.dir, 'report.html'), [
    still, pixel,
    'click:.step-line >> text=click:#c1', still, pixel,
    'click:role=button[name="Before"]', 'eval:parseFloat(document.querySelector(".screen .point").style.left)',
    'press:[aria-expanded=true]=ArrowLeft', still, pixel,
    'click:role=button[name="2×"]', 'click:role=button[name="Play"]', 'wait:js:(({ paused, currentTime, duration }) => paused && currentTime === duration)(document.querySelector("video"))',
    'expect:count=.caption:text-is("The page that was judged")=1',
    'click:.step-picture', 'wait:js:document.querySelector("dialog img").naturalWidth === 480', 'press:dialog=Escape',
  ], ['--expect', 'no-selector=dialog', '--expect', 'text=--serve site']);
  assertColour(atEnd, colours[2]);
  assertColour(afterClick, colours[1]);
  assertColour(afterKey, colours[0]);
  assert.ok(Math.abs(point - (100 * red.point.x) / 480) < 0.1);
});

const MARKUP = '</script></title></pre><!--<img src=x onerror=window.ran=1>';
const NOISY = `<!doctype html><title>${MARKUP.replaceAll('<', '&lt;')}</title><button>Pay</button><script>
  const text = ${JSON.stringify(MARKUP).replaceAll('<', '\\x3c')};
  for (let line = 0; line < 300; line++) console.log('line ' + line + text);
  document.querySelector('button').onclick = () => { fetch('/missing/' + 'long'.repeat(60)); throw new Error(text); };
</script>`;
const INERT = 'js=!window.ran && !document.querySelector("img[src=x]")';

test('a failing report puts the cause first, keeps page text as text, filters, and fits a phone', async (t) => {
  const site = await serve(t, { '/': NOISY, '/fine': '<!doctype html><h1>Fine</h1>' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['inspect', '/', '--quick', '--step', 'click:button', '--step', 'click:#none', '--step', 'reload'], { env: { STEP_TIMEOUT_MS: '3000' } });
  assert.equal(run.status, 1, run.output);
  const report = join(run.dir, 'report.html');
  assert.match(fs.readFileSync(report, 'utf8'), /<pre>FAIL \/.*\n1\. step 1 click:button threw Error: &lt;\/script&gt;/);
  const [cause, current] = await open(project, report, [
    'eval:document.querySelector("main section:first-child li p").textContent',
    'click:role=button[name="Show step 2"]', 'eval:document.querySelector("[aria-expanded=true]").textContent',
    'expect:count=section:has(h2:text-is("Console")) .rows > *=200',
    'fill:label=Filter console messages=line 299',
  ], ['--viewport', '375x667', '--color-scheme', 'dark', ...flags('--expect', [INERT, 'title=FAIL /', 'count=section:has(h2:text-is("Console")) .rows > *=1', `text=line 299${MARKUP}`])]);
  assert.equal(cause, `step 1 click:button threw Error: ${MARKUP}`);
  assert.match(current, /click:#none/);
});

test('a sweep\'s page groups causes, and holds its thumbnails', async (t) => {
  const site = await serve(t, { '/fine': NOISY });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['sweep', '/fine', '/gone', '/lost', '--concurrency', '1']);
  assert.match(run.stdout, /^FAIL 2 of 3 pages failed .*\n1\. .*404.*\n {3}in \/gone, \/lost\n\//);
  await open(project, join(run.dir, 'sweep.html'), [
    'expect:count=.entry=3', 'click:role=button[name="Passed 1"]', 'wait:js:document.querySelector(".entry img").naturalWidth > 0',
  ], ['--viewport', '375x667', ...flags('--expect', [INERT, 'count=.entry=1', 'text=In 2 pages', `text=${MARKUP}`])]);
});
