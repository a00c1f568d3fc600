// cdp.mjs todo|sweep URL...: the floor. It takes web-tester's pictures with the fewest calls, but
// records nothing, and knows the page instead of waiting for it to be ready or quiet.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [task, ...urls] = process.argv.slice(2);
const profile = fs.mkdtempSync(join(tmpdir(), 'profile-'));
const browser = spawn(process.env.WEB_TESTER_BROWSER, [
  '--headless', '--remote-debugging-pipe', `--user-data-dir=${profile}`, '--disable-background-networking', '--disable-gpu',
  '--enable-features=CDPScreenshotNewSurface', '--window-size=1280,900', ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });

const messages = new EventEmitter();
let unread = '';
browser.stdio[4].setEncoding('utf8').on('data', (text) => {
  const pieces = text.split('\0');
  pieces[0] = unread + pieces[0];
  unread = pieces.pop();
  for (const message of pieces.map((piece) => JSON.parse(piece))) messages.emit(message.id ?? message.sessionId + message.method, message);
});

let lastId = 0;
async function call(method, params, sessionId) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  const [{ result, error }] = await once(messages, lastId);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}

async function openTab() {
  const { browserContextId } = await call('Target.createBrowserContext');
  const { targetId } = await call('Target.createTarget', { url: 'about:blank', browserContextId, width: 1280, height: 900 });
  const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
  const send = (method, params) => call(method, params, sessionId);
  const next = async (event) => (await once(messages, sessionId + event))[0].params;
  const evaluate = async (expression) => (await send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true })).result.value;
  await send('Page.enable');
  return {
    send,
    next,
    evaluate,
    on: (event, handle) => messages.on(sessionId + event, ({ params }) => handle(params)),
    goto: (url) => Promise.all([next('Page.loadEventFired'), send('Page.navigate', { url })]),
    until: (test) => evaluate(`new Promise(function look(done) { (${test}) ? done() : requestAnimationFrame(() => look(done)) })`),
    shoot: async (format, name) => fs.writeFileSync(`${name}.${format}`, (await send('Page.captureScreenshot', { format, optimizeForSpeed: true })).data, 'base64'),
  };
}

async function todo() {
  const tab = await openTab();
  await tab.goto(urls[0]);
  await tab.shoot('png', 'initial');
  tab.on('Page.screencastFrame', ({ sessionId }) => tab.send('Page.screencastFrameAck', { sessionId }).catch(() => {}));
  await Promise.all([tab.next('Page.screencastFrame'), tab.send('Page.startScreencast', { format: 'jpeg', quality: 80 })]);

  let count = 0;
  const step = async (...calls) => {
    const [frame] = await Promise.all([tab.next('Page.screencastFrame'), ...calls]);
    fs.writeFileSync(`step-${count++}.jpg`, frame.data, 'base64');
  };
  const click = async (selector) => {
    const point = await tab.evaluate(`(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }))(document.querySelector('${selector}').getBoundingClientRect())`);
    await step(...['mousePressed', 'mouseReleased'].map((type) => tab.send('Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount: 1 })));
  };
  await tab.evaluate('document.querySelector("#new-todo").focus()');
  for (const text of ['milk', 'eggs', 'tea']) {
    await step(tab.send('Input.insertText', { text }));
    await step(...['keyDown', 'keyUp'].map((type) => tab.send('Input.dispatchKeyEvent', { type, key: 'Enter', text: '\r', windowsVirtualKeyCode: 13 })));
  }
  await click('.toggle');
  await click('[href="#/active"]');
  await tab.until(String.raw`/^eggs\s+tea\s*$/.test(document.querySelector('#todo-list').innerText)`);
  await tab.shoot('png', 'final');
}

async function sweep() {
  const tab = await openTab();
  while (urls.length) {
    const name = `page-${urls.length}`;
    const url = urls.shift();
    await tab.goto(url);
    await tab.until('document.querySelector("#new-todo")');
    await tab.shoot('jpeg', name);
    await tab.send('Storage.clearDataForOrigin', { origin: new URL(url).origin, storageTypes: 'all' });
  }
}

setTimeout(() => assert.fail('a page never got to the awaited state'), 120_000).unref();
await (task === 'todo' ? todo() : Promise.all([sweep(), sweep()]));
messages.removeAllListeners();
browser.stdio[3].end();
await once(browser, 'exit');
fs.rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
console.log('PASS');
