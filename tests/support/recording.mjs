// `record` on a desktop of its own, with pages that a test can locate things in.
import assert from 'node:assert/strict';
import { Desktop, NEEDS_DESKTOP, PROBE } from './desktop.mjs';
import { Project } from './project.mjs';
import { serve } from './server.mjs';

export const OPTIONS = { skip: NEEDS_DESKTOP, timeout: 180_000 };
export const PASSWORD = 'c0rrect horse&battery';
export const SAVE = ['--save-journey', 'taken'];

/** Starts a recording at /. A page is its body, or a route. */
export async function record(t, pages, flags = SAVE, files = {}) {
  const desktop = await Desktop.start(t);
  const wrap = (page) => (typeof page === 'string' ? `<!doctype html><title>Page</title>${page}${PROBE}` : page);
  const site = await serve(t, { '/probe': desktop.route, ...Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, wrap(page)])) });
  const project = new Project(t, { '.web-tester/config.json': {}, ...files }, { WEB_TESTER_BASE_URL: site.origin, ...desktop.env });
  const child = project.start(['record', '/', ...flags]);
  await desktop.at('/');
  const finish = async (end) => {
    desktop.isOver = true;
    await end();
    const run = await child.done;
    await (await project.bothWays?.begin())?.();
    return { ...run, journey: project.exists('.web-tester/journeys/taken.json') && project.json('.web-tester/journeys/taken.json') };
  };
  const closeWindow = () => finish(() => desktop.key('ctrl+shift+w'));
  return { desktop, site, project, child, finish, closeWindow };
}

const SINGLE_SIGN_ON = {
  '/': `<script>if (!localStorage.token) location = 'http://localhost:' + location.port + '/provider?to=' + location.origin; else document.write(localStorage.token, ' ', document.cookie)</script>`,
  '/provider': `<input type=password autofocus onchange="localStorage.device = 'known'; document.cookie = 'provider=1'; location = new URLSearchParams(location.search).get('to') + '/callback'">
    <script>if (localStorage.device) document.write('Known device'); console.error('noise'); throw new Error('the provider has a fault')</script>`,
  '/callback': `<script>localStorage.token = 'granted'; document.cookie = 'user=kit'</script>Welcome`,
};

/** Records a sign-in through a second origin, and leaves the window open. */
export async function signIn(t, flags) {
  const desktop = await Desktop.start(t);
  const pages = Object.entries(SINGLE_SIGN_ON).map(([path, page]) => [path, `<!doctype html>${page}${PROBE}`]);
  const site = await serve(t, { '/probe': desktop.route, ...Object.fromEntries(pages) });
  const project = new Project(t, { '.web-tester/config.json': {} }, { WEB_TESTER_BASE_URL: site.origin, ...desktop.env });
  const child = project.start(['record', '/', ...flags]);
  await desktop.at('/provider');
  await desktop.click('input');
  await desktop.type(`${PASSWORD}\n`);
  await desktop.at('/callback');
  const assertSignedIn = async () => {
    const later = await project.run(['inspect', '/', '--quick', '--expect', 'text=granted user=kit']);
    assert.equal(later.status, 0, later.output);
  };
  return { desktop, site, project, child, assertSignedIn };
}
