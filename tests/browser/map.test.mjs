import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { assertHas } from '../support/cases.mjs';
import { BIN, Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

const page = (body) => `<!doctype html><title>Shop</title>${body}`;
const links = (...paths) => paths.map((path) => `<a href="${path}">Go</a>`).join(' ');
const redirect = (location) => (request, response) => response.writeHead(302, { location }).end();
const card = (id) => `<a href="/products/${id}"><img alt="Item" width=9 height=9></a>`;
const PRESET = '.web-tester/urls-map.txt';
const RECIPES = '.web-tester/instructions/recipes.md';

async function setUp(t, routes, files) {
  const site = await serve(t, routes);
  const project = new Project(t, files, { WEB_TESTER_BASE_URL: site.origin });
  async function map(status, ...args) {
    const run = await project.run(['map', ...args]);
    assert.equal(run.status, status, run.output);
    return { ...run, json: run.dir && JSON.parse(fs.readFileSync(join(run.dir, 'map.json'), 'utf8')) };
  }
  const asked = () => site.requests.map(({ url }) => url).filter((url) => !/favicon|sitemap|robots/.test(url)).sort();
  return { site, project, map, asked };
}

const presetLines = (project) => project.read(PRESET).split('\n').filter((line) => /^[^#]/.test(line)).map((line) => line.replace(/\s+/g, ' '));

test('map classifies and folds a site, and all that it writes runs as written', async (t) => {
  const odd = "/it's;$(touch${IFS}x)?a=1&b={{env.HOME}}";
  const product = page('<main hidden></main><h1>Product</h1>');
  const { site, project, map } = await setUp(t, {
    '/sitemap.xml': '<urlset><url><loc>https://shop.example.test/search</loc></url></urlset>',
    '/': page(`<header>Top</header>${links('/products', '/contact', '/login', '/gone', odd)}<footer>End</footer>`),
    '/products': page(`<main>${[1, 22, 33, 44].map(card).join('')}</main>`),
    '/products/1': product,
    '/products/22': product,
    '/products/33': product,
    '/search': page('<form action=/reply><input type=search name=body></form>'),
    '/login': page('<form method=post action=/reply?login><input name=user><input type=password name=pass><input type=submit></form>'),
    '/contact': page(`<form method=post action=/reply?contact>
      <input type=hidden name=action value=send><input id=only-id required onchange="this.name='id'"><input name='a"]=b{{unique}}' type=email required>
      <input name=code pattern="[0-9]{4}" required><input name=age type=number min=18><input name=kept value=mine><input name=trap style="position:absolute;left:-999px">
      <select name=topic required><option value="">Pick<option>sales</select><input type=checkbox name=terms required>
      <input type=radio name=by value=mail required><input type=radio name=by value=phone><textarea name=message minlength=20></textarea>
      <input class=filter><button type=button>Help</button><button name=discard>Discard</button><button>Send</button></form>
      <form method=post action=/reply?danger><input name=confirm><button>Delete my account</button></form>
      <form method=post action=/reply?danger><input name=note><select name=do required><option><option>delete_selected</select><button>Go</button></form>`),
    "/it's;$(touch$%7BIFS%7Dx)": page('Odd'),
  }, { [RECIPES]: 'Mine\n' });

  const run = await map(0);
  assert.ok(site.requests.every(({ method, url }) => method === 'GET' && !url.startsWith('/reply')));
  assert.match(run.stdout, /^Mapped 10 pages as 8 routes: 1 home, 1 list, 1 detail, 1 form, 1 auth, 1 search, 1 content, 1 error/);
  assert.match(run.stdout, /warning: \/gone answered 404 \(linked from \/\)/);
  assertHas(run.json, { mapId: /^map-/, baseUrl: site.origin, pageCount: 10, routeCount: 8 });
  assertHas(run.json.groups[2], { template: '/products/:id', type: 'detail', count: 3, representative: '/products/1', ok: true, paths: ['/products/1', '/products/22'] });
  assertHas(run.json.pages.find(({ path }) => path === '/login'), {
    url: `${site.origin}/login`, finalPath: '/login', status: 200, title: 'Shop', ok: true, depth: 1, hasHeader: false, h1: null, passwordFields: 1, internalLinks: [],
    forms: [{ action: '/reply?login', method: 'post', fields: [{ name: 'user', type: 'text', tag: 'input', required: false }] }], screenshot: /login\.jpg$/,
  });
  assert.deepEqual(presetLines(project), [
    '/ #pack=homepage', '/products #pack=has-main', '/products/1 #pack=has-h1 # 3 pages share /products/:id', '/contact', '/login', '/search',
    "/it's;$(touch$%7BIFS%7Dx)?a=1&b=%7B%7Benv.HOME%7D%7D",
  ]);

  const sweep = await project.run(['sweep', '--preset', 'map']);
  assert.match(sweep.output, /^PASS 7 pages/);

  const recipes = project.read(RECIPES).match(/^web-tester inspect .*/gm);
  assert.ok(project.read(RECIPES).startsWith('Mine\n\n<!-- web-tester:map:start -->'));
  assert.equal(recipes.length, 7);
  const script = [recipes[0], recipes[6]].join(' && ').replaceAll('web-tester inspect', '"$0" inspect');
  await promisify(execFile)('sh', ['-c', script, BIN], { cwd: project.dir, env: project.env });

  assert.deepEqual(fs.readdirSync(project.path('.web-tester/journeys')), ['contact-form.json', 'login-form.json', 'search-form.json']);
  assertHas(project.json('.web-tester/journeys/login-form.json'), {
    url: '/login', failOn: 'http-5xx', session: false,
    steps: ['wait:networkidle', 'fill:input[name="user"]=testuser', 'fill:input[name="pass"]=Sample-passw0rd', 'click:input[type=submit]'],
  });
  const journeys = await project.run(['journey', '--group', 'draft']);
  assert.equal(journeys.status, 0, journeys.output);
  assert.deepEqual(Object.fromEntries(new URLSearchParams(site.requests.find(({ url }) => url === '/reply?contact').body)), {
    action: 'send', id: 'test', 'a"]=b{{unique}}': 'test@example.com', code: '1234', age: '18', kept: 'mine', trap: '',
    topic: 'sales', terms: 'on', by: 'mail', message: 'A test message.A tes',
  });
  assert.ok(site.requests.some(({ url }) => url === '/reply?body=test'));
});

test('map opens no link that signs out, deletes, downloads or leaves the subtree', async (t) => {
  const elsewhere = await serve(t, {});
  const { map, asked } = await setUp(t, {
    '/sitemap.xml': '<urlset><url><loc>/docs/sign_out</loc></url><url><loc>/docs/bye</loc></url><url><loc>/blog</loc></url></urlset>',
    '/docs': page(`${links('/', '/docs-old', '/docs/logout', '/docs/x?action=delete', '/docs/a.pdf', '/docs/data', '/docs/export', '/docs/hop', '/docs/bye', '/docs/1#part', `${elsewhere.origin}/docs/a`)}
      <a href=/docs/bye>Log out</a> <a href=/docs/zap aria-label="Remove item">×</a> <a href=/docs/reset-all data-confirm=Sure?>Go</a>
      <a href=/docs/1 data-method=delete>Delete</a> <a href=/docs/2 data-turbo-method=post>Like</a> <a href="#">Sign out</a>`),
    '/docs/1': page('One'),
    '/docs/data': { rows: [] },
    '/docs/export': (request, response) => response.setHeader('content-disposition', 'attachment').end('rows'),
    '/docs/hop': redirect('/logout'),
  });
  const run = await map(0, '/docs', '--no-screenshots');
  assert.deepEqual(asked(), ['/docs', '/docs/1', '/docs/data', '/docs/export', '/docs/hop']);
  assert.equal(elsewhere.requests.length, 0);
  assert.deepEqual(run.json.pages.map(({ path }) => path), ['/docs', '/docs/1']);
  assert.equal(run.json.skipped.length, 10);
  assert.deepEqual(fs.readdirSync(run.dir), ['map.html', 'map.json']);
});

test('map obeys its limits, and keeps what people wrote', async (t) => {
  const form = (name) => page(`<header><form><input name=q></form></header><form><input name=${name}><button>Save</button></form>`);
  const { project, map } = await setUp(t, {
    '/sitemap.xml': '<urlset><url><loc>/c</loc></url></urlset>',
    '/': page(links('/n/1', '/n/2', '/a', '/b', '/secret')),
    '/a': form('a') + links('/deep'),
    '/b': `${form('b')}<form><input type=password name=new><input type=password name=again><button>Save</button></form>
      <form><input name=user value=ada><input name=city><input type=password name=new><button>Save</button></form>`,
    '/n/1': page('One'),
  }, { [PRESET]: '/mine\n', '.web-tester/notes.md': '# Notes\n', '.web-tester/journeys/a-form.json': '{"url": "/mine"}', '.web-tester/journeys/a-form-2.json': '{broken' });

  const first = await map(0, '--no-sitemap', '--depth', '1', '--per-template', '1', '--exclude', 'secret', '--max-journeys', '2');
  assert.deepEqual(first.json.pages.map(({ path }) => path), ['/', '/a', '/b', '/n/1']);
  assert.match(first.stdout, /left 1 form without a draft[^]*kept 2 journeys/); // those that set a password are not counted
  assert.equal(project.json('.web-tester/journeys/a-form.json').url, '/mine');
  assert.equal(fs.readFileSync(join(first.dir, 'urls-map.earlier.txt'), 'utf8'), '/mine\n');
  assert.ok(project.exists('.web-tester/recipes.md') && !project.exists('.web-tester/instructions'));

  const second = await map(0, '--filter', '^/[a-c]$', '--limit', '2', '--force');
  assert.deepEqual(second.json.pages.map(({ path }) => path).sort(), ['/a', '/c']);
  assert.match(second.stdout, /stopped at --limit, with 1 more page/);
  assert.equal(project.json('.web-tester/journeys/a-form.json').url, '/a');
  assert.equal(project.read('.web-tester/journeys/a-form-2.json'), '{broken');
  assert.equal(project.read('.web-tester/recipes.md').match(/map:start/g).length, 1);
});

test('map follows the routes of a single-page app at another address than the base URL', async (t) => {
  const app = page(`<h1></h1>${links('#/', '#/users/7', '#top')}<script>document.querySelector('h1').append(location.hash || 'Home')</script>`);
  const { site, project, map } = await setUp(t, { '/': app, '/sitemap.xml': app });
  const run = await map(0, site.otherOrigin);
  assert.deepEqual(run.json.pages.map(({ h1, template }) => [h1, template]), [['Home', '/'], ['#/users/7', '/#/users/:id']]);
  assert.deepEqual(run.json.warnings, []);
  assert.deepEqual(presetLines(project), [`${site.otherOrigin}/ #pack=has-h1`, `${site.otherOrigin}/#/users/7 #pack=has-h1`]);
});

test('a long blog does not crowd the rest of the site out of the limit', async (t) => {
  const posts = [...'abcdefghijkl'].map((slug) => `/blog/${slug}`);
  const { map } = await setUp(t, { '/': page(links(...posts, '/help')), '/help': page(links('/help/deep/page')) });
  const run = await map(0, '--limit', '14', '--no-screenshots', '--concurrency', '2');
  assert.deepEqual(run.json.pages.slice(-3).map(({ path }) => path), ['/blog/j', '/help/deep/page', '/blog/k']);
});

test('map signs in with the user name and password of the base URL', async (t) => {
  const locked = (body) => (request, response) => (request.headers.authorization === `Basic ${btoa('ada:opensesame')}`
    ? response.end(page(body)) : response.writeHead(401, { 'www-authenticate': 'Basic' }).end('Locked'));
  const { site, project, map } = await setUp(t, { '/': locked(links('/a')), '/a': locked('A') });
  project.env.WEB_TESTER_BASE_URL = site.origin.replace('//', '//ada:opensesame@');
  await map(0);
  assert.deepEqual(presetLines(project), ['/', '/a']);
  assert.deepEqual(project.grep('opensesame'), []);
});

test('a site that is down leaves the earlier map alone', async (t) => {
  const { project, map } = await setUp(t, { '/': (request, response) => response.writeHead(500).end('Down') }, { [PRESET]: '/good\n' });
  assert.match((await map(1)).stdout, /\/ answered 500\nno page loaded/);
  assert.match((await map(1, `127.0.0.1:${await freePort()}`)).stderr, /cannot crawl .*refused/i);
  assert.equal(project.read(PRESET), '/good\n');
});
