// styles: on real dev servers, which inject their styles or join them into chunks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startApp, until } from '../support/dev-server.mjs';
import { flowFlags, mustExit } from '../support/flows.mjs';

async function explain(app, url, ...selectors) {
  const run = await mustExit(0, app, ['inspect', url, '--quick', ...flowFlags(selectors.map((selector) => `styles:${selector}`), [])]);
  return run.result.steps.map(({ output }) => output);
}

test('styles: explains a Tailwind page under Vite', async (t) => {
  const app = await startApp(t, 'vite-tailwind');
  const line = app.edit('src/card.css', 'color: gray', 'color: red');
  const [save, price, menu, heading] = await explain(app, '/', '#save', '.price', '#menu', 'h1');
  assert.deepEqual(save.match(/^no rule.*/gm), ['no rule matches the class bg-blu-500; did you mean bg-blue-500?']);
  assert.match(save, /^padding-inline: .* = 16px \(\.px-4, via index\.css\)$/m);
  assert.match(save, /^max-sm:hidden applies only at @media \(width < 40rem\)$/m);
  assert.ok(price.includes(`lost: color: red (.price, src/card.css:${line}, changed) to color: green (.card .price, src/card.css:2), by specificity`), price);
  assert.match(menu, /^clipped by section\.card\.relative, which cuts off 66 px at the bottom; from overflow: hidden \(\.overflow-hidden, /m);
  assert.match(heading, /^lost: color: .*\.text-red-600.* to color: navy \(h1, src\/index\.css:4\), since a rule in no layer beats layer utilities$/m);
});

test("styles: finds the lines of Next's global styles and CSS modules", async (t) => {
  const app = await startApp(t, 'next');
  app.commit({
    'app/sale/sale.module.css': '.tag {\n  padding: 4px;\n  color: gray;\n}\n',
    'app/sale/sale.css': '\nmain p.loud {\n  color: green;\n}\n',
    'app/sale/page.jsx': "'use client';\nimport './sale.css';\nimport styles from './sale.module.css';\n\nexport default () => <main><p className={`loud ${styles.tag}`}>Sale</p></main>;\n",
  });
  app.edit('app/sale/sale.module.css', 'gray', 'red');
  await until(async () => (await app.serves('/sale')).includes('loud'), () => 'the new page');
  const [tag] = await explain(app, '/sale', '.loud');
  assert.match(tag, /^lost: color: red \(.*, app\/sale\/sale\.module\.css:3, changed\) to color: green \(main p\.loud, app\/sale\/sale\.css:3\), by specificity$/m);
  assert.match(tag, /^made at app\/sale\/page\.jsx:5/m);
  assert.match(tag, /^padding: 4px \(.*sale\.module\.css:2\)$/m);
});
