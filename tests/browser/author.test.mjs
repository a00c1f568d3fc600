import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { DONE, doing, scriptedModel } from '../support/model.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const FILE = '.web-tester/journeys/sign-up.json';
const AUTHOR = ['author', 'Sign up', '--name', 'sign-up', '--url', '/join'];
const FORM = '<!doctype html><h1>Club</h1><form action=/joined method=post><label>Name <input name=user></label><label>Password <input type=password name=pass></label><button>Join</button></form>';

const join = (name) => doing(['fill', '"Name"', name], ['fill', '"Password"', 'made-up-Pass1'], ['click', '"Join"']);
const done = (value) => ({ ...DONE, description: 'Signs a new member up', checks: [{ kind: 'text', value }] });

/** A site on which a name can be taken once. */
async function setUp(t, ...turns) {
  const taken = new Set();
  const joined = (request, response) => {
    const name = new URLSearchParams(request.body).get('user');
    response.end(`<h1>Club</h1>${taken.has(name) ? 'That name is taken' : `Welcome ${name}`}`);
    taken.add(name);
  };
  const [site, model] = [await serve(t, { '/join': FORM, '/joined': joined }), await scriptedModel(t, ...turns)];
  return { model, project: new Project(t, { 'brief.md': 'Names start with ada.' }, { WEB_TESTER_BASE_URL: site.origin, ...model.env }) };
}

describe('author', { concurrency: 3 }, () => {
  test('writes an ordinary journey, whose check is true and proves something', async (t) => {
    const { model, project } = await setUp(t, join('ada{{unique}}'), DONE, done('Goodbye'), done('Club'), (prompt) => done(prompt.match(/Welcome \w+/)[0]));
    const run = await project.run([...AUTHOR, '--file', 'brief.md']);
    assert.equal(run.status, 0, run.output);
    assert.match(model.prompts[0], /GOAL: Sign up\n\nNames start with ada\./);
    assert.match(model.prompts.at(-1), /must list one to three checks[^]*text=Goodbye does not hold[^]*prove nothing/);
    assert.deepEqual(project.json(FILE), {
      description: 'Signs a new member up',
      url: '/join',
      steps: ['fill:role=textbox[name="Name"]=ada{{unique}}', 'fill:role=textbox[name="Password"]={{secret.SIGN_UP_PASSWORD}}', 'click:role=button[name="Join"]'],
      expectations: ['text=Welcome ada{{unique}}'],
      session: false,
    });
    assert.match(run.stdout, /^PASS[^]*saved journey sign-up[^]*expect text=Welcome/);
    assert.deepEqual(project.grep('made-up-Pass1'), []);
    model.stop();
    assert.equal((await project.run(['journey', 'sign-up'])).status, 0);
  });

  test('writes nothing if the replay fails, or the model gives up', async (t) => {
    const { project } = await setUp(t, join('ada'), done('Welcome ada'), { status: 'impossible', reason: 'The form is closed' });
    for (const message of [/Welcome ada[^]*did not pass a replay/, /The form is closed[^]*no journey was written/]) {
      const run = await project.run(AUTHOR);
      assert.match(run.output, message);
      assert.deepEqual([run.status, project.exists(FILE)], [1, false]);
    }
  });

  test('a wrong call starts no browser and replaces no journey', async (t) => {
    const project = new Project(t, { '.web-tester/journeys/mine.json': { url: '/' } }, { WEB_TESTER_BROWSER: '/nonexistent' });
    for (const [flags, message] of [
      [[], /needs --name/], [['--name', 'Mine'], /mine\.json exists/], [['--name', '../x'], /name/],
      [['--name', 'x', '--file', 'none.md'], /none\.md/], [['--name', 'x'], /author needs a model/],
    ]) {
      const run = await project.run(['author', 'Sign up', ...flags]);
      assert.match(run.stderr, message);
      assert.equal(run.status, 2);
    }
  });
});
