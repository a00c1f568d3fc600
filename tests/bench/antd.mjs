// A form of Ant Design, bundled with the project's own code, just after an edit and a build.
import { raceJourney, startBundledApp } from './peers/heavy.mjs';

export default async function (t) {
  const app = await startBundledApp(t, ['antd.jsx']);
  const steps = [
    'click:text=Add a note', 'fill:.ant-modal input=Fragile', 'click:.ant-modal .ant-btn-primary',
    'click:#depot', 'click:.ant-select-item[title="Depot 3"]', 'wait:text=Depot D3',
  ];
  await raceJourney(t, `Ant Design: ${app.size}`, app, { url: app.url, steps }, { edit: app.rebuild, verdict: /1 of 1 changed line ran/ });
}
