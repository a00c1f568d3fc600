// A page with Monaco, bundled with the project's own code, just after an edit and a build.
import { raceJourney, startBundledApp } from './peers/heavy.mjs';

export default async function (t) {
  const app = await startBundledApp(t, ['monaco.js']);
  const steps = ['click:.view-lines', 'press:Enter', 'wait:text=301 lines'];
  await raceJourney(t, `Monaco: ${app.size}`, app, { url: app.url, steps }, { edit: app.rebuild, verdict: /1 of 1 changed line ran/ });
}
