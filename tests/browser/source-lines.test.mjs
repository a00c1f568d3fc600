// Errors, build errors and overflow in the project's own terms, with no dev server.
import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const SOURCE = 'export {};\n\nfunction save(cart: Cart) {\n  cart.items.length;\n}\n';
const SCRIPT = 'function save(c){c.items.length}';
const MAP = { version: 3, sources: ['../src/cart.ts'], sourcesContent: [SOURCE], mappings: 'AAEA,iBACE' };
const LIBRARY = { version: 3, sources: ['../node_modules/lib/index.js'], mappings: 'AAAA' };
const INLINE = '<!doctype html>\n<h1>{{ title }}</h1>\n<script>\n  const user = {{ user }};\n  setTimeout(() => user.name.first);\n</script>\n';
const PLAIN = 'const é = "😀";\nfunction log() {\n  console.error("logged");\n}\nlog();\n';
const overlay = (tag, inside) => `<script>document.documentElement.appendChild(document.createElement('${tag}')).attachShadow({ mode: 'open' }).innerHTML = ${JSON.stringify(inside)}</script>`;

cases([
  {
    name: 'errors resolve through inline and indexed maps, plain scripts and templates, after a navigation too',
    files: { 'src/cart.ts': SOURCE, 'app/static/plain.js': PLAIN, 'app/templates/page.html': INLINE },
    html: '<script src="/dist/inline.js"></script><script>save({})</script><script src="/dist/indexed.js"></script><script src="/static/plain.js"></script>',
    routes: {
      '/dist/inline.js': `${SCRIPT}\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(MAP))}`,
      '/dist/indexed.js': `function read(c){return c.missing.deep}\nfunction save(c){read(c)}\nsave({})\n//# sourceMappingURL=indexed.json`,
      '/dist/indexed.json': { version: 3, sections: [LIBRARY, MAP].map((map, line) => ({ offset: { line, column: 0 }, map })) },
      '/static/plain.js': PLAIN,
      '/page': INLINE.replace('{{ title }}', 'Two\nlines').replace('{{ user }}', '{}'),
    },
    steps: ['goto:/page'],
    status: 1,
    output: [/src\/cart\.ts:4 in save\n +> cart\.items\.length;/, /app\/templates\/page\.html:5/],
    result: {
      pageErrors: [
        { source: { file: 'src/cart.ts', line: 4, column: 3 } },
        { message: /deep/, source: { file: 'src/cart.ts', line: 4 } },
        { source: { file: 'app/templates/page.html', line: 5, column: 30 } },
      ],
    },
    check: ({ result }) => assert.deepEqual(result.console.entries.find((entry) => entry.text === 'logged').source, { file: 'app/static/plain.js', line: 3, column: 11 }),
  },
  {
    name: 'a map is not loaded without an error, nor an overlay for a runtime error taken for a build error',
    html: `<p>Cart</p><script src="/app.js"></script>${overlay('nextjs-portal', '<p id="nextjs__container_errors_label">Console Error</p>')}`,
    routes: { '/app.js': `${SCRIPT}\n//# sourceMappingURL=app.js.map` },
    check: (run, { site }) => assert.deepEqual(site.requests.map((request) => request.url).filter((url) => url.includes('app')), ['/app.js']),
  },
  {
    name: 'a build error ends the run at once, with its line',
    files: { 'src/cart.ts': SOURCE },
    html: overlay('vite-error-overlay', '<pre class="message-body">Unexpected token\n ╭─[ src/cart.ts:4:3 ]</pre>'),
    steps: ['click:#never'],
    status: 1,
    output: /^1\. build error: Unexpected token\n +src\/cart\.ts:4\n/m,
    result: { problems: { length: 1 }, steps: [{ skipped: true }] },
  },
  {
    name: "--deep's frames and the rule behind an overflow get their lines",
    files: {
      'index.html': '<!doctype html><link rel="stylesheet" href="site.css"><main><table><td>Wide</table></main><script src="app.js"></script>',
      'app.js': '\nfunction total(cart) {\n  return cart.sum.value;\n}\ntotal({});\n',
      'site.css': 'table {\n  min-width: 100px;\n}\n\nmain table {\n  color: red;\n  min-width: 2000px;\n}\n',
    },
    flags: ['--serve', '.', '--deep'],
    status: 1,
    output: /site\.css:7\n +> min-width: 2000px;/,
    result: { deepErrors: [{ source: { file: 'app.js', line: 3 } }], overflow: { source: { file: 'site.css', line: 7 } } },
  },
]);
