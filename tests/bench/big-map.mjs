// Memory with a very large source map, over several pages. In the second app all of the code is the
// project's own, so none of the map can be passed over.
import { compare, webTester } from '../support/bench.mjs';
import { COVERAGE_OFF, after, saying, startBundledApp } from './peers/heavy.mjs';

const PAGES = ['radix.jsx', 'antd.jsx', 'monaco.js', 'mui.jsx', 'ag-grid.js'];
const LIBRARIES = ['antd', '@ant-design/icons', '@mui/material', 'ag-grid-community', 'radix-ui'];

export default async function (t) {
  for (const allOwn of [false, true]) {
    const app = await startBundledApp(t, PAGES, { libraries: LIBRARIES, minify: true, allOwn });
    const sweep = ['sweep', ...Array.from({ length: Number(process.env.PAGES ?? 4) }, (_, page) => `${app.url}/?${page}`), '--concurrency', '2'];
    const covered = saying(/"ran": ?1,\s*"notRun": ?0/, webTester(app, [...sweep, '--json']));
    await compare(`A sweep of ${sweep.length - 3} pages, with ${app.size}, ${allOwn ? "all the project's own" : 'nearly all libraries'}`, {
      'coverage off': webTester(app, [...sweep, ...COVERAGE_OFF]),
      'after a build': after(app.rebuild, covered),
      again: covered,
    }, { once: true });
  }
}
