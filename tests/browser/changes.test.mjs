// Which changed lines ran, and what impact learns from that, on plain files.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas } from '../support/cases.mjs';
import { changedFiles, Repository } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const inspect = (repo, ...args) => repo.run(['inspect', '/', '--serve', 'site', '--quick', ...args]);
const steps = (...list) => list.flatMap((step) => ['--step', step]);

/** Each line of these files that ends in the comment "yes", "no" or "part" must be so in the result. */
function assertMarked(result, files) {
  for (const [path, text] of Object.entries(files)) {
    const { ran, notRun, partlyRun } = changedFiles(result)[path];
    const judged = text.split('\n').map((line, index) => {
      const state = partlyRun?.includes(index + 1) ? 'part' : notRun.includes(index + 1) ? 'no' : ran.includes(index + 1) ? 'yes' : 'unknown';
      return line.replace(/(?<=\/[/*] )(yes|no|part)(?=( \*\/)?$)/, state);
    });
    assert.equal(judged.join('\n'), text, path);
  }
}

test('lines are judged in scripts, styles, workers and tabs, across navigations', async (t) => {
  const files = {
    'site/index.html': `<!doctype html><link rel="stylesheet" href="site.css">
<button onclick="go()">Go</button><a href="next.html">Next</a><script src="app.js"></script>
<script>
  if (location.hash) // yes
    document.title = 'hash'; // no
</script>`,
    'site/app.js': `const smile = '😀😀😀😀😀😀😀😀 é'; // yes
/* a comment
   is neither */
function go() { // yes
  if (smile.length > 99) { // yes
    return 1; // no
  } else { // yes
    new Worker('worker.js').onmessage = () => open('popup.html'); // yes
  }
  if (!smile) return 2; // part
  const name = smile ?? 'nobody'; // yes
  return \`a long // yes
    text for \${name}\`; // yes
}
function afterPopup() { // yes
  if (!smile) // yes
    return; // no
  document.body.append('closed'); // yes
}
const routes = [ // yes
  '/*',
];
const unused = function () {
  return 3; // no
};`,
    'site/worker.js': 'postMessage(1); // yes\nonmessage = () => {\n  close(); // no\n};\n',
    'site/popup.js': 'opener.setTimeout(opener.afterPopup, 200); // yes\nclose(); // yes\n',
    'site/next.js': 'if (!document.referrer) // yes\n  document.title = 1; // no\n',
    'site/mixed.js': 'document.title = 2; // yes\n// getServerSideProps reads sk-unseen\n',
    'site/elsewhere.js': 'console.log(1); // no\n',
    'site/site.css': `button { /* yes */
  color: green; /* yes */
  & b { color: red } /* no */
}
h1 { margin: 0 } /* yes */
@media (max-width: 300px) {
  button { color: blue } /* no */
}
.absent, /* no */
.missing { /* no */
  content: "}"; /* no */
}`,
  };
  const repo = new Repository(t, {
    'site/next.html': '<!doctype html><link rel="stylesheet" href="site.css"><h1>Next</h1><script src="next.js"></script><script src="mixed.js"></script>',
    'site/popup.html': '<script src="popup.js"></script>',
  });
  repo.write({ ...files, 'server.js': 'const key = "sk-unseen";\n', '.env.example': 'KEY=sk-unseen\n' });
  const run = await inspect(repo, ...steps('click:button', 'wait:text=closed', 'click:a', 'reload'));
  assert.equal(run.status, 0, run.output);
  assertMarked(run.result, files);
  assertHas(changedFiles(run.result)['server.js'], { observable: false, ran: [], notRun: [] });
  assert.match(run.stdout, /warning: changed line never ran: site\/app\.js:6\n/);
  assert.deepEqual(run.result.git, { commit: repo.git('rev-parse', 'HEAD').trim(), branch: 'main' });
  assert.deepEqual(repo.grep('sk-unseen', run.dir), []);
});

test('code that is under way while the run waits for its last timers is judged whole', async (t) => {
  const files = {
    'site/app.js': `const pause = () => new Promise((resolve) => setTimeout(resolve, 400)); // yes
async function save(fails) { // yes
  console.log(1); // yes
  await pause(); // yes
  if (fails === 2) // yes
    console.log(2); // no
  document.body.className = 'saved'; // yes
  try { // yes
    JSON.parse('{'); // yes
    console.log(3); // no
  } catch { // yes
    later(); // yes
  }
}
function later() { // yes
  console.log(4); // yes
}
function never() {
  console.log(5); // no
}`,
    'site/site.css': 'button { color: green } /* yes */\n.saved { color: blue } /* yes */\n.failed { color: red } /* no */\n',
  };
  const repo = new Repository(t, { 'site/index.html': '<!doctype html><link rel="stylesheet" href="site.css"><button onclick="save()">Save</button><script src="app.js"></script>' });
  repo.write(files);
  const run = await inspect(repo, ...steps('click:button'));
  assert.equal(run.status, 0, run.output);
  assertMarked(run.result, files);
});

test('a line after a throw never ran, whoever catches it', async (t) => {
  const files = {
    'site/app.js': `function fail(options) { // yes
  options.a.b; // yes
  console.log(1); // no
}
function caught() { // yes
  try { // yes
    fail({ // yes
      size: 1, // yes
    });
    console.log(2); // no
  } catch { // yes
    console.log(3); // yes
  }
  console.log(4); // yes
}
async function rejected() { // yes
  fail({}); // yes
  console.log(5); // no
}
function sometimes(text) { // yes
  JSON.parse(text); // yes
  console.log(6); // yes
}
caught(); // yes
rejected().catch(() => {}); // yes
new Promise((resolve, reject) => { // yes
  reject(1); // yes
  console.log(7); // yes
}).catch(() => {});
for (const text of ['1', '{']) try { sometimes(text); } catch {}
onclick = () => {
  fail({}); // yes
  console.log(8); // no
};`,
  };
  const repo = new Repository(t, { 'site/index.html': '<button>Go</button><script src="app.js"></script>' });
  repo.write(files);
  const run = await inspect(repo, ...steps('click:button'));
  assertMarked(run.result, files);
  assert.match(run.stdout, /site\/app\.js:2 in fail, a line you changed\n +> options\.a\.b;/);
});

test('skipped arguments, uncalled signatures and what an exception skips beyond a library never ran', async (t) => {
  const files = {
    'site/app.js': `const none = null, some = { log() {} };
none?.log(1); // part
none?.log( // yes
  2, // no
).next(3); // no
some?.log(4); // yes
document.title = none?.name; // yes
const idle = () => { // no
};
const waiting = async function (a) { // no
};
const called = (a) => { // yes
};
called(); // yes
const list = (none || []).map((item) => item); // part
function outer() { // yes
  each(() => none.name); // yes
  console.log(1); // no
}
try { // yes
  outer(); // yes
  console.log(2); // no
} catch {}
try { // yes
  guarded(() => none.name); // yes
  console.log(3); // yes
} catch {}`,
  };
  const repo = new Repository(t, {
    'site/index.html': 'Page<script src="node_modules/lib.js"></script><script src="app.js"></script>',
    'site/node_modules/lib.js': 'function each(call) { call(); }\nfunction guarded(call) { try { call(); } catch {} }\n',
  });
  repo.write(files);
  assertMarked((await inspect(repo)).result, files);
});

test('only the edited part of a line counts, and the flags choose the changes and their weight', async (t) => {
  const repo = new Repository(t, {
    'site/index.html': '<h1>Shop</h1><script src="app.js"></script>',
    'site/app.js': 'const sum = 5;\nif (sum > 100) console.log(0.9);\nif (sum > 200) console.log(0.5);\n',
  });
  repo.git('checkout', '--quiet', '-b', 'work');
  repo.edit('site/app.js', '100', '150');
  repo.edit('site/app.js', '0.5', '0.4');
  const [strict, off] = await Promise.all([inspect(repo, '--fail-on', 'unrun-changes'), inspect(repo, '--no-changes')]);
  assert.equal(strict.status, 1);
  assertHas(strict.result, { problems: [{ kind: 'unrun-changes', source: { file: 'site/app.js', line: 3 } }] });
  assert.deepEqual([off.result.changes, off.result.git.branch], [undefined, 'work']);

  repo.commit();
  const { ran, notRun } = changedFiles((await inspect(repo, '--changes', 'main')).result)['site/app.js'];
  assert.deepEqual([ran, notRun], [[2], [3]]);
  const wrong = await inspect(repo, '--changes', 'mian');
  assert.equal(wrong.status, 2);
  assert.match(wrong.stderr, /--changes: "mian" names no commit/);
});

test('a server that still has the old text is stale, and proves nothing', async (t) => {
  const old = 'const price = 10;\ndocument.title = price;\n';
  const site = await serve(t, { '/': '<link rel="stylesheet" href="/all.css"><h1>Shop</h1><script src="/static/app.js"></script>', '/static/app.js': old, '/all.css': 'a{top:0}html body{margin:40px}' });
  const repo = new Repository(t, { 'shop/static/app.js': old, 'styles/_page.scss': 'html {\n  body {\n    margin: 40px;\n  }\n}\n' });
  repo.edit('styles/_page.scss', '40px', '4px');
  repo.edit('shop/static/app.js', '10', '12');
  const run = await repo.run(['inspect', site.origin, '--quick']);
  assert.match(run.stdout, /1\. the server gives an older copy of shop\/static\/app\.js\n[^]*warning: the server may be stale: its styles\/_page\.scss differs/);
  assertHas(run.result.changes.files, Array(2).fill({ stale: true, ran: [], notRun: [] }));
});

test('a cached script is still counted on later loads, and in the pages of a sweep', async (t) => {
  const script = `if (location.search === '?4')\n  document.title = 'last';\nelse if (location.hash)\n  document.title = 'never';\n//${'x'.repeat(2000)}\n`;
  const site = await serve(t, {
    '/': '<script src="/app.js"></script>',
    '/app.js': (request, response) => response.setHeader('cache-control', 'max-age=600').end(script),
  });
  const repo = new Repository(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  repo.write({ 'app.js': script });
  const urls = ['/?1', '/?2', '/?3', '/?4'];
  for (const call of [['inspect', '/', '--quick', ...steps(...urls.map((url) => `goto:${url}`))], ['sweep', ...urls, '--concurrency', '1']]) {
    const { ran, notRun } = JSON.parse((await repo.run([...call, '--json'])).stdout).changes.files[0];
    assert.deepEqual([ran, notRun], [[1, 2, 3], [4]], call[0]);
  }
});

test('a suite merges its runs, and impact picks those that ran the change, with no rules', async (t) => {
  const page = (body) => `<!doctype html><link rel="stylesheet" href="site.css">${body}<script src="app.js"></script>`;
  const repo = new Repository(t, {
    'site/index.html': page('<button id="add" onclick="add()">Add</button><button id="pay" onclick="pay()">Pay</button>'),
    'site/about.html': page('<h1>About</h1>'),
    'site/site.css': 'h1 {\n  color: red;\n}\n',
    'site/app.js': `function add() {
  document.title = 'added';
}
function pay() {
  document.title = 'paid';
}
function refund() {
  document.title = 'refunded';
}
`,
    '.web-tester/journeys/add.json': { url: '/', steps: ['click:#add'] },
    '.web-tester/journeys/pay.json': { url: '/', steps: ['click:#pay'] },
  });
  const run = (...args) => repo.run([...args, '--serve', 'site']);
  await Promise.all([run('journey', '--all'), run('sweep', '/', '/about.html')]);
  assert.equal(repo.git('status', '--porcelain'), '');

  repo.edit('site/app.js', 'function add', '// Each of these sets the title.\n\nfunction add');
  repo.edit('site/app.js', "'paid';", "'paid';\n  missing();");
  repo.edit('site/app.js', 'refunded', 'returned');
  repo.edit('site/site.css', 'red', 'blue');
  const advisory = await run('impact', '--junit', '../impact.xml');
  assert.equal(advisory.status, 0);
  assert.deepEqual(advisory.stdout.split('\n').slice(0, 4), [
    '2 files changed since main',
    'journey pay: ran pay at site/app.js:8',
    'page /about.html: matched h1 at site/site.css:2',
    'not covered: site/app.js:11',
  ]);
  assert.match(advisory.stdout, /^FAIL 1 of 2 checks failed[^]*site\/app\.js:8 in pay/m);
  assert.match(repo.read('../impact.xml'), /<failure/);

  repo.edit('site/app.js', '\n  missing();', '');
  repo.edit('site/app.js', 'added', 'put in');
  repo.edit('site/app.js', 'paid', 'settled');
  const suite = await run('journey', '--all', '--json', '--fail-on', 'unrun-changes', '--allow', 'unrun-changes=.css');
  const { changes, problems, passed } = JSON.parse(suite.stdout);
  assert.deepEqual([suite.status, passed, changes.files[0].ran], [1, 2, [4, 7]]);
  assert.deepEqual(problems.map((problem) => problem.message), ['changed line never ran: site/app.js:10']);
});

test('impact runs what its rules name, each page once with all its packs', async (t) => {
  const when = ['site/**'];
  const repo = new Repository(t, {
    '.web-tester/impact-rules.json': {
      rules: [
        { when_changed_any: when, sweep: { urls: ['/'] } },
        { when_changed_any: when, sweep: { urls: ['/'], packs: ['has-h1'] } },
        { when_changed_any: when, health: { urls: ['/'], viewports: ['800x600'], failOn: 'never' } },
      ],
    },
  });
  repo.write({ 'site/index.html': '<!doctype html><p>No heading</p>' });
  const run = await repo.run(['impact', '--serve', 'site', '--strict', '--json']);
  assert.equal(run.status, 1, run.output);
  assert.deepEqual(JSON.parse(run.stdout).entries.map(({ kind, outcome, reasons }) => [kind, outcome, reasons.length]), [['page', 'failed', 2], ['health', 'passed', 1]]);
});
