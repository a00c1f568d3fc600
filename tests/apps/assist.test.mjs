// Healing and act on TodoMVC. The model is a script that reads the prompt.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { DONE, doing, scriptedModel } from '../support/model.mjs';
import { npmPackages } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';

const EXAMPLES = `${await npmPackages('todomvc@0.1.1')}/node_modules/todomvc/examples`;
const FILE = '.web-tester/journeys/todo.json';
const add = (title) => [`fill:#new-todo=${title}`, 'press:#new-todo=Enter'];

function withApp(t, example, journey, env) {
  const project = new Project(t, { [FILE]: { url: '/', ...journey } }, env);
  fs.cpSync(`${EXAMPLES}/${example}`, project.path('app'), { recursive: true });
  return { project, replay: (...flags) => project.run(['journey', 'todo', '--serve', 'app', ...flags]) };
}

test('a journey outlives the renaming of an id and a class', async (t) => {
  const { project, replay } = withApp(t, 'vanillajs', {
    steps: [...add('Milk'), ...add('Eggs {{unique}}'), 'check:#todo-list li:nth-child(2) .toggle', 'click:a[href="#/completed"]'],
    expectations: ['text=Eggs', 'no-text=Milk'],
  });
  assert.equal((await replay()).status, 0);
  for (const path of [...project.grep('new-todo', project.path('app')), ...project.grep('toggle', project.path('app'))]) {
    project.write({ [path]: project.read(path).replaceAll('new-todo', 'entry').replace(/(?<=[."])toggle(?![-\w(])(?! =)/g, 'tick') });
  }
  const run = await replay('--heal');
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(run.result.healed.map(({ step }) => step), [1, 2, 3, 4, 5]);
  assert.match(project.json(FILE).steps[4], /Eggs \{\{unique\}\}/);
  assert.equal((await replay()).status, 0);
});

test('act edits plain text and uses a button that shows on hover, then replays with no model', async (t) => {
  const model = await scriptedModel(t,
    doing(['find', null, 'Milk']), doing(['dblclick', 'label "Milk"']),
    doing(['fill', 'value="Milk"', 'Oat milk'], ['press', 'value="Milk"', 'Enter']),
    doing(['hover', 'in "Eggs']), (prompt) => doing(['click', prompt.match(/button.* in "Eggs/)[0]])(prompt), DONE);
  const { replay } = withApp(t, 'react', {
    steps: [...add('Milk'), ...add('Eggs'), 'act:rename Milk to Oat milk, and delete Eggs'],
    expectations: ['text=Oat milk', 'no-text=Eggs', 'no-selector=li.editing'],
  }, model.env);
  const first = await replay();
  assert.equal(first.status, 0, first.output + model.prompts.at(-1));
  model.stop();
  const second = await replay();
  assert.equal(second.status, 0, second.output);
  assert.equal(second.result.steps[4].model.cache, 'hit');
});
