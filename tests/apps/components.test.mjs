// Real component libraries and Node-RED, driven with the selectors that `outline` gives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { componentPages } from '../support/components.mjs';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { startNodeRed } from '../support/node-red.mjs';
import { Project } from '../support/project.mjs';

/**
 * `run` requires that a flow passes. `outline` runs one that ends in outlines, and resolves to a
 * function that gives the selector of the first line to match a pattern.
 */
function driver(t, ...target) {
  const project = new Project(t, {}, { STEP_TIMEOUT_MS: '40000' });
  const run = (...flow) => mustExit(0, project, ['inspect', ...target, '--quick', ...flowFlags(...flow)]);
  const outline = async (...steps) => {
    const text = (await run(steps)).result.steps.map(({ output }) => output ?? '').join('\n');
    return (pattern) => {
      const line = text.split('\n').find((each) => /^[a-z]+:/.test(each) && pattern.test(each));
      assert.ok(line, `the outline offers nothing like ${pattern}:\n${text}`);
      return line.replace(/^[a-z]+:|=?( {2}.*)?$/g, '');
    };
  };
  return { run, outline };
}

const library = async (t, name) => driver(t, `/${name}.html`, '--serve', await componentPages());

test('Radix: a long select, a checkbox, a menu and a scrolling dialog', async (t) => {
  const { run, outline } = await library(t, 'radix');
  const offered = await outline('outline', 'click:text=Book', 'outline', 'press:Escape', 'click:text=Ticket', 'outline');
  await run([
    `select:${offered(/Port/)}=Port 100`, 'expect:text=Sailing to Port 100',
    `check:${offered(/Cabin/)}`, 'expect:text=Cabin true',
    `drag:${offered(/Bags/)}=#bags >> at=160,10`, 'expect:text=8 bags',
    `click:${offered(/Ticket/)}`, `click:${offered(/Print/)}`, 'expect:text=Printed',
    `click:${offered(/Book/)}`, 'scroll:200', 'expect:js=document.querySelector("[role=dialog]").scrollTop === 200', `click:${offered(/Agree/)}`,
  ], ['text=Booked']);
});

test('Ant Design: a virtual select, a multiple one, a date and a modal', async (t) => {
  const { run, outline } = await library(t, 'antd');
  const offered = await outline('outline', 'click:text=Add a note', 'outline');
  await run([
    `select:${offered(/Depot/)}=Depot 60`, 'expect:text=Depot D60',
    `select:${offered(/Crates/)}=Crate 2`, `select:${offered(/Crates/)}=Crate 4`, 'expect:text=Crates C2,C4',
    `fill:${offered(/Day/)}=2031-04-09`, 'press:Enter', 'expect:text=Day 2031-04-09',
    `check:${offered(/Express/)}`, 'expect:text=Express true',
    `click:${offered(/Add a note/)}`, `fill:${offered(/Note text/)}=fragile`, `click:${offered(/OK/)}`,
  ], ['text=Note fragile', 'no-selector=role=dialog']);
});

test('MUI: a select, an autocomplete and a switch', async (t) => {
  const { run, outline } = await library(t, 'mui');
  const offered = await outline('outline');
  await run([
    `select:${offered(/Floor/)}=Floor 50`, 'expect:text=On Floor 50',
    `select:${offered(/Guest/)}=Guest 90`, 'expect:text=For Guest 90',
    `check:${offered(/Breakfast/)}`,
  ], ['text=Breakfast true']);
});

test('AG Grid: a far row, a Shift click, an edit and a filter', async (t) => {
  const { run, outline } = await library(t, 'ag-grid');
  const offered = await outline('outline');
  await run([
    'scroll-to:#grid >> text="Parcel 150"', 'click:text="Parcel 150"', 'keydown:Shift', 'click:text="Parcel 147"', 'keyup:Shift', 'expect:text=4 chosen',
    `fill:${offered(/Parcel Filter/)}=Parcel 777`, 'expect:no-text=Parcel 150',
    'dblclick:.ag-row:has-text("Parcel 777") >> [col-id=weight]', 'fill:.ag-cell-inline-editing >> input=12', 'press:Enter',
  ], ['text=Parcel 777 weighs 12']);
});

test('Monaco: a far line, and text that is replaced exactly', async (t) => {
  const { run, outline } = await library(t, 'monaco');
  const editor = (await outline('outline'))(/^fill:.*Query/);
  const text = 'select (1,\n    "a");';
  await run([
    'scroll-to:#editor >> text=select 80;',
    `fill:${editor}=${text}`, `expect:js=readEditor() === ${JSON.stringify(text)}`,
    `fill:${editor}=`, `type:${editor}=12`,
  ], ['js=readEditor() === "12"']);
});

test('Node-RED: two nodes are placed, wired and deployed', async (t) => {
  const red = await startNodeRed(t);
  const { run, outline } = driver(t, red.origin);
  const page = await outline('outline:#red-ui-header', 'outline:#red-ui-palette');
  const canvas = '#red-ui-workspace-chart';
  const place = [`drag:${page(/inject/)}=${canvas} >> at=150,100`, `drag:${page(/debug/)}=${canvas} >> at=450,200`];
  const nodes = await outline(...place, `outline:${canvas}`);
  await run([...place, `drag:${nodes(/output/)}=${nodes(/input/)}`, `click:${page(/Deploy/)}`], ['request=POST /flows 200']);

  const { inject, debug } = Object.fromEntries((await red.flows()).map((node) => [node.type, node]));
  assert.deepEqual(inject.wires, [[debug.id]]);
  assert.ok(debug.x > inject.x + 200 && debug.y > inject.y + 50, `placed at ${[inject.x, inject.y]} and ${[debug.x, debug.y]}`);
});
