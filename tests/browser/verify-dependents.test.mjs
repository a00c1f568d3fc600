// `verify` on edits whose harm lies in unchanged code, and on writes that take several steps.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const MONEY = "function money(sum) {\n  return '$' + sum;\n}\n";
const TAX = 'function tax(sum) {\n  return sum * RATES.vat.valueOf();\n}\n';
const SITE = {
  'index.html': `<!doctype html><h1>Shop</h1><img src=/logo.png alt="">
<button onclick="greet()">Hello there</button>
<button id=price>Price</button> <output></output>
<script src=/lib.js></script><script src=/app.js></script>`,
  'logo.png': 'A picture',
  'lib.js': `const UNITS = { weight: 'kg' };\nfunction boot() {\n  document.title = 'Shop';\n}\n${MONEY}function spare() {\n  return 1;\n}\nboot();\n`,
  'app.js': `const RATES = { vat: 2 };
function init() {
  price.onclick = () => {
    document.querySelector('output').textContent = money(tax(3)) + UNITS.weight.trim();
  };
}
${TAX}function greet() {
  document.title = 'No spare parts';
}
init();
`,
};

async function start(t, files) {
  const served = Object.keys(files).map((name) => [`/${name.replace(/(^index)?\.html$/, '')}`, (request, response) => response.end(repo.exists(name) ? repo.read(name) : '')]);
  const site = await serve(t, Object.fromEntries(served));
  const repo = new Repository(t, files, { WEB_TESTER_BASE_URL: site.origin });
  return Object.assign(repo, { site, verify: (...args) => repo.run(['verify', '--budget', '600', ...args]) });
}

for (const [what, edits, status, output] of [
  ['a deleted function that its file calls', [['app.js', TAX, '']], 1, /tax is not defined/],
  ['a deleted function that another file calls', [['lib.js', MONEY, '']], 1, /money is not defined/],
  ['a function that is commented out', [['app.js', TAX, `/*\n${TAX}*/\n`]], 1, /tax is not defined/],
  ['a constant that breaks its user', [['app.js', 'vat: 2', 'tva: 2']], 1, /reading 'valueOf'/],
  ['a constant that breaks another file', [['lib.js', 'weight:', 'mass:']], 1, /reading 'trim'/],
  ['a broken handler beside a new label', [['index.html', 'greet()">Hello there', 'gret()">Hello again']], 1, /gret is not defined/],
  ['a harmless handler', [['index.html', 'greet()">Hello there', 'greet(1)">Hello again']], 0, /^warning: a branch or handler may not have run: index.html:2$/m],
  ['a harmless constant', [['app.js', 'vat: 2', 'vat: 3']], 0, /^reached app.js:1: \/, click:.*Price/m],
  ['a harmless constant of another file', [['lib.js', "'kg'", "'lb'"]], 0, /^reached lib.js:1: \/, click:.*Price/m],
  ['a deleted function that nothing calls', [['lib.js', 'function spare() {\n  return 1;\n}\n', '']], 0, /^PASS/],
  ['a function that moves to another file', [['lib.js', MONEY, ''], ['app.js', TAX, MONEY + TAX]], 0, /^PASS/],
  ['a deleted function whose caller is out of reach', [['app.js', TAX, ''], ['index.html', 'id=price', 'id=price disabled']], 4, /^unproven: app.js no longer defines tax, which app.js:4 still uses$/m],
]) {
  test(`${what} gives exit ${status}`, async (t) => {
    const repo = await start(t, SITE);
    for (const edit of edits) repo.edit(...edit);
    const run = await repo.verify();
    assert.equal(run.status, status, run.output);
    assert.match(run.stdout, output);
  });
}

const LIMITS = 'export const LIMITS = {\n  most: 5,\n};\n';
for (const [how, limits, imports, use] of [
  ['under another name', LIMITS, "import { LIMITS as bounds } from './limits.js';", 'bounds.most'],
  ['through an index', 'const LIMITS = {\n  most: 5,\n};\nexport { LIMITS };\n', "import { LIMITS } from './all.js';", 'LIMITS.most'],
  ['on a line of its own', LIMITS, "import {\n  LIMITS,\n} from './limits.js';", 'LIMITS.most'],
  ['with its whole module', LIMITS, "import * as all from './limits.js';", 'all.LIMITS.most'],
  ['as a default', 'export default {\n  most: 5,\n};\n', "import bounds from './limits.js';", 'bounds.most'],
]) {
  test(`a constant that is imported ${how} is proved only by its use`, async (t) => {
    const html = '<button disabled>Count</button><script type=module src=/app.js></script>';
    const files = { 'index.html': html, 'limits.js': limits, 'all.js': "export * from './limits.js';\n", 'app.js': `${imports}\ndocument.querySelector('button').onclick = () => {\n  document.title = ${use} ?? 'none';\n};\n` };
    const repo = new Repository(t, files);
    const verify = async () => {
      repo.edit('limits.js', 'most: ', 'most: 1');
      return (await repo.run(['verify', '--serve', '.', '--budget', '600'])).stdout;
    };
    assert.match(await verify(), /^UNPROVEN [^]*^unproven: limits.js:2 sets \w+, but its use at app.js:[35] was not seen to run$/m);
    repo.commit({ 'index.html': html.replace(' disabled', '') });
    assert.match(await verify(), /^PASS [^]*^reached limits.js:2: \/, click:.*Count/m);
  });
}

