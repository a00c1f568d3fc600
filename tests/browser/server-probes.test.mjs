// What a server's exceptions and old files mean for the verdict, when its probes tell of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Repository, changedFiles } from '../support/git.mjs';
import { freePort } from '../support/server.mjs';

// Each stands in for a framework, which logs what a handler throws and answers 200 all the same.
const NODE = {
  command: 'node server.cjs',
  files: {
    'node_modules/frame.cjs': `exports.serve = (routes) => require('http').createServer(async (request, response) => {
  try { await routes[request.url]?.(response); } catch (error) { console.error(error); }
  response.setHeader('content-type', 'text/html').end('<title>Shop</title><p>Done');
}).listen(process.env.PORT, '127.0.0.1');
exports.query = () => setImmediate(() => Promise.reject(new Error('current transaction is aborted')));
process.on('unhandledRejection', () => {});
`,
    'server.cjs': `const { query, serve } = require('./node_modules/frame.cjs');
let waiting;
serve({
  '/meet': () => (waiting ? waiting() : new Promise((resolve) => (waiting = resolve))),
  '/buy': () => null.total,
  '/nobody': (response) => (response.statusCode = 404),
  '/query': query,
});
`,
  },
  place: 'server.cjs:5',
};

const PYTHON = {
  command: 'python3 server.py',
  files: {
    'site-packages/frame.py': `import logging, os, socketserver
from wsgiref.simple_server import WSGIServer, make_server
class Server(socketserver.ThreadingMixIn, WSGIServer): pass
def serve(routes):
    def app(environ, start):
        text = "Done"
        try:
            text = routes.get(environ["PATH_INFO"], str)()
        except Exception:
            logging.exception("in the app")
        start("200 OK", [("content-type", "text/html")])
        return [f"<title>Shop</title><p>{text}".encode()]
    make_server("127.0.0.1", int(os.environ["PORT"]), app, Server).serve_forever()
`,
    'server.py': `import functools, sys, threading
sys.path.append("site-packages")
from frame import serve
serve({
    "/meet": threading.Barrier(2).wait,
    "/buy": lambda: None.total,
    "/page": functools.lru_cache(lambda: open("templates/page.html").read()),
})
`,
    'templates/page.html': 'Old words',
  },
  place: 'server.py:6',
};

async function makeApp(t, { command, files }) {
  const port = await freePort();
  t.after(() => repo.run(['app', 'stop']));
  const repo = new Repository(t, {
    ...files,
    '.gitignore': '__pycache__\n.web-tester/runs\n',
    '.web-tester/config.json': { baseUrl: `http://127.0.0.1:${port}`, app: { command, env: { PORT: String(port) } } },
    // Neither gets past /meet until both have asked for it.
    '.web-tester/journeys/buy.json': { url: '/buy', steps: ['goto:/meet'] },
    '.web-tester/journeys/look.json': { url: '/meet' },
  });
  return repo;
}

for (const [language, server] of Object.entries({ Node: NODE, Python: PYTHON })) {
  test(`in a suite, what a ${language} handler throws behind a 200 fails its journey`, async (t) => {
    const repo = await makeApp(t, server);
    const run = await repo.run(['journey', '--all', '--quick', '--concurrency', '2']);
    assert.equal(run.status, 1, run.output);
    assert.match(run.stdout, new RegExp(`the server threw .*${server.place}`, 's'));
    // Node cannot tell which of two open requests threw.
    if (server === PYTHON) assert.match(run.stdout, /1 of 2 journeys failed/);
  });
}

test('with probes, neither an earlier 404 nor the word "aborted" excuses an exception', async (t) => {
  const repo = await makeApp(t, NODE);
  await repo.run(['app', 'start']);
  const late = await repo.run(['inspect', '/', '--quick', '--step', "eval:fetch('/nobody').then((reply) => reply.text()).then(() => fetch('/buy'))"]);
  assert.deepEqual(late.result.problems.map(({ kind }) => kind), ['server-errors'], late.output);
  const aborted = await repo.run(['inspect', '/query', '--quick']);
  assert.match(aborted.stdout, /^FAIL.*the server threw Error: current transaction is aborted/s);
});

