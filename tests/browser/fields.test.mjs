import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

cases([
  {
    name: 'fill replaces text through real input, in each kind of field',
    html: `<input name=q value=old oninput="trusted = event.isTrusted"><textarea>old</textarea><input id=gone value=old>
      <div contenteditable onfocus="getSelection().collapse(this, 1)"><b>old</b></div>
      <label>Day <input type=date onchange="day = this.value"></label><input type=range max=10><input type=number>
      <div style="position:relative"><input id=float><span style="position:absolute;inset:0">Floating label</span></div>
      <script>let trusted, day;</script>`,
    steps: ['fill:input[name=q]=a=b', 'fill:textarea=שלום 👩‍🚀', 'fill:#gone=', 'fill:[contenteditable]=new', 'fill:label=Day=2031-04-09',
      'fill:[type=range]=7', 'fill:[type=number]=12', 'fill:#float=under'],
    expect: ['value=[name=q]=a=b', 'value=textarea=שלום 👩‍🚀', 'value=#gone=', 'value=[contenteditable]=new', 'value=[type=range]=7',
      'value=[type=number]=12', 'value=#float=under', "js=trusted && day === '2031-04-09'"],
  },
  {
    name: 'a field that cannot take the value fails the step, and says why',
    html: `<input id=fixed readonly><input type=checkbox><input type=date><select><option value=p>Pine</select><input id=under>
      <div id=veil hidden style="position:fixed;inset:0"></div>`,
    steps: ['fill:#fixed=x', 'fill:[type=checkbox]=x', 'fill:[type=date]=9.4.2031', 'select:select=Cedar', 'eval:veil.hidden = false', 'fill:#under=x'],
    flags: ['--keep-going'],
    env: { STEP_TIMEOUT_MS: '1500' },
    status: 1,
    result: { failedSteps: 5, steps: [{ error: /read-only/ }, { error: /takes no text; try check:/ }, { error: /2031-04-09/ }, { error: /it has: p \(Pine\)/ }, { ok: true }, { error: /covered by div#veil/ }] },
  },
  {
    name: 'type and press send real keys',
    html: `<input id=keys onkeydown="log.push((event.ctrlKey ? '^' : '') + event.code + event.keyCode)"><input id=more type=email value=ab>
      <form action=/done><input name=q value="old words"></form><script>const log = [];</script>`,
    routes: { '/done': 'Sent' },
    steps: ['type:#keys=a1?', 'press:#keys=Control+Shift+P', 'eval:log.join(" ")', 'type:#more=Ж漢🙂', 'expect:value=#more=abЖ漢🙂',
      'press:[name=q]=ControlOrMeta+a', 'type:[name=q]=x+y', 'press:[name=q]=enter'],
    expect: ['url=/done?q=x%2By', 'text=Sent'],
    result: { steps: { 2: { evalResult: 'KeyA65 Digit149 Slash191 ^ControlLeft17 ^ShiftLeft16 ^KeyP80' } } },
  },
  {
    name: 'select takes a value or a label, and react-fill passes a framework\'s setter',
    html: `<select id=role onchange="picked = this.value"><option>user<option value=admin>The boss</select>
      <select id=many multiple><option>a<option>b<option>c</select><input id=held onblur="blurred = this.value"><script>
      let picked, blurred;
      Object.defineProperty(held, 'value', { get: Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').get, set() {} });
      </script>`,
    steps: ['select:#role=The boss', 'select:#many=a,c', 'react-fill:#held=set'],
    expect: ['value=#role=admin', 'value=#many=a,c', "js=picked === 'admin' && blurred === 'set'"],
    result: { steps: { 2: { step: { kind: 'reactFill' }, evalResult: { ok: true, finalDomValue: 'set' } } } },
  },
  {
    name: 'upload feeds hidden inputs and file choosers; a missing file fails',
    html: `<label>Attach <input type=file hidden multiple onchange="show(this)"></label>
      <button onclick="const i = document.createElement('input'); i.type = 'file'; i.onchange = () => show(i); i.click()">Pick</button><p id=out></p>
      <script>async function show({ files }) { for (const file of files) out.append(file.name, ':', await file.text(), ' '); }</script>`,
    files: { 'a.txt': 'one', 'docs/b.txt': 'two' },
    steps: ['upload:label=Attach=a.txt,docs/b.txt', 'expect:text=a.txt:one b.txt:two', 'upload:text=Pick=a.txt', 'expect:text=two a.txt:one', 'upload:input=absent.txt'],
    status: 1,
    result: { failedSteps: 1, steps: { 4: { error: 'found no file absent.txt' } } },
  },
  {
    name: 'download keeps files under their own names, and fails on one that breaks off',
    html: '<a id=csv download="../table.csv" href="data:text/csv,a">Table</a> <a id=cut href=/cut>Backup</a>',
    routes: {
      '/cut': (request, response) => {
        response.writeHead(200, { 'content-disposition': 'attachment; filename=backup.bin', 'content-length': 90000, 'content-type': 'application/octet-stream' });
        response.write(Buffer.alloc(5000), () => response.destroy());
      },
    },
    steps: ['download:#csv', 'download:#csv', 'download:#cut'],
    status: 1,
    result: { failedSteps: 1, downloads: [{ path: /^downloads\/\w*table\.csv$/, bytes: 1 }, { path: /table-2\.csv$/ }, { ok: false }], steps: { 2: { error: /backup\.bin, which broke off/ } } },
    check: ({ dir, result }, { project }) => assert.equal(project.read(`${dir}/${result.downloads[0].path}`), 'a'),
  },
  {
    name: 'placeholders are filled and escaped for their place; others stay as typed',
    html: '<p id=code>a"b >> c&d</p><input><p id=raw>{{ user.name }}</p>',
    routes: { '/next': '<p>a"b >> c&d</p>' },
    env: { GREETING: 'hello' },
    steps: ['capture:code=#code', 'fill:input={{env.GREETING}} {{unique}}', 'capture:typed=input', 'expect:js={{typed}} === "hello {{unique}}"',
      'expect:text={{ user.name }}', 'expect:no-text={{uniqe}}', 'goto:/next?q={{code}}', 'wait:p:has-text("{{code}}")'],
    expect: ['js=new URLSearchParams(location.search).get("q") === "{{code}}"'],
    output: /\{\{uniqe\}\} stays as typed; did you mean \{\{unique\}\}/,
  },
  {
    name: 'a failure shows the captured value that it looked for',
    html: '<p>$48</p>',
    steps: ['capture:price=p'],
    expect: ['text=Total {{price}}'],
    env: { EXPECT_TIMEOUT_MS: '100' },
    status: 1,
    output: /that is: text=Total \$48/,
  },
  {
    name: 'a capture that got no value is an error, not text',
    html: '<p id=empty style="height:9px"></p><input>',
    steps: ['try:capture:code=#empty', 'fill:input={{code}}'],
    status: 1,
    result: { steps: [{ ok: true, optional: true, error: /empty/ }, { error: 'needs {{code}}, which got no value' }] },
  },
]);