test('a deleted picture is not called a change to the docs', async (t) => {
  const repo = await start(t, SITE);
  repo.git('rm', '--quiet', 'logo.png');
  assert.match((await repo.verify()).stdout, /^unproven: logo.png cannot be observed$/m);
});

test('an edit to CSS is not blamed for a script that threw already', async (t) => {
  const repo = await start(t, { 'index.html': '<link rel=stylesheet href=/site.css><p>Old</p><script>legacy()</script>', 'site.css': 'p {\n  color: red;\n}\n' });
  repo.edit('site.css', 'red', 'blue');
  assert.match((await repo.verify()).stdout, /^PASS [^]*^warning: \/ threw ReferenceError: legacy/m);
});

test('a GET that confirms a command, or sends one as a script, is stopped', async (t) => {
  const repo = await start(t, {
    'index.html': '<button id=ask>Delete</button><dialog id=box><button id=ok>OK</button></dialog><button id=old>Third</button><script src=/app.js></script>',
    'app.js': `ask.onclick = () => box.showModal();
ok.onclick = () => fetch('/rows?id=3');
old.onclick = () => document.head.append(Object.assign(document.createElement('script'), { src: '/rows/4/delete?callback=done' }));
function unused() {
  return 'never';
}
`,
  });
  repo.edit('app.js', 'never', 'not ever');
  const { dir } = await repo.verify();
  assert.deepEqual(repo.site.requests.filter(({ url }) => url.startsWith('/rows')).map(({ url }) => url), []);
  assert.deepEqual(repo.json(`${dir}/verify.json`).search.stopped.toSorted(), ['GET /rows', 'GET /rows/4/delete']);
});

test('a flow with a stopped write in an earlier step is not saved', async (t) => {
  const repo = await start(t, {
    'index.html': '<button id=first>First</button><button id=second hidden>Second</button><script src=/app.js></script>',
    'app.js': `first.onclick = () => {
  fetch('/rows', { method: 'POST' }).catch(() => {});
  second.hidden = false;
};
second.onclick = () => {
  document.title = 'Done';
};
`,
  });
  repo.edit('app.js', 'Done', 'Over');
  const { stdout } = await repo.verify('--save-journey', 'both');
  assert.match(stdout, /^PASS [^]*not sent: POST \/rows\n[^]*no journey was saved/);
  assert.ok(!repo.exists('.web-tester/journeys/both.json'));
});

test('a new heading does not vouch for the branch of a template below it', async (t) => {
  const render = (isOld) => (request, response) => {
    const [heading, , branch] = repo.read('cat.ejs').split('\n');
    response.writeHead(isOld && branch.includes('notes') ? 500 : 200).end(heading);
  };
  const site = await serve(t, { '/': '<a href=/cats/1>Tom</a> <a href=/cats/2>Max</a>', '/cats/1': render(false), '/cats/2': render(true) });
  const repo = new Repository(t, { 'cat.ejs': '<h1>Cat</h1>\n<% if (cat.isOld) { %>\n<p><%= cat.note %></p>\n<% } %>\n' }, { WEB_TESTER_BASE_URL: site.origin });
  repo.edit('cat.ejs', 'Cat', 'Meet the cat');
  repo.edit('cat.ejs', 'cat.note', 'cat.notes.first');
  const { stdout } = await repo.run(['verify', '--budget', '600']);
  assert.match(stdout, /500 from GET \/cats\/2/);
  assert.doesNotMatch(stdout, /^PASS/);
});

test("in a Nuxt app, a page's file may have a capital", async (t) => {
  const site = await serve(t, { '/': '<h1>Home</h1>', '/admin/Reports': '<h1>Reports</h1>' });
  const repo = new Repository(t, { 'pages/admin/Reports.vue': '<template><h1>Reports</h1></template>\n' }, { WEB_TESTER_BASE_URL: site.origin });
  const visits = async () => {
    repo.edit('pages/admin/Reports.vue', 'Reports', 'All Reports');
    await repo.run(['verify']);
    return site.requests.some(({ url }) => url === '/admin/Reports');
  };
  assert.equal(await visits(), false);
  repo.commit({ 'nuxt.config.ts': 'export default {};\n' });
  assert.equal(await visits(), true);
});
