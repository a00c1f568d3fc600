// Secrets that nobody typed: those of URLs, of the app's environment, and those that the app issues.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mustExit } from '../support/flows.mjs';
import { Repository } from '../support/git.mjs';
import { Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

function assertKept(secret, run, project, folder = '.web-tester') {
  assert.ok(!run.output.includes(secret), run.output);
  assert.deepEqual(project.grep(secret, project.path(folder)), []);
}

test('the password and token of a URL stay out of a saved journey, which still replays', async (t) => {
  const basic = `Basic ${btoa('me:h0rse@x')}`;
  const site = await serve(t, {
    '/': (request, response) => response.writeHead(request.headers.authorization === basic ? 200 : 401, { 'www-authenticate': 'Basic', 'content-type': 'text/html' })
      .end(request.url.endsWith('token=h0rse-2') ? 'Welcome' : 'Hello'),
  });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const url = site.origin.replace('//', '//me:h0rse%40x@');
  const saved = await mustExit(0, project, ['inspect', url, '--quick', '--step', 'goto:/?token=h0rse-2', '--expect', 'text=Welcome', '--save-journey', 'in']);
  assertKept('h0rse', saved, project);
  assertKept('h0rse', await mustExit(0, project, ['journey', 'in', '--quick']), project);
});

test('a token in a link or a redirect stays out of a map, its list of pages and its drafts', async (t) => {
  const site = await serve(t, {
    '/': '<!doctype html><h1>Home</h1><a href="/files">Files</a> <a href="/inbox?token=h0rse-1">Inbox</a> <a href="/magic/h0rse12345678901234567890">Notes</a>',
    '/files': (request, response) => response.writeHead(302, { location: '/lab?token=h0rse-2#access_token=h0rse-3' }).end(),
    '/magic/h0rse12345678901234567890': '<!doctype html><h1>Inbox</h1><form><input name="note"><button>Add</button></form>',
    '/lab': '<!doctype html><h1>Lab</h1><form><input name="title"><input name="body"><button>Add</button></form>',
  });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const run = await mustExit(0, project, ['map', '--no-screenshots']);
  assert.match(project.read('.web-tester/urls-map.txt'), /\/files|\/lab/);
  assertKept('h0rse', run, project);
});

test('doctor does not show the password of the base URL', async (t) => {
  const site = await serve(t, { '/': 'Home' });
  const run = await new Project(t).run(['doctor', '--base-url', site.origin.replace('//', '//me:h0rse@')]);
  assert.match(run.output, /me:•••@127/);
  assert.doesNotMatch(run.output, /h0rse/);
});

test('what the app logs of its .env files is masked, and its other values are not', async (t) => {
  const port = await freePort();
  const project = new Project(t, {
    '.env': 'DATABASE_URL=postgres://shop:h0rse-1@db.internal/shop\nREGION=eu-west-1\nDB_PASSWORD=postgres\n',
    '.env.local': '\ufeffSTRIPE_KEY = "h0rse-2"\r\n',
    'server.cjs': `require('http').createServer((request, response) => {
      console.error('Error: postgres in eu-west-1 refused postgres://shop:h0rse-1@db.internal/shop, h0rse-1 and h0rse-2');
      response.writeHead(request.url === '/fail' ? 500 : 200).end('Page');
    }).listen(${port}, '127.0.0.1')`,
    '.web-tester/config.json': { app: { command: `'${process.execPath}' server.cjs`, url: `http://127.0.0.1:${port}/` } },
  });
  const run = await mustExit(1, project, ['inspect', `http://127.0.0.1:${port}/fail`, '--quick']);
  assert.match(run.output, /postgres in eu-west-1 refused •••, ••• and •••/);
  assertKept('h0rse', run, project);
});

test('tokens stay out of --deep, --storage and --html, while url= and request= still see them', async (t) => {
  const site = await serve(t, {
    '/': `<!doctype html><meta name="csrf-token" content="h0rse-meta"><h1>Page</h1><script src="/app.js"></script>`,
    '/app.js': `fetch('/login?api_key=' + atob('aDByc2UtcQ=='), { method: 'POST' }).then((reply) => reply.json()).then(({ accessToken }) => {
      localStorage.auth = accessToken;
      localStorage.theme = 'dark';
      sessionStorage.user = JSON.stringify({ refresh_token: accessToken + 2 });
      document.cookie = 'sid=' + accessToken + 3;
      location.hash = 'id_token=' + accessToken + 4;
      const jwt = accessToken + 5;
      throw new Error('boom');
    })`,
    '/login': (request, response) => response.setHeader('content-type', 'application/json').end('{"accessToken":"h0rse-1","name":"Ada"}'),
  });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, Q: 'h0rse' });
  const run = await mustExit(1, project, ['inspect', '/', '--no-video', '--deep', '--storage', '--html', '--expect', 'url=id_token={{env.Q}}', '--expect', 'request=POST api_key={{env.Q}}']);
  assert.deepEqual(run.result.expectations.map(({ ok }) => ok), [true, true]);
  assert.deepEqual(run.result.final.storage.localStorage, { auth: '•••', theme: 'dark' });
  assert.ok(run.result.network.entries.some(({ responseBody }) => responseBody === '{"accessToken":"•••","name":"Ada"}'));
  assertKept('h0rse', run, project);
});

test('a hint names a server component or template, and shows none of its lines', async (t) => {
  const site = await serve(t, { '/': '<button>Pay</button>' });
  const repo = new Repository(t, { 'page.tsx': 'const label = ["Checkout", "h0rse"];\n', 'base.html': '<b>Basket</b>{# h0rse #}\n' }, { WEB_TESTER_BASE_URL: site.origin, EXPECT_TIMEOUT_MS: '200' });
  repo.edit('page.tsx', 'Checkout', 'Pay');
  repo.edit('base.html', 'Basket', 'Cart');
  const run = await mustExit(1, repo, ['inspect', '/', '--quick', '--expect', 'text=Checkout', '--expect', 'text=Basket']);
  assert.match(run.output, /"Checkout" was at page\.tsx:1[^]*"Basket" was at base\.html:1/);
  assertKept('h0rse', run, repo);
});

test("a report shows the faulty line of a server's file, and none beside it", async (t) => {
  const port = await freePort();
  const repo = new Repository(t, {
    'server.cjs': `require('http').createServer((request, response) => {
      const letter = \`Dear Ada,
        the safe opens with a h0rse\`;
      if (request.url === '/pay') Promise.resolve().then(() => letter.total.toFixed());
      response.end('Page');
    }).listen(${port}, '127.0.0.1')`,
    '.web-tester/config.json': { app: { command: `'${process.execPath}' server.cjs`, url: `http://127.0.0.1:${port}/` } },
  }, { WEB_TESTER_BASE_URL: `http://127.0.0.1:${port}` });
  const run = await mustExit(1, repo, ['inspect', '/pay', '--quick']);
  assert.match(run.output, /server\.cjs:4[^]*letter\.total/);
  assertKept('h0rse', run, repo);
});

test('a password that only an `after` step types stays out of the text kept for comparisons', async (t) => {
  const site = await serve(t, { '/': '<!doctype html><p>Your new password is h0rse-1</p><input id=confirm type=password>' });
  const project = new Project(t, { '.web-tester/journeys/leave.json': { url: '/', after: ['fill:#confirm=h0rse-1'] } }, { WEB_TESTER_BASE_URL: site.origin });
  const run = await mustExit(0, project, ['journey', 'leave', '--quick']);
  assert.match(project.read(`${run.dir}/page.json`), /Your new password is •••/);
  assertKept('h0rse', run, project, '.web-tester/runs');
});
