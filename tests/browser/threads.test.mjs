// Puts every kind of thread to work at once. `make tsan` runs this file under ThreadSanitizer, whose
// reports fail a run of a Project.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { mustExit } from '../support/flows.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const SITE = {
  'site/index.html': `<!doctype html>
    <input type="password" aria-label="Password">
    <button onclick="confirm('Sure?'); fetch('data.json').then(() => (this.textContent = 'Saved'))">Save</button>
    <a href="other.html" target="_blank">Other</a>
    <iframe></iframe>
    <script>
      document.querySelector('iframe').src = location.origin.replace('127.0.0.1', 'localhost') + '/other.html';
      new Worker('worker.js');
    </script>`,
  'site/other.html': '<!doctype html><h1>Other page</h1>',
  'site/broken.html': '<!doctype html><script>missing()</script>',
  'site/worker.js': 'console.log("working")',
  'site/data.json': {},
};

test('journeys run side by side, with video, frames, workers, popups and secrets', async (t) => {
  const journeys = ['a', 'b', 'c', 'd'].map((name) => [`.web-tester/journeys/${name}.json`, {
    url: '/',
    steps: [`fill:label=Password=secret-of-${name}`, 'click:text=Save', 'wait:text=Saved', 'click:role=link', 'tab:last'],
    expectations: ['text=Other page'],
  }]);
  const project = new Project(t, { ...SITE, ...Object.fromEntries(journeys) });
  const run = await mustExit(0, project, ['journey', '--all', '--serve', 'site', '--concurrency', '4', '--no-quick']);
  assert.deepEqual(project.grep('secret-of-', project.path('.web-tester/runs')), [], run.output);
});

test('a sweep keeps each verdict with its own page', async (t) => {
  const urls = Array.from({ length: 12 }, (_, index) => `${index % 3 ? '/' : '/broken.html'}?n=${index}`);
  const run = await mustExit(1, new Project(t, SITE), ['sweep', ...urls, '--serve', 'site', '--concurrency', '4', '--json']);
  assert.deepEqual(JSON.parse(run.stdout).entries.map(({ ok }) => ok), urls.map((url) => !url.includes('broken')));
});

test('Ctrl-C wakes every worker', async (t) => {
  const site = await serve(t, {});
  const child = new Project(t).start(['sweep', ...[1, 2, 3, 4].map((n) => `${site.origin}/hang?n=${n}`), '--concurrency', '3']);
  await Promise.race([once(site.server, 'request'), child.done]);
  child.kill('SIGINT');
  assert.equal((await child.done).status, 130);
});
