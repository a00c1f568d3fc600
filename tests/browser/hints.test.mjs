// A failure with no stack still names a line: from the diff, or from what a dev server or React says.
// The servers' messages are stand-ins here; tests/apps has the real ones.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { assertHas, cases } from '../support/cases.mjs';
import { Repository } from '../support/git.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const PAGE = '<!doctype html>\n<h1>Shop</h1>\n<button>Place order</button>\n<p>Thanks</p>\n';

async function clickAfterEdit(t, from, to) {
  const repo = new Repository(t, { 'index.html': PAGE });
  const line = repo.edit('index.html', from, to);
  const run = await repo.run(['inspect', '/', '--serve', '.', '--quick', '--step', 'click:text=Place order'], { env: { STEP_TIMEOUT_MS: '2500' } });
  assert.equal(run.status, 1, run.output);
  return { run, line };
}

test('a step that misses its text names the edit that removed it', async (t) => {
  const { run, line } = await clickAfterEdit(t, 'Place order', 'Buy');
  assertHas(run.result.problems, { length: 1, 0: { source: { file: 'index.html', line } } });
  assert.match(run.stdout, /"Place order" was at index\.html:3/);
});

test('a covered element names the edit that added the cover', async (t) => {
  const { run, line } = await clickAfterEdit(t, '<p>Thanks</p>', '<div id="veil" style="position:fixed;inset:0"></div>');
  assertHas(run.result.problems, { length: 1, 0: { source: { file: 'index.html', line } } });
});

/** Answers a WebSocket with one text message, of under 64 KB. */
function greet(request, socket, message) {
  const accept = createHash('sha1').update(`${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
  const protocol = request.headers['sec-websocket-protocol'];
  socket.on('error', () => {}).write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n${protocol ? `Sec-WebSocket-Protocol: ${protocol}\r\n` : ''}\r\n`);
  const text = Buffer.from(JSON.stringify(message).padEnd(126));
  socket.end(Buffer.concat([Buffer.from([0x81, 126, text.length >> 8, text.length & 255]), text]));
}

const BUILD_ERRORS = [
  ['Vite', "'/', 'vite-hmr'", { type: 'error', err: { message: 'Unexpected token', loc: { file: 'src/cart.ts', line: 2, column: 6 } } }],
  ['Next.js', "'/_next/webpack-hmr'", { action: 'built', errors: [{ message: './src/cart.ts:2:6\nUnexpected token' }] }],
  ['webpack', "'/ws'", { type: 'errors', data: [{ moduleName: './src/cart.ts', loc: '2:6', message: 'Unexpected token' }] }],
];

for (const [name, socketArguments, message] of BUILD_ERRORS) {
  test(`a build error on the socket of ${name} fails the run, with its line`, async (t) => {
    const site = await serve(t, { '/': `<!doctype html><h1>Shop</h1><script>new WebSocket(\`ws://\${location.host}\` + ${socketArguments})</script>` });
    site.server.on('upgrade', (request, socket) => greet(request, socket, message));
    const project = new Project(t, { 'src/cart.ts': 'export {};\nconst = 1;\n' });
    const run = await project.run(['inspect', site.origin, '--quick', '--step', 'click:#never']);
    assert.equal(run.status, 1, run.output);
    assertHas(run.result.problems, { length: 1, 0: { message: /^build error: .*Unexpected token/, source: { file: 'src/cart.ts', line: 2 } } });
  });
}

const MISMATCH = 'Hydration failed.\nhttps://react.dev/link/hydration-mismatch\n\n  <Clock>\n    <time>\n+     10:01\n-     10:00\n';

cases([{
  name: 'a hydration mismatch shows both sides, and the line that makes the element',
  files: { 'src/Clock.jsx': 'export const Clock = () =>\n  <time>{now()}</time>;\n' },
  html: `<time>10:01</time><script>
    document.querySelector('time').__reactFiber$a = { type: 'time', _debugSource: { fileName: 'src/Clock.jsx', lineNumber: 2 } };
    throw new Error(${JSON.stringify(MISMATCH)});
  </script>`,
  status: 1,
  output: /the server rendered 10:00, the browser 10:01/,
  result: { problems: { length: 1 }, pageErrors: [{ source: { file: 'src/Clock.jsx', line: 2 } }] },
}]);
