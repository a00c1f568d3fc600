import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { cases } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';

const pngSize = (path) => [16, 20].map((offset) => fs.readFileSync(path).readUInt32BE(offset));
const meanColour = (path) => [...execFileSync('ffmpeg', ['-v', 'error', '-i', path, '-vf', 'scale=1:1', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'])];
const CHANNELS = Array.from({ length: 9 }, (_, index) => index % 3);

const showsEachStep = (flags) => ({
  name: `each step's picture shows the state after it (${flags.join(' ') || 'with video'})`,
  // Half of the clicks show their effect from a task that no timer announces.
  html: `<body style="height:100vh;margin:0">.<script>
    let clicks = 0;
    const paint = () => (document.body.style.background = ['red', 'lime', 'blue'][clicks++ % 3]);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = paint;
    onclick = () => (clicks % 2 ? paint() : port2.postMessage(0));
    </script>`,
  args: ['inspect', '/', ...flags, ...CHANNELS.flatMap(() => ['--step', 'click:body'])],
  check: ({ dir, result }) => assert.deepEqual(result.steps.map(({ screenshot }) => meanColour(`${dir}/${screenshot}`).findIndex((level) => level > 200)), CHANNELS),
});

cases([
  showsEachStep(['--quick']),
  showsEachStep([]),
  {
    name: 'a full run leaves every file, and --json prints the result alone',
    html: `<title>Shop</title><link rel=stylesheet href=/a.css><p style="height:17000px;margin:0">Tall</p>
      <script>console.warn('careful'); localStorage.cart = 2; document.cookie = 'theme=dark';</script>`,
    routes: { '/a.css': 'body { margin: 0 }' },
    args: ['inspect', '/', '--html', '--storage', '--all-network', '--json', '--viewport=400x300', '--step', 'screenshot:My Cart!', '--step', 'screenshot-full', '--step', "eval:fetch('/reply').then(() => ({ a: [1] }))"],
    check({ stdout }, { project, site }) {
      const result = JSON.parse(stdout);
      const dir = result.runDir;
      assert.deepEqual(project.json(`${dir}/result.json`), result);
      assert.match(result.runId, /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d$/);
      assert.deepEqual([result.schemaVersion, result.title, result.finalUrl], [1, 'Shop', `${site.origin}/`]);
      assert.deepEqual(result.final, {
        attrs: [], screenshot: 'final.png', screenshotFull: 'final-full.png', html: 'final.html',
        storage: { localStorage: { cart: '2' }, sessionStorage: {}, cookies: [{ name: 'theme', value: 'dark', domain: '127.0.0.1', path: '/' }] },
      });
      assert.deepEqual(result.steps.map(({ screenshot }) => screenshot), ['steps/01-my-cart.png', 'steps/02-step.png', undefined]);
      assert.deepEqual([result.steps[2].evalResult, result.steps[2].network.length], [{ a: [1] }, 1]);
      assert.deepEqual([pngSize(`${dir}/initial.png`), pngSize(`${dir}/steps/02-step.png`)], [[400, 300], [400, 17000]]);
      assert.match(project.read(`${dir}/initial.html`), /^<!DOCTYPE html>\n<html>.*Tall/s);
      assert.deepEqual(project.json(`${dir}/network.json`).map(({ resourceType }) => resourceType), ['document', 'stylesheet', 'fetch']);
      assert.deepEqual(project.json(`${dir}/console.json`).map(({ type, text }) => [type, text]), [['warning', 'careful']]);
      assert.ok(project.exists(`${dir}/${result.video}`));
    },
  },
  {
    name: 'a comma list of devices gives each a run of its own',
    html: '<meta name=viewport content="width=device-width"><p>Hi</p>',
    args: ['inspect', '/', '--quick', '--device', 'desktop,mobile', '--expect', 'js=innerWidth > 1000', '--json'],
    env: { EXPECT_TIMEOUT_MS: '100' },
    status: 1,
    check({ stdout }) {
      const { ok, runs } = JSON.parse(stdout);
      assert.deepEqual([ok, ...runs.map((run) => [run.device, run.ok])], [false, ['desktop', true], ['mobile', false]]);
      assert.notEqual(runs[0].runDir, runs[1].runDir);
      assert.equal(pngSize(`${runs[1].runDir}/final.png`)[0], 1082);
    },
  },
]);

test('a local HTML file is a target, and a steps file may have a BOM and CRLF', async (t) => {
  const project = new Project(t, { 'my page.html': '<button onclick="this.remove()">Hide</button>', 'flow.json': '\ufeff[\r\n  " click:button "\r\n]\r\n' });
  const run = await project.run(['inspect', 'my page.html', '--quick', '--steps-file', 'flow.json', '--expect', 'no-selector=button']);
  assert.equal(run.status, 0, run.output);
  assert.equal(run.result.rerun, "web-tester inspect 'my page.html' --quick --steps-file flow.json --expect no-selector=button");
});
