// `record` with the desktop's own dialogs, the browser's own bar, and each way to end.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { browserProcesses, until } from '../support/processes.mjs';
import { OPTIONS, SAVE, record, signIn } from '../support/recording.mjs';
import { freePort } from '../support/server.mjs';

test('hovers, double clicks, drags, dialogs, frames and files replay', OPTIONS, async (t) => {
  const { desktop, project, site, closeWindow } = await record(t, {
    '/': `<style>nav ul { display: none; position: absolute; margin: 0; background: #fff } nav:hover ul { display: block } nav { width: 200px } #bin { height: 60px; background: #eee }</style>
      <script>const log = (word) => { out.append(word + ' '); fetch('/reply?body=' + word) }</script>
      <nav><a href=# id=menu>Account</a><ul><li><button id=out1 onclick="log('menu')">Settings</button></ul></nav>
      <p style="margin-top: 50px"><span id=title ondblclick="log('twice')">Title</span>
      <p><span id=card draggable=true>Card</span><div id=bin ondragover="return false" ondrop="log('dropped')">Bin</div>
      <canvas width=200 height=60 onpointerup="log('drawn')"></canvas>
      <button id=rename onclick="log(prompt('Name?'))">Rename</button>
      <button id=attach onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { log(this.files[0].name) } }).click()">Attach</button>
      <iframe id=pay width=200 height=60></iframe><p><span id=out></span>
      <script>pay.src = 'http://localhost:' + location.port + '/frame'; onmessage = ({ data }) => { log(data); if (data === 'paid') pay.remove() }</script>`,
    '/frame': (_, response) => response.end('<body style="margin: 0" onload="parent.postMessage(`ready`, `*`)"><button style="width: 200px; height: 55px" onclick="parent.postMessage(`paid`, `*`)">Pay</button>'),
  }, SAVE, { 'files/photo.txt': 'photo' });
  const logged = (word) => site.requests.some(({ url }) => url === `/reply?body=${word}`);
  await until(() => logged('ready'));
  await desktop.point('#title');
  await desktop.point('#menu');
  await desktop.click('#out1');
  await desktop.point('#title');
  await desktop.xdotool('click', '--repeat', 2, '--delay', 40, 1);
  await desktop.drag(['#card'], ['#bin']);
  await until(() => logged('dropped'));
  await desktop.drag(['canvas', -50], ['canvas', 50]);
  await desktop.click('#rename');
  await desktop.insist(() => desktop.key('ctrl+a', 'K', 'i', 't', 'Return'), () => logged('Kit'));
  await desktop.point('#pay');
  await desktop.insist(() => desktop.xdotool('click', 1), () => logged('paid'));
  await desktop.click('#attach');
  const chooser = await desktop.xdotool('search', '--sync', '--onlyvisible', '--name', 'Open File');
  await desktop.xdotool('windowfocus', '--sync', chooser, 'mousemove', '--window', chooser, 300, 200);
  await desktop.type(project.path('files/photo.txt'));
  await desktop.insist(() => desktop.key('alt+o'), () => logged('photo.txt'));
  await desktop.xdotool('search', '--onlyvisible', '--name', '^Page', 'windowfocus', '--sync');
  await desktop.point('#out');
  await desktop.key('F8');
  const { status, output, journey } = await closeWindow();
  assert.deepEqual(journey.steps.map((step) => step.replace(/at=\d+,\d+/g, 'at=X,Y')), [
    'hover:role=link[name="Account"]',
    'click:role=button[name="Settings"]',
    'dblclick:#title',
    'drag:#card=#bin',
    'drag:canvas >> at=X,Y=canvas >> at=X,Y',
    'dialog:accept=Kit',
    'click:role=button[name="Rename"]',
    'click:#pay >> role=button[name="Pay"]',
    'upload:role=button[name="Attach"]=files/photo.txt',
  ], output);
  assert.deepEqual(journey.expectations, ['text=ready menu twice dropped drawn Kit paid photo.txt']);
  assert.equal(status, 0, output);
});

