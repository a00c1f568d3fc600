// With BOTH_WAYS=FILE, each journey or `inspect` with steps that passes in a test is also exported and
// run under Playwright, against the same server. FILE gets a line of JSON for each outcome.
import fs from 'node:fs';
import { join } from 'node:path';
import { runExported } from './playwright.mjs';
import { serve } from './server.mjs';

/** The server of --serve has ended with its command. */
async function serveAgain(t, folder) {
  const find = (path) => [join(folder, path), join(folder, path, 'index.html')].find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  const routes = new Proxy({}, { get: (_, path) => find(path) && ((request, response) => response.end(fs.readFileSync(find(path)))) });
  return (await serve(t, routes)).origin;
}

/** `twin` is an empty project, and `run` is what `project` got for `args`. */
export async function replayExported(project, twin, args, run) {
  const { flow, name, viewport, rerun, failOn } = run.result;
  const baseUrl = args.includes('--serve') ? await serveAgain(twin.test, project.path(args[args.indexOf('--serve') + 1])) : run.result.baseUrl;
  const saved = `.web-tester/journeys/${name}.json`;
  const allow = args.filter((word, index) => args[index - 1] === '--allow');
  if (project.exists('.web-tester/journeys')) fs.cpSync(project.path('.web-tester/journeys'), twin.path('.web-tester/journeys'), { recursive: true });
  const { app, ...config } = project.exists('.web-tester/config.json') ? project.json('.web-tester/config.json') : {};
  twin.write({
    '.web-tester/config.json': { ...config, baseUrl },
    '.web-tester/journeys/twin.json': { allow, ...(failOn.length === 0 && { failOn: 'none' }), ...(project.exists(saved) && project.json(saved)), ...flow, viewport: `${viewport.width}x${viewport.height}` },
  });
  const outcome = await runExported(twin, ['twin']).then(
    (specs) => ({ ok: specs.every(({ ok }) => ok), why: specs.find(({ ok }) => !ok)?.why }),
    (error) => ({ refused: error.message }),
  );
  fs.appendFileSync(process.env.BOTH_WAYS, `${JSON.stringify({ ...outcome, rerun })}\n`);
}
