import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { assertHas } from '../support/cases.mjs';
import { numberOf, scriptedModel } from '../support/model.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const FILE = '.web-tester/journeys/note.json';
const JOURNEY = `\uFEFF{\r
\t"// why": "click:#save",\r
\t"url":"/",   "steps": [ { "action": "fill", "selector": ".note-text", "value": "Call Ada" },\r
\t\t"click:#save", "check:.task-2 input", "dblclick:.hint"\r
\t],\r
\t"expectations": ["text=Saved Call Ada", "text=Done: Shop", "text=Hint read"]\r
}`;

const SAVE = '<button id=save data-saves>Save</button>';
const task = (number, name) => `<li class=task-${number}><input type=checkbox onchange="done.textContent = 'Done: ${name}'"> ${name}</li>`;
const PAGE = `<!doctype html><h1>Notes</h1>
  <aside aria-label=Editor><label>Note <input class=note-text></label>${SAVE}</aside>
  <nav aria-label=Toolbar><button>Print</button></nav>
  <ul>${task(1, 'Cook')}${task(2, 'Shop')}</ul>
  <p class=hint ondblclick="read.textContent = 'Hint read'">Read me twice</p>
  <p id=out></p><p id=done></p><p id=read></p>
  <script>onclick = ({ target }) => { if (target.matches('[data-saves]')) out.textContent = 'Saved ' + document.querySelector('input').value; }</script>`;

const RENAMED = SAVE.replace('id=save', 'id=store');
const REWORDED = '<button class=primary data-saves>Keep it</button>';
const edited = (...edits) => edits.reduce((html, [from, to]) => html.replace(from, to), PAGE);

let remembered;

/** The files that one pass on the unedited page leaves in the cache. */
async function passOnce(t) {
  const site = await serve(t, { '/': PAGE });
  const project = new Project(t, { [FILE]: JOURNEY }, { WEB_TESTER_BASE_URL: site.origin });
  const run = await project.run(['journey', 'note', '--heal']);
  assert.equal(run.status, 0, run.output);
  assert.equal(project.read(FILE), JOURNEY);
  const folder = '.web-tester/cache/targets';
  return Object.fromEntries(fs.readdirSync(project.path(folder)).map((name) => [`${folder}/${name}`, project.read(`${folder}/${name}`)]));
}

/** Runs the journey, which has passed before, on a page that has changed since. */
async function runOn(t, page, { flags = ['--heal'], journey = JOURNEY, env } = {}) {
  const cache = await (remembered ??= passOnce(t));
  const routes = { '/': page };
  const site = await serve(t, routes);
  const project = new Project(t, { ...cache, [FILE]: journey }, { WEB_TESTER_BASE_URL: site.origin, ...env });
  return { run: await project.run(['journey', 'note', ...flags]), project, site };
}

