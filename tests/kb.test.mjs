import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

test('kb lists the notes by title, then the built-in topics', async (t) => {
  const project = new Project(t, {
    '.web-tester/instructions/cart.md': '\ufeff---\r\ntitle: "Cart rules"\r\n---\r\n# Other\r\n',
    '.web-tester/instructions/plain.md': 'no heading',
    '.web-tester/instructions/steps.md': '\n# Our steps\n',
    '.web-tester/instructions/README.md': '# Skipped',
    '.web-tester/flat.md': '# Hidden by the folder',
  });
  const { topics } = JSON.parse((await project.run(['kb', '--json'])).stdout);
  assert.deepEqual(topics.filter(({ builtIn }) => !builtIn).map(({ name, title }) => [name, title]), [['cart', 'Cart rules'], ['plain', 'plain'], ['steps', 'Our steps']]);
  assert.deepEqual(topics.filter(({ builtIn }) => builtIn).map(({ name }) => name), ['failures', 'guide', 'journeys', 'logins', 'pages']);
  assert.equal((await project.run(['kb', 'Plain.md'])).stdout, 'no heading\n');
  assert.equal((await project.run(['kb', 'steps'])).stdout, '\n# Our steps\n');
});

test('kb works beside a broken config, and reads nothing outside its topics', async (t) => {
  const project = new Project(t, { '.web-tester/config.json': '{', '.web-tester/flat.md': '# Flat', 'outside.md': 'private' });
  assert.equal((await project.run(['kb', 'flat'])).stdout, '# Flat\n');
  assert.match((await project.run(['kb', 'guide'])).stdout, /^# Edit, verify, fix/);
  assert.match((await project.run(['kb', 'giude'])).stderr, /did you mean guide/);
  const outside = await project.run(['kb', '../outside']);
  assert.deepEqual([outside.status, outside.stdout], [2, '']);
});
