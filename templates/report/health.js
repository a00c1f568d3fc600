// The findings of a `health` step.
import { badge, code, table } from '../shared/widgets.js';
import { addStepDetail } from './extend.js';

/** @type {Record<string, string>} */
const TONES = { high: 'fail', medium: 'warn', low: 'info' };

addStepDetail(({ health }) => {
  const rows = [
    ...(health?.findings ?? []).map((/** @type {any} */ finding) => [
      finding.intended ? badge('skipped', 'intended') : badge(TONES[finding.severity], finding.severity),
      finding.key, `${finding.measured}. ${finding.recommendation}`, finding.selectors.length > 0 && code(finding.selectors.join('\n')),
    ]),
    ...(health?.unchecked ?? []).map((/** @type {any} */ gap) => [badge('skipped', 'unchecked'), gap.check, gap.reason, '']),
  ];
  return rows.length > 0 && table(['Severity', 'Key', 'Finding', 'Elements'], rows);
});