test('a thread that serves HTTP is probed, and one that only works for its owner is left alone', async (t) => {
  const repo = await makeApp(t, {
    command: 'node main.cjs',
    files: {
      ...NODE.files,
      'main.cjs': "for (const name of ['server', 'idle', 'broken']) new (require('worker_threads').Worker)(`./${name}.cjs`).on('error', () => {});",
      'idle.cjs': 'setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4))), 20);',
      'broken.cjs': 'setTimeout(() => null.total, 20);',
    },
  });
  const line = repo.edit('server.cjs', "'/query': query", "'/query': () => query()");
  const run = await repo.run(['inspect', '/query', '--quick']);
  assert.deepEqual(run.result.serverErrors.map(({ message }) => message), ['Error: current transaction is aborted'], run.output);
  assert.deepEqual(changedFiles(run.result)['server.cjs'].ran, [line]);
});

test('a Python server with no reloader is restarted for a template that it has read', async (t) => {
  const repo = await makeApp(t, PYTHON);
  await repo.run(['app', 'start']);
  await repo.run(['inspect', '/page', '--quick']);
  repo.write({ 'templates/page.html': 'New words' });
  const run = await repo.run(['inspect', '/page', '--quick', '--expect', 'text=New words']);
  assert.equal(run.status, 0, run.output);
});

const THROWERS = `function noise() {
  for (let each = 0; each < 120; each++) try { JSON.parse('{'); } catch {}
}
function boom() {
  throw new Error('no');
}
function total() {
  boom();
  return 'old total';
}
function label() {
  return 'old label';
}
function work() {
  noise();
  try { total(); } catch {}
  label();
}
`;

for (const side of ['server', 'page']) {
  test(`a line after one of too many exceptions in the ${side} does not count as run`, async (t) => {
    const repo = await makeApp(t, {
      command: 'node server.cjs',
      files: {
        'work.js': `${THROWERS}globalThis.work = work;\n`,
        'server.cjs': `${side === 'server' ? "require('./work.js');" : ''}
require('http').createServer(({ url }, response) => {
  if (url === '/work.js') return response.end(require('fs').readFileSync('work.js'));
  if (url === '/') globalThis.work?.();
  response.setHeader('content-type', 'text/html').end('<p>Done${side === 'page' ? '<script src=/work.js></script><script>work()</script>' : ''}');
}).listen(process.env.PORT, '127.0.0.1');`,
      },
    });
    const [skipped, first] = ['total', 'label'].map((name) => repo.edit('work.js', `old ${name}`, `new ${name}`));
    const { result, stdout } = await repo.run(['inspect', '/', '--quick']);
    const { ran, notRun } = changedFiles(result)['work.js'];
    assert.deepEqual({ ran, notRun }, { ran: [first], notRun: [skipped] });
    assert.match(stdout, /^PASS [^]*^warning: changed line not known to have run: work.js:9 \(not all exceptions/m);
  });
}

for (const [language, server, name, text, edit] of [
  ['Node', NODE, 'limits.cjs', 'const MOST = 5;\nmodule.exports = { MOST };\n', ['server.cjs', 'serve({', "const { MOST } = require('./limits.cjs');\nserve({\n  '/most': () => MOST,"]],
  ['Python', PYTHON, 'limits.py', 'MOST = 5\n', ['server.py', 'serve({', 'from limits import MOST\ndef most():\n    return str(MOST)\nserve({\n    "/": lambda: "Home",\n    "/most": most,']],
]) {
  test(`verify proves a ${language} server's constant by its use in another file`, async (t) => {
    const repo = await makeApp(t, server);
    repo.git('rm', '-r', '--quiet', '.web-tester/journeys');
    repo.edit(...edit);
    repo.commit({ [name]: text });
    repo.edit(name, '5', '6');
    assert.match((await repo.run(['verify'])).stdout, /^unproven: limits.\w+:1 sets MOST, but its use at server/m);
    assert.match((await repo.run(['verify', '/most'])).stdout, /^PASS /);
  });
}
