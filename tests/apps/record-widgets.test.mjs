// `record` on lists, fields and editors that need more than a click. Each replay must reach the state that the person left.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { componentPages } from '../support/components.mjs';
import { npmPackages } from '../support/packages.mjs';
import { OPTIONS, SAVE, record } from '../support/recording.mjs';

const OUT = `<p><span id=out>State</span></p><script>const state = {}; const note = (key, value) => { state[key] = value; out.textContent = Object.values(state).join(' ') }</script>`;
const file = (path, type) => (_, response) => response.setHeader('content-type', type).end(fs.readFileSync(path));

async function assertReplays({ desktop, closeWindow }, shown, steps) {
  await desktop.point('#out');
  await desktop.key('F8');
  const { status, output, journey } = await closeWindow();
  assert.deepEqual({ steps: journey.steps, expectations: journey.expectations }, { steps, expectations: [`text=${shown}`] }, output);
  assert.equal(status, 0, output);
}

test('a right-click, held keys, a date, a range, a sortable list and a dropped file', OPTIONS, async (t) => {
  const recording = await record(t, {
    '/sortable.js': file(join(await npmPackages('sortablejs@1.15.6'), 'node_modules/sortablejs/Sortable.min.js'), 'text/javascript'),
    '/': `${OUT}<button id=row oncontextmenu="note('menu', 'menu'); return false" onclick="note('keys', [event.shiftKey, event.ctrlKey])">Row</button>
      <input id=day type=date aria-label=Day oninput="note('day', value)"><input id=level type=range max=4 value=0 aria-label=Level oninput="note('level', value)">
      <ul id=list style="width: 200px; line-height: 40px"><li id=one>One<li id=two>Two<li id=three>Three</ul>
      <div id=zone style="width: 300px; height: 100px" ondragover="return false" ondrop="note('file', event.dataTransfer.files[0].name); return false">Drop here</div>
      <script src=/sortable.js></script><script>new Sortable(list, { forceFallback: true, onEnd: () => note('order', list.innerText.replaceAll('\\n', '-')) })</script>`,
  }, SAVE, { 'files/photo.txt': 'photo' });
  const { desktop, project } = recording;
  await desktop.point('#row');
  await desktop.xdotool('click', 3, 'keydown', 'shift', 'keydown', 'ctrl', 'click', 1, 'keyup', 'ctrl', 'keyup', 'shift');
  await desktop.click('#day', -45);
  await desktop.type('03042025');
  await desktop.drag(['#level', -56], ['#level', 30]);
  await desktop.drag(['#one'], ['#three']);
  await desktop.dropFile(t, project.path('files/photo.txt'), '#zone');
  await desktop.ask('state.file');
  await assertReplays(recording, 'menu true,true 2025-03-04 3 Two-Three-One photo.txt', [
    'right-click:role=button[name="Row"]',
    'keydown:Shift', 'keydown:ControlOrMeta', 'click:role=button[name="Row"]', 'keyup:Shift', 'keyup:ControlOrMeta',
    'fill:role=textbox[name="Day"]=2025-03-04',
    'fill:role=slider[name="Level"]=3',
    'drag:#one=#three',
    'upload:#zone=files/photo.txt',
  ]);
});

test('a rich-text editor and Monaco', OPTIONS, async (t) => {
  const pages = await componentPages();
  const quill = join(await npmPackages('quill@2.0.3'), 'node_modules/quill/dist');
  const recording = await record(t, {
    ...Object.fromEntries(['monaco.js', 'monaco.worker.js'].map((name) => [`/${name}`, file(join(pages, name), 'text/javascript')])),
    '/monaco.css': file(join(pages, 'monaco.css'), 'text/css'),
    '/quill.js': file(join(quill, 'quill.js'), 'text/javascript'),
    '/': `<meta charset=utf-8><link rel=stylesheet href=/monaco.css><style>.ql-editor { white-space: pre-wrap }</style>${OUT}<div id=rich></div>
      <button id=read onclick="note('all', 'Got ' + JSON.stringify([quill.getSemanticHTML(), readEditor()]))">Read</button><main id=root></main><p id=said></p>
      <script src=/quill.js></script><script>const quill = new Quill(rich)</script><script src=/monaco.js></script>`,
  });
  const { desktop } = recording;
  await desktop.click('.ql-editor');
  await desktop.type('one\ntwo');
  await desktop.click('.view-line:nth-child(2)');
  await desktop.key('ctrl+a');
  await desktop.type('1 + 23');
  await desktop.key('BackSpace');
  await desktop.click('#read');
  await assertReplays(recording, 'Got ["<p>one</p><p>two</p>","1 + 2"]', [
    'fill:.ql-editor=one', 'press:.ql-editor=Enter', 'fill:.ql-editor=one\ntwo',
    'click:.view-line:has-text("select 2;")', 'press:ControlOrMeta+a', 'type:#editor=1 + 23', 'press:Backspace',
    'click:role=button[name="Read"]',
  ]);
});