describe('healing', { concurrency: 3 }, () => {
  test('without --heal the failure proposes the replacement, and stays red', async (t) => {
    const { run, project } = await runOn(t, edited([SAVE, RENAMED]), { flags: [] });
    assert.equal(run.status, 1);
    assert.match(run.stdout, /replacement: click:role=button\[name="Save"\] \(same role, name, surroundings\); --heal tries it/);
    assert.equal(project.read(FILE), JOURNEY);
  });

  test('a renamed id is repaired, and nothing else in the file changes', async (t) => {
    const { run, project } = await runOn(t, edited([SAVE, RENAMED]));
    assert.equal(run.status, 0, run.output);
    assert.match(run.stdout, /^PASS[^]*healed \.web-tester\/journeys\/note\.json\n\s*- click:#save\n\s*\+ click:role=button\[name="Save"\]/);
    assert.equal(project.read(FILE), JOURNEY.replace('\t"click:#save"', '\t"click:role=button[name=\\"Save\\"]"'));
    assertHas(run.result, { ok: true, healed: [{ step: 2, from: 'click:#save', by: 'memory' }] });
  });

  test('renamed classes are repaired: a field, a nameless checkbox in its row, and plain text', async (t) => {
    const { run, project } = await runOn(t, edited(['note-text', 'field'], [/task-\d/g, 'todo'], ['class=hint', 'class=tip']));
    assert.equal(run.status, 0, run.output);
    assert.deepEqual(run.result.healed.map(({ step }) => step), [1, 3, 4]);
    assert.match(project.read(FILE), /\{ "action": "fill", "selector": "[^.].*Note.*", "value": "Call Ada" \}/);
    assert.equal((await project.run(['journey', 'note'])).status, 0);
  });

  test('a moved button is repaired', async (t) => {
    const { run } = await runOn(t, edited([SAVE, ''], ['</nav>', '<button data-saves>Save</button></nav>']));
    assert.equal(run.status, 0, run.output);
    assertHas(run.result.healed, [{ to: 'click:role=button[name="Save"]', why: 'same role, name' }]);
  });

  test('it reaches into frames, both ends of a drag and one of several rows, and shows no password', async (t) => {
    const page = (v) => `<!doctype html><iframe srcdoc="<input type=password aria-label=Key id=key${v}>"></iframe>
      <div id=card${v} draggable=true>Card</div><p id=bin${v} ondragover=event.preventDefault() ondrop="out.append('Dropped')">Bin</p>
      <ul>${['Mug', 'Jug'].map((name) => `<li>${name} <button class=buy${v} onclick="out.append(' a ${name}')">Buy</button>`).join('')}</ul><p id=out></p>`;
    const routes = { '/': page(1) };
    const steps = [{ action: 'goto', url: '/' }, 'fill:iframe >> #key1=lit3ral-pw', 'drag:#card1=#bin1', 'click:nth=1:.buy1'];
    const project = new Project(t, { [FILE]: { steps, expectations: ['text=Dropped a Jug'] } }, { WEB_TESTER_BASE_URL: (await serve(t, routes)).origin });
    assert.equal((await project.run(['journey', 'note'])).status, 0);
    routes['/'] = page(2);
    const run = await project.run(['journey', 'note', '--heal']);
    assert.equal(run.status, 0, run.output);
    assertHas(project.json(FILE).steps, [steps[0], /^fill:iframe >> .*Key.*=lit3ral-pw$/, 'drag:#card2=#bin2', /^click:li:has-text\("Jug/]);
    assert.deepEqual(project.grep('lit3ral-pw'), [project.path(FILE)]);
  });

  for (const [name, page, message, options] of [
    ['a removed button', edited([SAVE, '']), /not healed: it used to find button "Save" in "Editor", and the page has nothing like it/],
    ['a removed row, whose neighbour looks the same', edited([task(2, 'Shop'), task(1, 'Walk')]), /not healed: it used to find checkbox/],
    ['a broken handler', edited([SAVE, '<button id=store>Save</button>']), /Saved Call Ada[^]*not healed: the journey still fails\n\s*tried click:role=button/],
    ['two equal candidates', edited([SAVE, RENAMED + SAVE.replace('id=save', 'id=other')]), /not healed: two elements fit equally well/],
    ['a hidden button', edited([SAVE, SAVE.replace('id=save', 'hidden id=save') + RENAMED]), /not healed: /],
    ['a page that throws', `${edited([SAVE, RENAMED])}<script>missing()</script>`, /not healed: the page threw an error/],
    ['a proof with an allowed page error', edited([SAVE, RENAMED.replace('>', ' onclick=missing()>')]), /not healed: the page threw an error/,
      { flags: ['--heal', '--allow', 'page-errors'] }],
    ['a journey with no outcome check', edited([SAVE, RENAMED]), /not healed: the journey checks no outcome/,
      { journey: JOURNEY.replace(/"expectations": \[.*\]/, '"expectations": []') }],
    ['an expectation with the old selector', edited([SAVE, RENAMED]), /not healed: the journey still fails/,
      { journey: JOURNEY.replace('"text=Hint read"', '"selector=#save"') }],
  ]) {
    test(`${name} is refused`, async (t) => {
      const { run, project } = await runOn(t, page, options);
      assert.match(run.stdout, message);
      assert.equal(run.status, 1);
      assert.equal(project.read(FILE), options?.journey ?? JOURNEY);
    });
  }

  test('a model is asked where nothing resembles the target, under the same proof', async (t) => {
    const model = await scriptedModel(t, (prompt) => ({ reason: 'It prints', element: numberOf(prompt, '"Print"') }));
    const { run, project } = await runOn(t, edited([SAVE, REWORDED]), { env: model.env });
    assert.match(run.stdout, /not healed: the journey still fails/);
    assert.equal(project.read(FILE), JOURNEY);
    assert.match(model.prompts[0], /STEP: click #save\nIT USED TO FIND: button "Save" in "Editor"/);

    model.script((prompt) => ({ reason: 'Only the wording changed', element: numberOf(prompt, '"Keep it"') }));
    assert.equal((await project.run(['journey', 'note'])).status, 1);
    assert.deepEqual(model.prompts, []);
    const healed = await project.run(['journey', 'note', '--heal']);
    assertHas(healed.result, { ok: true, healed: [{ to: 'click:role=button[name="Keep it"]', by: 'model', why: /Only the wording/ }] });
  });

  test('a file that is edited during the proof is left alone', async (t) => {
    const theirs = JOURNEY.replace('Call Ada', 'Call Bo');
    let [loads, path] = [0];
    const cache = await (remembered ??= passOnce(t));
    const site = await serve(t, {
      '/': (request, response) => {
        if (++loads === 2) fs.writeFileSync(path, theirs);
        response.end(edited([SAVE, RENAMED]));
      },
    });
    const project = new Project(t, { ...cache, [FILE]: JOURNEY }, { WEB_TESTER_BASE_URL: site.origin });
    path = project.path(FILE);
    const run = await project.run(['journey', 'note', '--heal']);
    assert.match(run.stderr, /was edited during the run/);
    assert.deepEqual([run.status, project.read(FILE)], [2, theirs]);
  });

  test('flags that would prove another flow are a wrong call', async (t) => {
    const project = new Project(t, { [FILE]: JOURNEY });
    for (const flags of [['--expect', 'text=x'], ['--device', 'desktop,mobile'], ['--all']]) {
      const run = await project.run(['journey', 'note', '--heal', ...flags]);
      assert.match(run.stderr, /--heal/);
      assert.equal(run.status, 2);
    }
  });
});
