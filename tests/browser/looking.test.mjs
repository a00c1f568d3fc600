// The steps that read: text, look and styles.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { cases } from '../support/cases.mjs';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { Repository } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const outputs = (run) => run.result.steps.map(({ output }) => output);
const prints = (...wanted) => (run) => assert.deepEqual(outputs(run), wanted.map((lines) => lines?.join('\n')));
const pictures = (run) => [...run.stdout.matchAll(/^(?:step \d+ )?picture: (\/.*)$/gm)].map(([, path]) => fs.readFileSync(path));
const sizeOf = (png) => `${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`;
const css = (text) => (request, response) => response.writeHead(200, { 'content-type': 'text/css' }).end(text);

/** A `check` that the output of each step has a line that matches each of its patterns. */
const says = (...wanted) => (run) => wanted.forEach((patterns, at) => [patterns].flat().forEach((pattern) => assert.match(outputs(run)[at], new RegExp(pattern, 'm'))));

const SWATCH = '<p class=swatch style="width: 90px; height: 40px; margin: 0; background: linear-gradient(red 50%, blue 50%)"></p>';

cases([
  {
    name: 'text keeps the structure, and leaves out what cannot be seen',
    html: `<h1>Your <b>cart</b></h1><p hidden>Secret<p style="color: white">Pale<div style="height: 0; overflow: hidden">Folded</div>
      <ul><li><p>Tea<p>Green<ul><li>Sencha</ul><li hidden>Gone<li>Pot</ul>
      <table><tr><th>Item<th>Price<tr><td><div>Tea</div><div>loose</div><td>$4<tr><td><td>$9</table>
      <label>Name <input value=Ada></label> <input type=password value=hunter22> <label><input type=checkbox checked> Gift</label>
      <pre>one\ntwo\u001b[31m</pre><iframe id=pay srcdoc="<h2>Card</h2>"></iframe>`,
    steps: ['text', 'text:li', 'text:#pay'],
    check: prints(
      ['# Your cart', '- Tea', 'Green', '  - Sencha', '- Pot', '| Item | Price |', '| Tea loose | $4 |', '| | $9 |', 'Name [Ada] [•••] [x] Gift', 'one', 'two', '(in #pay >> body)', '## Card'],
      ['- Tea', 'Green', '  - Sencha', '- Pot'],
      ['## Card'],
    ),
  },
  {
    name: 'text is bounded, and puts an open dialog first',
    html: `${'<p>A line of the page'.repeat(2000)}<dialog>Sure?</dialog><script>document.querySelector('dialog').showModal()</script>`,
    steps: ['text'],
    check: (run) => {
      assert.match(outputs(run)[0], /^\(in a dialog\)\nSure\?\n\(behind it\)\nA line[^]*\n… \d+ more lines; text:SELECTOR shows one part$/);
      assert.ok(Buffer.byteLength(outputs(run)[0]) <= 4000);
    },
  },
  {
    name: 'look pictures the window or an element, wherever it is, and leaves the page as it was',
    html: `<meta name=viewport content="width=device-width"><body style="margin: 0">${SWATCH}
      <div id=pane style="height: 80px; overflow: auto"><div style="height: 500px"></div>${SWATCH}</div>
      <div id=tall style="width: 200px; height: 3000px">Tall</div><iframe srcdoc='<div style="height: 600px"></div>${SWATCH}'></iframe>`,
    steps: ['look', 'look:.swatch >> nth=0', 'look:#pane .swatch', 'look:iframe >> .swatch', 'look:#tall'],
    expect: ['js=scrollY + pane.scrollTop + frames[0].scrollY === 0'],
    check: (run) => {
      const [window, first, inPane, inFrame, tall] = pictures(run);
      const { width, height } = run.result.viewport;
      assert.deepEqual([window, first, tall].map(sizeOf), [`${width}x${height}`, '90x40', '200x3000']);
      assert.ok(first.equals(inPane) && first.equals(inFrame));
    },
  },
  {
    name: 'a picture taken just after a pane scrolled shows its new place',
    html: `<body style="margin: 0">${SWATCH}${`<div style="height: 80px; overflow: auto"><div style="height: 500px"></div>${SWATCH}</div>`.repeat(8)}`,
    steps: Array.from({ length: 9 }, (_, at) => `look:.swatch >> nth=${at}`),
    check: (run) => {
      const [first, ...inPanes] = pictures(run);
      assert.deepEqual(inPanes.map((picture) => picture.equals(first)), Array(8).fill(true));
    },
  },
  {
    name: "look is at CSS size on a phone, where screenshot keeps the device's pixels",
    html: `<meta name=viewport content="width=device-width">${SWATCH}`,
    flags: ['--device', 'mobile'],
    steps: ['look', 'look:.swatch', 'screenshot'],
    check: (run) => assert.deepEqual(pictures(run).map(sizeOf), ['412x915', '90x40', '1082x2402']),
  },
  {
    name: 'a failed run prints the path of its picture',
    html: '<p>Page',
    env: { STEP_TIMEOUT_MS: '300' },
    steps: ['look:#missing'],
    status: 1,
    output: /^picture: \/.*01-error-look\.png$/m,
    check: (run) => assert.equal(pictures(run).length, 1),
  },
  {
    name: 'styles says why a declaration lost',
    html: `<style>
      @layer base, theme;
      @layer theme { .a { color: red } .b { color: red !important } }
      @layer base { #a { color: blue } .b { color: blue !important } }
      .c { margin-inline-start: 1px } .c { margin: 2px }
      .d { color: red; colr: red; top: 1px; background: var(--brand) }
      </style><p class=a id=a>A<p class=b>B<p class=c>C<p class=d style="color: blue">D</p><div class=d><button>E</button></div>`,
    steps: ['styles:.a', 'styles:.b', 'styles:.c', 'styles:p.d'],
    check: says(
      /^lost: color: blue \(#a\) to color: red \(\.a\), since layer theme comes after base$/,
      /^lost: color: red !important \(\.b\) to color: blue !important/,
      /^lost: margin-inline-start: 1px \(\.c\) to margin: 2px \(\.c\), by coming earlier$/,
      [/^lost: color: red \(\.d\) to color: blue \(inline style\)/, /^not valid: colr: red/, /^top: 1px, which does nothing with position: static/, /^background: var\(--brand\), but --brand is not set/],
    ),
  },
  {
    name: 'styles says what hides, clips or covers an element',
    html: `<style>
      .card { position: relative; height: 50px; overflow: hidden } .pane { position: relative; height: 50px; overflow-x: auto }
      .menu { position: absolute; top: 30px; height: 100px; width: 100px } .shut { display: none }
      header { position: relative; z-index: 1; height: 20px } #tip { position: absolute; z-index: 99; height: 40px; width: 40px }
      main { position: relative; z-index: 2; height: 50px; background: white }
      </style><div class=card><div class=menu>A</div><div id=free style="position: fixed; right: 0; height: 90px">F</div></div><div class=pane><div class=menu>B</div></div>
      <div class=shut><p>C</p></div><div style="height: 2000px"></div><header><div id=tip>D</div></header><main></main>`,
    steps: ['styles:.card .menu', 'styles:.pane .menu', 'styles:.shut p', 'styles:#tip', 'styles:#free'],
    check: says(
      [/^div\.menu: 100x100 at 8,38, block, absolute$/, /^clipped by div\.card, which cuts off 80 px at the bottom; from overflow: hidden \(\.card\)$/],
      /^clipped by div\.pane, which must be scrolled for 80 px at the bottom; from overflow-x: auto/,
      /^not seen: display: none on div\.shut; from display: none \(\.shut\)$/,
      [/^50% covered by main; from z-index: 2/, /^its z-index counts only inside header; from z-index: 1/],
      /^div#free.*\nheight: 90px/,
    ),
  },
]);

test('styles names lines, a changed declaration that lost and a class with no rule, in 1,200 bytes', async (t) => {
  const other = await serve(t, { '/kit.css': css('.kit:hover { color: pink } .wide { width: 300px }') });
  const many = Array.from({ length: 60 }, (_, at) => `.buy { ${['margin', 'padding', 'scroll-margin', 'scroll-padding'][at % 4]}-${['top', 'right', 'bottom', 'left'][(at >> 2) % 4]}: ${at}px }`);
  const repo = new Repository(t, {
    'index.html': `<!doctype html><link rel=stylesheet href=app.css><link rel=stylesheet href=${other.origin}/kit.css>
      <div id=cart><button class="buy kit wide w-1/2 primry">Buy</button><button id=plain>Back</button></div>`,
    'app.css': `#cart .buy {\n  color: blue;\n}\n.buy {\n  color: gray;\n}\n#cart {\n  font-size: 20px;\n}\n.primary, :is(.w-1\\/2) > b { color: red }\n${many.join('\n')}\n`,
  });
  repo.edit('app.css', 'gray', 'red');
  repo.edit('app.css', 'font-size: 20px', 'font-size: 30px');
  const run = await mustExit(0, repo, ['inspect', '/', '--serve', '.', '--quick', ...flowFlags(['styles:.buy', 'styles:#plain'], [])]);
  says(
    [/^lost: color: red \(\.buy, app\.css:5, changed\) to color: blue \(#cart \.buy, app\.css:2\), by specificity$/, /^width: 300px \(\.wide, served as kit\.css:1\)$/, /^… and \d+ more$/],
    /^lost: font-size: 30px \(inherited from #cart, app\.css:8, changed\) to font-size: .*the browser's own\), since it is only inherited$/,
  )(run);
  assert.deepEqual(outputs(run)[0].match(/^no rule.*/gm), ['no rule matches the class primry; did you mean primary?']);
  assert.ok(Buffer.byteLength(outputs(run)[0]) <= 1200);
});

test('a page that stays open prints the paths of its pictures too', async (t) => {
  const site = await serve(t, { '/': `<!doctype html>Page${SWATCH}` });
  const project = new Repository(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  await mustExit(0, project, ['inspect', '/', '--quick', '--keep']);
  const run = await project.run(['do', 'look:.swatch']);
  const sizes = pictures(run).map(sizeOf);
  await mustExit(0, project, ['close']);
  assert.deepEqual(sizes, ['90x40'], run.output);
});
