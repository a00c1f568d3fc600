// Shoelace's web components: nested shadow roots, slots, late upgrades and animated overlays.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { addNodeModules } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';

const PAGE = `<!doctype html>
  <link rel="stylesheet" href="/node_modules/@shoelace-style/shoelace/cdn/themes/light.css">
  <script type="module" src="/node_modules/@shoelace-style/shoelace/cdn/shoelace-autoloader.js"></script>
  <form onsubmit="event.preventDefault(); document.querySelector('sl-dialog').show()">
    <sl-input name="name" label="Name"></sl-input>
    <sl-select name="glaze" label="Glaze">
      <sl-option value="ash">Wood ash</sl-option>
      <sl-option value="salt">Salt</sl-option>
    </sl-select>
    <sl-checkbox name="gift">Gift wrap</sl-checkbox>
    <sl-switch name="news" checked>Newsletter</sl-switch>
    <sl-details summary="More"><sl-textarea name="note" label="Note"></sl-textarea></sl-details>
    <sl-button disabled>Pay later</sl-button>
    <sl-button type="submit">Order</sl-button>
  </form>
  <sl-dialog label="Are you sure?">
    <sl-button slot="footer" onclick="sent.textContent = new URLSearchParams([...new FormData(document.forms[0])].sort()); this.parentNode.hide()">Confirm</sl-button>
  </sl-dialog>
  <p id="sent"></p>`;

test('Shoelace', async (t) => {
  const project = new Project(t, { 'index.html': PAGE });
  await addNodeModules(project.dir, '@shoelace-style/shoelace@2.20.1');
  const inspect = (status, ...flow) => mustExit(status, project, ['inspect', '/', '--serve', '.', '--quick', ...flowFlags(...flow)]);

  await t.test('a form is filled by its labels and roles', () => inspect(0, [
    'fill:label=Name=Kiln',
    'click:role=combobox[name="Glaze"]',
    'click:role=option[name="Salt"]',
    'check:role=checkbox[name="Gift wrap"]',
    'click:text=Newsletter',
    'click:role=button[name="More"]',
    'type:label=Note=soon',
    'expect:no-text=Are you sure?',
    'click:role=button[name="Order"]',
    'expect:text=Are you sure?',
    'click:role=button[name="Confirm"]',
  ], ['text=gift=on&glaze=salt&name=Kiln&note=soon', 'no-text=Are you sure?', 'value=label=Glaze=Salt']));

  await t.test('a disabled button is not clicked, and the failure says so', async () => {
    const run = await inspect(1, ['click:role=button[name="Pay later"]']);
    assert.match(run.stdout, /disabled/);
  });
});
