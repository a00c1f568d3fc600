// A server that gives an older copy of a changed file fails the run, and no other server does.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { mustExit } from '../support/flows.mjs';
import { changedFiles, Repository } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const messages = (findings) => findings.map(({ kind, message }) => `${kind}: ${message}`);
const older = (path) => `stale-code: the server gives an older copy of ${path}`;
const mapped = (name, source) => `${source}//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify({ version: 3, sources: [name], sourcesContent: [source], mappings: 'AAAA' }))}`;
const LONG = 'var a = 1;\nvar b = 2;\nvar c = 3;\n';

/** `files` gives each path its committed text, its text now, and what the server has at /s/NAME. */
async function setUp(t, files, routes = {}) {
  const entries = Object.entries(files);
  const url = (path) => `/s/${path.split('/').pop().replace('.ts', '.js')}`;
  const tags = entries.map(([path]) => (path.endsWith('.css') ? `<link rel=stylesheet href=${url(path)}>` : `<script src=${url(path)}></script>`));
  const site = await serve(t, { '/': `<!doctype html><h1>Shop</h1>${tags.join('')}`, ...Object.fromEntries(entries.map(([path, texts]) => [url(path), texts[2]])), ...routes });
  const repo = new Repository(t, Object.fromEntries(entries.map(([path, texts]) => [path, texts[0]])), { WEB_TESTER_BASE_URL: site.origin });
  repo.write(Object.fromEntries(entries.map(([path, texts]) => [path, texts[1]])));
  return repo;
}

describe('stale code', { concurrency: true }, () => {
  test('an older copy fails, however short, and --allow excuses it', async (t) => {
    const repo = await setUp(t, {
      'web/added.js': ['a=1\n', 'a=1\nb=2\n', 'a=1\n'],
      'web/between.js': [`${LONG}d = 4;\n`, `${LONG}d = 6;\n`, `${LONG}d = 5;\n`],
      'web/excused.js': ['e=1\n', 'e=2\n', 'e=1\n'],
      'web/look.css': ['h1{top:0}\n', 'h1{top:1px}\n', 'h1{top:0}\n'],
      'web/short.js': ['x=1\n', 'x=2\n', 'x=1\n'],
      'web/typed.ts': ['y=1\n', 'y=2\n', mapped('typed.ts', 'y=1\n')],
    });
    const { result } = await mustExit(1, repo, ['inspect', '/', '--quick', '--allow', 'stale-code=excused']);
    assert.deepEqual(messages(result.problems), ['added.js', 'between.js', 'look.css', 'short.js', 'typed.ts'].map((name) => older(`web/${name}`)));
  });

  test('an older page fails a sweep', async (t) => {
    const site = await serve(t, { '/': '<h1>Old</h1>\n' });
    const repo = new Repository(t, { 'index.html': '<h1>Old</h1>\n' }, { WEB_TESTER_BASE_URL: site.origin });
    repo.edit('index.html', 'Old', 'New');
    assert.match((await mustExit(1, repo, ['sweep', '/'])).output, /older copy of index\.html/);
  });

  test('a slow watcher is waited for, and the errors of the older code do not count', async (t) => {
    const [before, now] = ['missing();\n', 'document.title = "new";\n'];
    let requests = 0;
    const repo = await setUp(t, { 'web/app.js': [before, now, (request, response) => response.setHeader('cache-control', 'max-age=600').end(++requests > 2 ? now : before)] });
    const { result } = await mustExit(0, repo, ['inspect', '/', '--quick', '--expect', 'title=new']);
    assert.deepEqual([changedFiles(result)['web/app.js'].ran, result.warnings], [[1], []]);
  });

  test('code that the server rewrites, and a file that is untouched, do not fail', async (t) => {
    const repo = await setUp(t, {
      'web/filled.js': [`${LONG}v = "1.0";\n`, `${LONG}v = "__VERSION__";\n`, `${LONG}v = "1.0";\n`],
      'web/minified.js': [LONG, `${LONG}var d = 4;\n`, 'var a=1,b=2,c=3,d=4;'],
      'web/stripped.js': [LONG, `${LONG}// A note.\n`, LONG],
      'web/quiet.js': [LONG, `${LONG}a++;\nconsole.log(a);\n`, `${LONG}a++;\n`],
      'web/untouched.js': [LONG, LONG, LONG.replace('3', '4')],
    });
    await mustExit(0, repo, ['inspect', '/', '--quick']);
  });
});

for (const [before, after, isProof] of [
  ['color: green', 'color: teal', true],
  ['margin: 0 4px', 'margin: 0 6px', true],
  ['color: #fff', 'color: white', false],
  ['color: gray', 'color: grey', false],
  ['margin: 16px', 'margin: 1rem', false],
]) {
  test(`a component's styles with "${before}" for "${after}" ${isProof ? 'fail as stale' : "may be a tool's work"}`, async (t) => {
    const repo = new Repository(t, { 'src/Note.vue': `<template><p class="note">Hello</p></template>\n<style scoped>\n.note {\n  ${before};\n}\n</style>\n` });
    const name = `${repo.path('src/Note.vue')}?vue&type=style&index=0&lang.css`;
    const site = await serve(t, { '/': `<p class=note data-v-1>Hello</p><script>
      const style = Object.assign(document.createElement('style'), { textContent: '.note[data-v-1] { ${before}; }' });
      style.dataset.viteDevId = ${JSON.stringify(name)};
      document.head.append(style)</script>` });
    repo.edit('src/Note.vue', before, after);
    const { stdout } = await repo.run(['inspect', site.origin, '--quick']);
    assert.match(stdout, isProof ? /^FAIL [^]*^1. the server gives an older copy of src\/Note.vue$/m : /^PASS [^]*the server may be stale/);
  });
}
