// The findings of a `health` step.
import { badge, table } from '../shared/widgets.js';
import { addStepDetail } from './extend.js';

/** @type {Record<string, string>} */
const TONES = { high: 'fail', medium: 'warn', low: 'info' };

addStepDetail(({ health }) => {
  const rows = [
    ...(health?.findings ?? []).map((/** @type {any} */ finding) => [
      finding.intended ? badge('skipped', 'intended') : badge(TONES[finding.severity], finding.severity),
      finding.key, `${finding.measured}. ${finding.recommendation}`, finding.selector,
    ]),
    ...(health?.unchecked ?? []).map((/** @type {any} */ gap) => [badge('skipped', 'unchecked'), gap.check, gap.reason, '']),
  ];
  return rows.length > 0 && table(['Severity', 'Key', 'Finding', 'Element'], rows);
});
