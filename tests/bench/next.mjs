// A warm Next dev server with probes, and an edit each in its browser code and its server code.
import { startFullStack } from '../support/full-stack.mjs';
import { raceJourney } from './peers/heavy.mjs';

export default async function (t) {
  const app = await startFullStack(t, 'next');
  app.edit(...app.edits.wording);
  app.edit('app/Tools.jsx', '} open`', '} still open`');
  const steps = ['fill:input:not([type])=Buy tea', 'click:text=Add ticket', 'wait:text=Task: Buy tea', 'click:text=Count', 'wait:text=still open'];
  await raceJourney(t, 'Next: add a ticket, and count them', app, { url: app.url, steps }, { verdict: /2 of 2 changed lines ran/ });
}