test("the browser's own bar and tabs are steps, and what a page does by itself is none", OPTIONS, async (t) => {
  const { desktop, site, closeWindow } = await record(t, {
    '/': '<a href=/second>Second</a>',
    '/second': '<button onclick="history.back()">Return</button>',
    '/moved': '<script>location.replace("/typed")</script>',
    '/typed': '<a href=/popup target=_blank>Help</a><script>self.loads = sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1</script>',
    '/popup': '<h1>Help desk</h1>',
  });
  for (const [input, page] of [[() => desktop.click('a'), '/second'], [() => desktop.click('button'), '/'], [() => desktop.key('alt+Right'), '/second'], [() => desktop.key('alt+Left'), '/']]) {
    await input();
    await desktop.at(page);
  }
  await desktop.key('ctrl+l');
  await desktop.type(`${site.origin}/moved\n`);
  await desktop.at('/typed');
  await desktop.key('F5');
  await desktop.ask('loads === 2');
  await desktop.click('a');
  await desktop.at('/popup');
  await desktop.point('h1');
  await desktop.key('F8');
  await desktop.at('/popup');
  await desktop.key('ctrl+t');
  await desktop.insist(async () => {
    await desktop.key('ctrl+l');
    await desktop.type(`${site.origin}/second?new\n`);
  }, () => site.requests.some(({ url }) => url === '/second?new'));
  await desktop.at('/second');
  const { status, output, journey } = await closeWindow();
  assert.deepEqual(journey.steps, [
    'click:role=link[name="Second"]', 'click:role=button[name="Return"]', 'forward', 'back', 'goto:/moved', 'reload',
    'click:role=link[name="Help"]', 'tab:last', 'expect:text=Help desk', 'eval:void open()', 'tab:last', `goto:${site.origin}/second?new`,
  ], output);
  assert.equal(status, 0, output);
});

test('a page can forge no step and no placeholder, and its error fails only the replay', OPTIONS, async (t) => {
  const { desktop, closeWindow } = await record(t, {
    '/': `<input id=field aria-label=Field><label><input id=box type=checkbox>Box</label><button id=go onclick="throw new Error('boom')">Go {{secret.KEY}}</button>`,
  }, SAVE, { '.env': 'KEY=zebra-zebra\n' });
  await desktop.ask(`self.tellWatcher?.('{"id":"1","verb":"click","selector":"#forged"}'); box.click(); box.labels[0].click();
    for (const type of ['pointerdown', 'pointerup', 'dblclick']) go.dispatchEvent(new PointerEvent(type, { bubbles: true }));
    field.focus(); document.execCommand('insertText', false, '{{secret.KEY}}');
    for (const key of ['Enter', 'F8']) field.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    history.pushState(null, '', '#there'); location.hash = 'elsewhere'; true`);
  await desktop.click('#go');
  await desktop.click('#field', 70);
  await desktop.type('!');
  await desktop.ask('field.value.endsWith("!")');
  const { status, output, journey } = await closeWindow();
  assert.deepEqual(journey.steps, ['click:role=button[name="Go {\\{secret.KEY}}"]', 'fill:role=textbox[name="Field"]={', 'type:role=textbox[name="Field"]={secret.KEY}}!'], output);
  assert.match(output, /^it is saved, but its replay did not pass:\nFAIL [^]*boom/m);
  assert.equal(status, 1);
});

test('a password inside a closed shadow root is a secret too', OPTIONS, async (t) => {
  const { desktop, project, closeWindow } = await record(t, {
    '/': `<span id=host style="display: inline-block" oninput="out.textContent = field.value.length + ' letters'"></span><p><span id=out></span>
      <script>const field = host.attachShadow({ mode: 'closed' }).appendChild(Object.assign(document.createElement('input'), { type: 'password' }))</script>`,
  });
  await desktop.click('#host');
  await desktop.type('horse 12');
  await desktop.ask('out.textContent === "8 letters"');
  await desktop.point('#out');
  await desktop.key('F8');
  const { status, output, journey } = await closeWindow();
  assert.deepEqual(journey.steps, ['click:#host', 'type:#host={{secret.TAKEN_PASSWORD}}'], output);
  assert.equal(status, 0, output);
  assert.deepEqual(project.grep('horse'), []);
});

