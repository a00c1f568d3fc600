// An expectation must not hold on the opposite outcome, and a failure says what the page said.
import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const env = { EXPECT_TIMEOUT_MS: '200' };

/** A row in which exactly the expectations of `failing` fail. */
const judged = ({ holding, failing, ...row }) => ({
  env, status: 1, expect: [...holding, ...failing], ...row,
  check: ({ result }) => assert.deepEqual(result.expectations.filter(({ ok }) => !ok).map(({ text }) => text), failing),
});
const kinds = (expected) => ({ result }) => assert.deepEqual(result.warnings.map(({ kind }) => kind), expected);

cases([
  judged({
    name: 'text= begins at a word and takes whole numbers, while no-text= takes any part',
    html: `<meta charset=utf-8><p>Unsaved changes<p>In<b>active</b><p>Désactivé<p>13 items, 1.5 kg, $7.99, $8.00, 2,000 users (done)<p>設定を保存しました
      <p><span style="margin-right: 6px">status</span><span>shipped</span><p>40cm`,
    holding: ['text=item', 'text=13 items', 'text=done', 'text=保存', 'text=$8', 'text=$7.99', 'text=shipped', 'text=cm', 'text=/saved/'],
    failing: ['text=Saved', 'text=active', 'text=sactivé', 'text=3 items', 'text=5 kg', 'text=$7', 'text=2', 'no-text=saved'],
    output: /text=Saved is not on the page\n +it is only a part of a word or number: "Unsaved changes/,
  }),
  judged({
    name: 'url= ignores an address that the URL only carries',
    html: 'Sign in',
    url: '/?next=%2Fdashboard&q=red%20shoes&redirect_to=admin#/inbox?from=/cart',
    holding: ['url=next=/dashboard', 'url=red shoes', 'url=/inbox', 'url=from=/cart'],
    failing: ['url=/dashboard', 'url=dashboard', 'url=admin', 'url=/cart'],
  }),
  judged({
    name: 'js= takes no function for true',
    html: '<form><input required></form>',
    holding: ['js=(() => true)', 'js=(async function () { return 1 })', "js=typeof fetch === 'function'"],
    failing: ['js=(() => false)', 'js=( function () {} )', 'js=document.forms[0].checkValidity', 'js=() => () => true'],
    output: /checkValidity gave a function; call it/,
  }),
  judged({
    name: 'request= needs a success unless it gives a status',
    html: `Page<script>fetch('/reply?status=422', { method: 'POST' }); fetch('/reply?status=204', { method: 'PUT' })</script>`,
    holding: ['request=POST /reply 422', 'request=POST /reply any', 'request=PUT /reply'],
    failing: ['request=POST /reply', 'request=status=422', 'no-request=POST /reply'],
    output: /request=POST \/reply did not succeed: "POST \/reply\?status=422 422"/,
  }),
  judged({
    name: 'gone= counts hidden elements by their role too',
    html: '<h1>Page</h1><div role=dialog aria-label=Prefs hidden><button>Done</button><h2>Sound</h2></div><nav aria-hidden=true><a href=/>Home</a></nav>',
    holding: ['gone=role=alert', 'gone=role=button[name="Save"]', 'gone=role=heading[level=3]', 'gone=nav >> role=button', 'no-selector=role=dialog'],
    failing: ['gone=role=dialog[name="Prefs"]', 'gone=role=dialog >> role=button[name="Done"]', 'gone=role=heading[level=2]', 'gone=role=link'],
  }),
  judged({
    name: 'a message that went away is not blamed for an expectation that never held',
    html: '<p id=note>Removed</p>',
    env: { EXPECT_TIMEOUT_MS: '1000' },
    holding: ['text=Removed'],
    failing: ['js=document.querySelector(`p`)?.remove()'],
  }),
  {
    name: 'a page too high for one picture matches no baseline',
    html: '<div style="height: 70000px">Long</div>',
    env, flags: ['--update-baselines'], expect: ['screenshot-full=long'], status: 1,
    output: /cannot see the whole page: it is 700\d\d px high/,
  },
  {
    name: 'expectations that all held before the first action are warned of',
    html: '<p>Saved</p><button onclick="className = 1">Update</button>',
    steps: ['click:button'], expect: ['text=Saved', 'no-text=Error'],
    output: /warning: text=Saved, no-text=Error held before the first action too/,
    check: kinds(['already-true']),
  },
  {
    name: 'one expectation that the steps bring about is enough',
    html: '<p>Settings</p><button onclick="this.after(`Saved`)">Update</button>',
    steps: ['click:button'], expect: ['text=Settings', 'text=Saved'],
    check: kinds([]),
  },
  {
    name: 'a value that a script did not have is warned of, but not in code or out of sight',
    html: '<p id=sum>Total $NaN</p><p>Hi undefined</p><p>[object Object]</p><code>undefined</code><p hidden>NaN</p><p>NaNoWriMo</p>',
    output: /warning: the page shows "Total \$NaN" in p#sum/,
    check: kinds(Array(3).fill('leaked-values')),
  },
  {
    name: 'a failure quotes the last alert',
    html: `<button onclick="alert('Postcode is not valid')">Send</button>`,
    env, steps: ['click:button'], expect: ['text=Thank you'], status: 1,
    output: /\n +the page said in an alert: "Postcode is not valid"/,
  },
  {
    name: 'a failed step quotes what the action before it brought up, across a navigation too',
    html: '<h1>Name it</h1><a href=/again>Continue</a>',
    routes: { '/again': '<!doctype html><h1>Name it</h1><p>That name is taken</p><a href=/again>Continue</a>' },
    steps: ['click:a', 'click:text=Studio plan'], status: 1,
    output: /\n +the action before it brought up: "That name is taken"/,
  },
]);
