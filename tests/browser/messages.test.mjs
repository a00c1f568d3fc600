// A failure names the right step, the right line and the right cause.
import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

// The reply comes only once the test's next step has long been waiting.
const LATE = {
  html: `<button id=save onclick="fetch('/late').then(() => { next.hidden = false; missing(); })">Save</button><button id=next hidden onclick="this.remove()">Next</button>`,
  routes: { '/late': (request, response) => setTimeout(() => response.end('ok'), 400) },
  status: 1,
  output: /step 1 click:#save threw ReferenceError: missing is not defined/,
  result: { pageErrors: [{ step: 1 }], steps: { 1: { pageErrors: [] } } },
};

cases([
  { name: 'an error of an async handler is not blamed on a wait', ...LATE, steps: ['click:#save', 'wait:#next'] },
  { name: 'nor on a click that was waiting for its element', ...LATE, steps: ['click:#save', 'click:#next'] },
  {
    name: 'an error with no stack gets no line',
    html: '<script src=/app.js></script>',
    routes: { '/app.js': "fetch('/').then((reply) => reply.json());" },
    status: 1,
    check: ({ result }) => assert.deepEqual(result.problems.map(({ kind, details, source }) => [kind, details, source]), [['page-errors', [], undefined]]),
  },
  {
    name: 'a script that cannot be parsed keeps its first line',
    html: '<script src=/app.js></script>',
    routes: { '/app.js': '<html>' },
    status: 1,
    output: /app\.js:1/,
  },
  {
    name: "eval prints a DOMRect's fields",
    html: '<p>Page',
    steps: ['eval:({ box: new DOMRect(1, 2, 3, 4) })'],
    result: { steps: [{ evalResult: { box: { x: 1, y: 2, width: 3, bottom: 6 } } }] },
  },
  {
    name: 'a slow selector is not blamed on a script of the page',
    html: `<p>${'a'.repeat(60)}!`,
    env: { STEP_TIMEOUT_MS: '300' },
    steps: ['click:text=/^(a+)+$/'],
    status: 1,
    output: /got no answer from the page in time/,
  },
  {
    name: 'a tab that opened a download costs no wait for a picture',
    html: '<a target=_blank href=/receipt>Receipt</a>',
    routes: { '/receipt': (request, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('Paid') },
    steps: ['click:a', 'try:tab:last'],
    result: { warnings: [] },
  },
]);
