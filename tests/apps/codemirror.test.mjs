// CodeMirror 6 keeps its own model of a contenteditable element, so only real input changes it.
import fs from 'node:fs';
import { test } from 'node:test';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { addNodeModules } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';

const EDITOR = `
  import { basicSetup, EditorView } from 'codemirror';
  import { autocompletion, completeFromList } from '@codemirror/autocomplete';
  const completion = autocompletion({ override: [completeFromList(['teapot', 'teacup'])], interactionDelay: 0 });
  window.view = new EditorView({ doc: 'old\\ntext', extensions: [basicSetup, completion], parent: document.body });`;

function importMap(project) {
  const manifests = fs.readdirSync(project.path('node_modules'), { recursive: true }).filter((path) => /^(@[^/]+\/)?[^/]+\/package\.json$/.test(path));
  return Object.fromEntries(manifests.map((path) => {
    const { name, module, main } = project.json(`node_modules/${path}`);
    return [name, `/node_modules/${name}/${module ?? main}`];
  }));
}

const holds = (text) => `expect:js=view.state.doc.toString() === ${JSON.stringify(text)}`;

test('CodeMirror takes text, keys, chords and a completion', async (t) => {
  const project = new Project(t);
  await addNodeModules(project.dir, 'codemirror@6.0.2', '@codemirror/view@6.44.5', '@codemirror/state@6.7.6', '@codemirror/autocomplete@6.20.4');
  project.write({
    'index.html': `<!doctype html><meta charset="utf-8">
      <script type="importmap">${JSON.stringify({ imports: importMap(project) })}</script>
      <script type="module">${EDITOR}</script>`,
  });
  await mustExit(0, project, ['inspect', '/', '--serve', '.', '--quick', ...flowFlags([
    'fill:role=textbox=// café 😀',
    holds('// café 😀'),
    'press:.cm-content=Enter',
    'type:.cm-content=brew(tea', // the editor closes the bracket
    'click:role=option[name="teapot"]',
    holds('// café 😀\nbrew(teapot)'),
    'press:.cm-content=ControlOrMeta+z',
    holds('// café 😀\nbrew(tea)'),
    'press:.cm-content=ControlOrMeta+f',
    'type:placeholder=Find=brew',
    'fill:placeholder=Replace=pour',
    'click:role=button[name="replace all"]',
    holds('// café 😀\npour(tea)'),
    'fill:.cm-content=',
    holds(''),
  ])]);
});
