// An open page that loads documents over and over.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { withPages } from '../support/live.mjs';

const LOADS = 34;

test('an open page frees the documents that it has left, and still counts lines and rules', async (t) => {
  const repo = await withPages(t, () => new Repository(t, {
    'index.html': '<link rel=stylesheet href=app.css><button>Late</button><iframe src=frame.html></iframe><script src=app.js></script>',
    'frame.html': '<link rel=stylesheet href=frame.css><p>Again</p><script>function look() { return document.body.children.length; } look();</script>',
    'frame.css': 'p { color: blue }',
    'app.css': '.late {\n  color: red;\n}\n',
    'app.js': `const past = [];
function reloadFrame() {
  const frame = document.querySelector('iframe');
  past.push(new WeakRef(frame.contentDocument));
  return new Promise((resolve) => { frame.onload = () => resolve(); frame.contentWindow.location.reload(); });
}
document.querySelector('button').onclick = ({ target }) => {
  target.className = 'soon';
};
`,
  }));
  repo.edit('app.css', 'red', 'teal');
  repo.edit('app.js', 'soon', 'late');
  await repo.run(['inspect', '/', '--serve', '.', '--keep', '--quick', '--allow', 'loops']);
  const reloads = await repo.run(['do', ...Array(LOADS).fill('eval:reloadFrame()'), `expect:js=past.filter((each) => each.deref()).length < ${LOADS / 2}`, 'click:button']);
  assert.equal(reloads.status, 0, reloads.output);
  assert.match(reloads.stdout, /^PASS .*, 2 of 2 changed lines ran/m);
});
