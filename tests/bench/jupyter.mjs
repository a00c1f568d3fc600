// JupyterLab, from a repository that has changes and none of its source.
import fs from 'node:fs';
import { join } from 'node:path';
import { Repository } from '../support/git.mjs';
import { NEEDS_CONDA, startJupyter } from '../support/jupyter.mjs';
import { raceJourney } from './peers/heavy.mjs';

export default async function (t) {
  if (NEEDS_CONDA.skip) return console.log(`\nJupyterLab is skipped: ${NEEDS_CONDA.skip}`);
  const { origin, lab, folder } = await startJupyter(t);
  const repo = new Repository(t, { 'src/notes.js': 'export const count = 1;\n', 'src/notes.css': '.note { color: gray }\n' });
  repo.edit('src/notes.js', '1', '2');
  const steps = ['click:.jp-LauncherCard[title="Create a new text file"]', 'click:.cm-content', 'press:x', 'wait:.jp-mod-dirty'];
  await raceJourney(t, 'JupyterLab: make a text file and type in it', repo, { url: `${origin}${lab}&reset`, steps }, {
    reset: () => fs.rmSync(join(folder, 'untitled.txt'), { force: true }),
    verdict: /1 changed file not observable/,
  });
}