test('a token in a URL and a key from .env are in no output or file', OPTIONS, async (t) => {
  const [token, key] = ['zebra-1a2b3c4d5e6f7g', 'zebra-2'];
  const { desktop, site, project, closeWindow } = await record(t, {
    '/': '<h1>Shop</h1>',
    '/keys': `<input aria-label=Key><button>Copy ${key}</button><p><span>Your key is ${key}</span>`,
  }, SAVE, { '.env': `PAYMENT_KEY=${key}\n` });
  await desktop.key('ctrl+l');
  await desktop.type(`${site.origin}/keys?access_token=${token}\n`);
  await desktop.at('/keys');
  await desktop.click('input');
  await desktop.type(`key ${key}`);
  await desktop.click('button');
  await desktop.point('span');
  await desktop.key('F8');
  const { status, output } = await closeWindow();
  assert.equal(status, 0, output);
  assert.doesNotMatch(output, /zebra/);
  assert.deepEqual(project.grep('zebra'), [project.path('.env')]);
});

test('--save-session alone keeps a single sign-on after the window is closed, and no password', OPTIONS, async (t) => {
  const { desktop, site, project, child, assertSignedIn } = await signIn(t, ['--save-session']);
  desktop.isOver = true;
  await desktop.key('ctrl+shift+w');
  const { status, stdout, output } = await child.done;
  assert.equal(stdout, 'saved the login; later runs start with it\n', output);
  assert.equal(status, 0);
  await assertSignedIn();
  assert.equal(project.grep(site.otherOrigin, project.home).length, 1);
  assert.deepEqual([...project.grep('horse'), ...project.grep('horse', project.home)], []);
});

test('a dead browser is exit 3, and loses neither the steps nor the login', OPTIONS, async (t) => {
  const { desktop, project, child, assertSignedIn } = await signIn(t, ['--save-session', ...SAVE]);
  // The login is copied twice a second, and this page's own clock slows with the machine.
  await desktop.ask('new Promise((resolve) => { let frames = 0; const count = () => (++frames > 120 ? resolve(true) : requestAnimationFrame(count)); count() })');
  desktop.isOver = true;
  process.kill(-browserProcesses(child)[0].group, 'SIGKILL');
  const { status, output } = await child.done;
  assert.equal(status, 3, output);
  assert.match(output, /^saved journey taken[^]*the browser .* ended unexpectedly/m);
  assert.doesNotMatch(output, /^PASS/m);
  assert.equal(project.json('.web-tester/journeys/taken.json').steps.length, 2);
  await assertSignedIn();
});

test('an empty recording, a dead server and a wrong call leave the old journey as it is', OPTIONS, async (t) => {
  const old = { url: '/', steps: ['click:#old'] };
  const { desktop, project, closeWindow } = await record(t, { '/': '<h1>Shop</h1>' }, SAVE, { '.web-tester/journeys/taken.json': old });
  await desktop.point('h1');
  const empty = await closeWindow();
  assert.deepEqual([empty.status, empty.stdout], [1, 'FAIL nothing was recorded, so nothing was saved\n']);
  const dead = await project.run(['record', '/', ...SAVE, '--base-url', `http://127.0.0.1:${await freePort()}`]);
  assert.equal(dead.status, 1);
  assert.match(dead.stdout, /connection refused/);
  const bare = await project.run(['record', '/']);
  assert.deepEqual([bare.status, bare.stderr], [2, 'web-tester: record needs --save-journey NAME, --save-session or both\n']);
  const blind = await project.run(['record', '/', ...SAVE], { env: { DISPLAY: '' } });
  assert.equal(blind.status, 3);
  assert.match(blind.output, /needs a display/);
  assert.deepEqual(project.json('.web-tester/journeys/taken.json'), old);
});
