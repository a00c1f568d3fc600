// Large working apps, full of timers, sockets and polls, which the verdict must keep green.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_CONDA, startJupyter } from '../support/jupyter.mjs';
import { startNodeRed } from '../support/node-red.mjs';
import { Project } from '../support/project.mjs';

async function assertPasses(t, url, steps, expectation) {
  const project = new Project(t, {}, { STEP_TIMEOUT_MS: '60000' });
  const run = await project.run(['inspect', url, '--quick', ...steps.flatMap((step) => ['--step', step]), '--expect', expectation]);
  assert.equal(run.status, 0, run.output);
}

test('JupyterLab runs a cell', NEEDS_CONDA, async (t) => {
  const { origin, lab } = await startJupyter(t);
  await assertPasses(t, origin + lab, [
    'click:.jp-LauncherCard[data-category=Notebook]', 'wait:text=Idle', 'fill:.jp-Cell .cm-content=6 * 7000', 'press:.jp-Cell .cm-content=Shift+Enter', 'wait:.jp-OutputArea-output',
  ], 'text=42000');
});

test('Node-RED deploys a new flow', async (t) => {
  const { origin, flows } = await startNodeRed(t, { flows: [{ id: 'a', type: 'tab', label: 'Orders' }] });
  await assertPasses(t, origin, ['wait:text=Orders', 'click:#red-ui-workspace .red-ui-tabs-add .fa-plus', 'click:#red-ui-header-button-deploy'], 'text=Successfully deployed');
  assert.equal((await flows()).length, 2);
});
