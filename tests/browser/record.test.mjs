// `record` in a real window, with input from the X server. tests/apps/record.test.mjs has the longer cases.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OPTIONS, PASSWORD, SAVE, record, signIn } from '../support/recording.mjs';

test('a form becomes steps that replay, with its password as a secret', OPTIONS, async (t) => {
  const { desktop, project, finish } = await record(t, {
    '/': `<form action=/done method=post><label>Name <input name=name></label><label>Word <input id=word type=password></label>
      <button type=button id=show onclick="word.type = 'text'">Show</button>
      <label>Size <select><option value=s>Small<option value=l>Large</select></label>
      <label id=terms><input type=checkbox hidden> I agree</label><label><input id=news type=checkbox checked> News</label>
      <p><button type=button id=fruit role=combobox aria-label=Fruit aria-expanded=false aria-controls=list onclick="list.hidden = false; this.ariaExpanded = true">None</button>
      <div id=list role=listbox hidden onclick="this.hidden = true; fruit.ariaExpanded = false; fruit.textContent = event.target.textContent"><div role=option>Apple</div><div id=pear role=option>Pear</div></div>
      <textarea aria-label=Note></textarea><p id=host></p><button>Send</button></form>
      <script>host.attachShadow({ mode: 'open' }).innerHTML = '<input aria-label=City>'</script>`,
    '/done': '<h1>Thanks, Kit</h1><p><span id=total>Total $5.99</span></p>',
  });
  await desktop.click('[name=name]');
  await desktop.type('Kix');
  await desktop.key('BackSpace', 't', 'Tab');
  await desktop.type(PASSWORD.slice(0, 7));
  await desktop.click('#word', 60);
  await desktop.type(PASSWORD.slice(7));
  await desktop.key('Tab', 'Tab', 'Down');
  for (const target of ['#terms', '#news', '#fruit', '#pear', 'textarea']) await desktop.click(target);
  await desktop.type('one\ntwo');
  await desktop.click('(host.shadowRoot.firstChild)');
  await desktop.type('Oslo');
  await desktop.click('[name=name]');
  await desktop.key('Return');
  await desktop.at('/done');
  await desktop.point('h1', -600);
  await desktop.xdotool('click', '--repeat', 2, '--delay', 40, 1);
  await desktop.key('F8');
  const bar = '({ getBoundingClientRect: () => document.querySelector("web-tester-recorder") && new DOMRect(innerWidth / 2, innerHeight - 32, 1, 1) })';
  await desktop.click(bar, 90);
  await desktop.click('#total');
  await desktop.point(bar, 245);
  const { status, output, journey } = await finish(() => desktop.xdotool('click', 1));
  assert.deepEqual(journey, {
    url: '/',
    steps: [
      'fill:role=textbox[name="Name"]=Kit',
      'fill:role=textbox[name="Word"]={{secret.TAKEN_PASSWORD}}',
      'press:role=textbox[name="Word"]=Tab',
      'press:Tab',
      'select:role=combobox[name="Size"]=Large',
      'check:label="I agree"',
      'uncheck:role=checkbox[name="News"]',
      'select:role=combobox[name="Fruit"]=Pear',
      'fill:role=textbox[name="Note"]=one\ntwo',
      'fill:role=textbox[name="City"]=Oslo',
      'click:role=textbox[name="Name"]',
      'press:role=textbox[name="Name"]=Enter',
    ],
    expectations: ['text=Thanks', 'text=Total $5.99'],
    session: false,
  }, output);
  assert.match(output, /^it replays:\nPASS/m);
  assert.equal(status, 0);
  assert.doesNotMatch(output, /horse|c0rrect/);
  assert.deepEqual([...project.grep('horse'), ...project.grep('c0rrect')], []);
});

test('Ctrl-C saves the journey and the login, and skips the replay', OPTIONS, async (t) => {
  const { desktop, project, child, assertSignedIn } = await signIn(t, ['--save-session', ...SAVE]);
  desktop.isOver = true;
  child.kill('SIGINT');
  const { status, output } = await child.done;
  assert.equal(status, 130, output);
  assert.match(output, /^not replayed; try it with: web-tester journey taken$/m);
  assert.deepEqual(project.json('.web-tester/journeys/taken.json').steps, ['fill:input[type="password"]={{secret.TAKEN_PASSWORD}}', 'press:input[type="password"]=Enter']);
  await assertSignedIn();
});
