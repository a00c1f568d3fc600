// What a model is shown of a hard page, and what is saved of its way through it.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { DONE, doing, scriptedModel } from '../support/model.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const row = (n) => `<tr><td>Member ${n}.<td>member${n}@example.test joined in the spring<td><input type=checkbox id=admin${n}><td><input type=checkbox><td><button>Edit</button>`;
const TABLE = `<!doctype html><table><thead><tr><th>Name<th>Mail<th>Admin<th>Active<th></thead>${Array.from({ length: 150 }, (_, n) => row(n + 1)).join('')}</table>
  <button onclick="this.after('Saved ' + document.querySelector(':checked').id)">Save</button>`;
const VIRTUAL = `<!doctype html><body style="height: 3000px"><div id=list style="height: 200px; overflow: auto"><div id=rows style="height: 4000px; position: relative"></div></div><p id=out></p>
  <script>(list.onscroll = () => {
    const first = Math.floor(list.scrollTop / 40);
    rows.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => '<button style="position: absolute; top: ' + (first + n) * 40 + 'px">City ' + (first + n) + '</button>').join('');
  })();
  rows.onclick = ({ target }) => out.append('Chose ' + target.textContent);</script>`;
const shop = (count) => `<!doctype html><nav><a href=/cart>Cart <span id=count>${count}</span></a> <a href=/help>Help</a> <a href="/?page=2">Page 2</a></nav>
  <ul><li><b>Teapot</b> <span id=own>0</span> <button onclick="count.textContent++; own.textContent++">More</button><li><b>Cup</b> <button>More</button></ul>
  <button onclick="fetch('/ping', { method: 'POST' })">Ping</button>`;

async function setUp(t, routes, turns) {
  const [site, model] = [await serve(t, routes), await scriptedModel(t, ...turns)];
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, ...model.env });
  const act = async (goal, expectation) => {
    const run = await project.run(['inspect', '/', '--quick', '--step', `act:${goal}`, '--expect', expectation]);
    assert.equal(run.status, 0, run.output + model.prompts.at(-1));
    return run.result.steps[0].model;
  };
  return { model, act };
}

describe('act on a hard page', { concurrency: 3 }, () => {
  test("a table's rows are folded, and can be found, told apart and seen to change", async (t) => {
    const { model, act } = await setUp(t, { '/': TABLE }, [
      doing(['find', '', 'Member 90.']), doing(['check', 'column="Admin"']), doing(['click', '"Save"']), doing(['find', '', '*']), DONE,
    ]);
    await act('make member 90 an admin', 'text=Saved admin90');
    const [first, found, checked, , whole] = model.prompts;
    assert.ok(first.length < 3000, first);
    assert.match(first, /checkbox.* column="Active" in "Member 1\.[^]*more rows like that\)[^]*button "Save"[^]*more lines of rows\)\n\| Member 149/);
    assert.match(found, /^\| Member 90\./m);
    assert.match(checked, /\(checked\) column="Admin" in "Member 90\./);
    assert.doesNotMatch(checked, /left the page as it was/);
    assert.match(whole, /^\| Member 77\./m);
  });

  test('it scrolls an inner list to a row that is not drawn', async (t) => {
    const { act } = await setUp(t, { '/': VIRTUAL }, [doing(['scroll-to', 'scrolling area', 'City 30']), doing(['click', 'button "City 30"']), DONE]);
    const { actions } = await act('choose City 30', 'text=Chose City 30');
    assert.deepEqual(actions, ['scroll-to:#list >> :text("City 30")', 'click:role=button[name="City 30"]']);
    assert.equal((await act('choose City 30', 'text=Chose City 30')).cache, 'hit');
  });

  test('a count that changes drops no action, and is not saved', async (t) => {
    let count = 2;
    const routes = { '/': (request, response) => response.setHeader('content-type', 'text/html').end(shop(count)), '/cart': '<h1>Your cart</h1>' };
    const { model, act } = await setUp(t, routes, [doing(['click', '"More" in "Teapot'], ['click', '"More" in "Teapot'], ['click', '"Cart 2"']), DONE]);
    const { actions } = await act('add 2 teapots and open the cart', 'text=Your cart');
    assert.deepEqual([actions.length, actions[2]], [3, String.raw`click:role=link[name=/^Cart\W*\d*\W*$/]`]);
    count = 7;
    assert.equal((await act('add 2 teapots and open the cart', 'text=Your cart')).cache, 'hit');

    model.script(doing(['click', '"Page 2"']), DONE);
    assert.deepEqual((await act('go on', 'url=page=2')).actions, ['click:role=link[name="Page 2"]']);
  });

  test('a wrong turn that was taken back is not saved, unless it wrote something or was meant', async (t) => {
    const routes = { '/': shop(''), '/cart': '<h1>Your cart</h1>', '/help': '<h1>Help</h1>', '/ping': 'ok' };
    const back = (wrongTurn) => (prompt) => ({ ...doing(['back'])(prompt), wrongTurn });
    const { model, act } = await setUp(t, routes, []);
    for (const [goal, detour, wrongTurn, length] of [['one', ['Help'], true, 1], ['two', ['Help'], false, 3], ['three', ['Ping', 'Help'], true, 4]]) {
      model.script(doing(...detour.map((name) => ['click', `"${name}"`])), back(wrongTurn), doing(['click', '"Cart"']), DONE);
      assert.equal((await act(goal, 'text=Your cart')).actions.length, length, goal);
    }
  });
});
