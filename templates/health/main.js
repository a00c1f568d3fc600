// health.html: the grades, each finding with a close-up, and each page's sizes side by side.
import { data, el, link, plural } from '../shared/dom.js';
import { badge, command, filterable, findingDetails, findings, fold, runFacts, section, showPage, table } from '../shared/widgets.js';
import { closeUp, findingsByKey, outlinedScreens, screenButton, sizes, toneOf } from './screens.js';

const CATEGORIES = ['layout', 'accessibility', 'performance', 'content'];
const PAGES_OPEN = 5;
const PROBLEMS_SHOWN = 10;

/** @param {string} word */
const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {string} name */
const sizeLabel = (name) => name.replaceAll('_', ' ');

/** @param {string | null} letter */
function grade(letter) {
  return badge(!letter ? 'skipped' : letter <= 'B' ? 'pass' : letter === 'C' ? 'warn' : 'fail', letter ?? '–');
}

function gradeTable() {
  const columns = [data.grades, ...Object.values(data.grades.viewports)];
  return table(['Category', 'All sizes', ...Object.keys(data.grades.viewports).map((name) => capital(sizeLabel(name)))],
    [...CATEGORIES, 'overall'].map((category) => [capital(category), ...columns.map((grades) => grade(grades[category]))]));
}

/** @param {{ urls: string[], viewports: string[] }} places */
function where({ urls, viewports }) {
  const pages = urls.length > 3 ? `${urls.slice(0, 3).join(', ')} and ${urls.length - 3} more` : urls.join(', ');
  const at = viewports.length === sizes.size && sizes.size > 1 ? 'every size' : viewports.map(sizeLabel).join(', ');
  return [pages, at].filter(Boolean).join(' at ');
}

/** Every element of a finding that has several, and the screens on which they are outlined. @param {any} finding */
function allElements(finding) {
  const { selectors = [], count } = finding;
  return fold(`All ${plural(count, 'element')}`, () => [
    el('ol', { class: 'elements', tabindex: 0 }, selectors.map((/** @type {string} */ selector) => el('li', '', el('code', '', selector)))),
    count > selectors.length && el('p', 'muted', `and ${count - selectors.length} more`),
    outlinedScreens(finding),
  ]);
}

/** @param {any} finding */
function findingRow(finding) {
  const { number, check, severity, intended, selector, count, source } = finding;
  return el('div', `finding ${toneOf(finding)}`,
    el('div', 'grow',
      el('div', 'row', el('b', '', `${number}. ${check}`), badge(toneOf(finding), intended ? 'intended' : severity),
        data.baseline && finding.new && !intended && badge('info', 'new'), finding.indicative && badge('skipped', 'indicative')),
      el('p', '', finding.measured),
      selector && el('p', '', el('code', '', selector), count > 1 && el('span', 'muted', ` and ${count - 1} more`)),
      source && el('p', '', el('code', '', `${source.file}:${source.line}`)),
      findingDetails(finding),
      selector && count > 1 && allElements(finding),
      el('p', 'muted', where(finding)),
      el('p', 'advice', intended ? finding.reason : finding.recommendation),
      el('p', 'muted', intended ? 'To count it again: ' : 'If it is deliberate: ', el('code', '', `web-tester health intended ${finding.key}${intended ? ' --clear' : ''}`))),
    closeUp(finding));
}

function findingList() {
  const items = [...findingsByKey.values()];
  if (!items.length) return el('p', 'muted', 'None.');
  return filterable({
    name: 'findings',
    items,
    text: (finding) => [finding.key, finding.measured, ...finding.selectors, ...finding.urls, ...finding.viewports].join(' '),
    render: findingRow,
    groups: Object.fromEntries([
      ...['high', 'medium', 'low'].map((severity) => [capital(severity), (/** @type {any} */ finding) => finding.severity === severity && !finding.intended]),
      ...CATEGORIES.map((category) => [capital(category), (/** @type {any} */ finding) => finding.category === category]),
      ['New', (/** @type {any} */ finding) => Boolean(data.baseline) && finding.new && !finding.intended],
      ['Intended', (/** @type {any} */ finding) => finding.intended],
    ]),
  });
}

/** @param {any} metrics */
function speed(metrics) {
  const figures = [
    ['lcpMs', metrics.lcpMs === null ? 'LCP –' : `LCP ${metrics.lcpMs} ms`],
    ['cls', `CLS ${metrics.cls}`],
    ['blockingMs', `blocked ${metrics.blockingMs} ms`],
    ['bytes', `${Math.round(metrics.bytes / 1000).toLocaleString('en')} kB`],
  ];
  return el('ul', 'facts', figures.map(([key, text]) => el('li', metrics[key] > data.budgets[key] ? 'warn toned' : '', text)), metrics.indicative && el('li', '', 'indicative: a dev server'));
}

/** @param {any} page */
function sideBySide(page) {
  return el('div', { class: 'scrolls', tabindex: 0 }, el('div', 'sizes', page.views.map((/** @type {any} */ view) => {
    const { width, height } = sizes.get(view.viewport);
    return el('figure', { style: `flex:${(width / height).toFixed(3)} 1 0;max-width:${Math.min(width, 720)}px` },
      el('figcaption', '', el('b', '', capital(sizeLabel(view.viewport))), ` ${width}×${height}`),
      view.screens.map((/** @type {any} */ screen) => screenButton({ view, screen })),
      !view.checked && el('p', 'muted', 'Not checked'),
      view.metrics && speed(view.metrics));
  })));
}

// A finding's own row has its details, and is enough for one that only warns.
const checks = new Set([...findingsByKey.values()].map(({ check }) => check));
const problems = /** @type {any[]} */ (data.problems).map((problem) => (checks.has(problem.kind) ? { ...problem, details: [] } : problem));
const warnings = /** @type {any[]} */ (data.warnings).filter(({ kind }) => !checks.has(kind));
const counted = ['high', 'medium', 'low', 'intended'].filter((name) => data.totals[name]).map((name) => `${data.totals[name]} ${name}`);

showPage({
  title: `Health of ${data.pages.length === 1 ? data.pages[0].url : plural(data.pages.length, 'page')}`,
  ok: data.ok,
  summary: [data.interrupted && 'Interrupted', data.grades.overall ? `Grade ${data.grades.overall}` : 'No grade', ...counted].filter(Boolean).join(' · '),
  facts: [
    link(data.baseUrl),
    data.failOn === 'never' ? 'No finding fails it' : `Fails on ${data.newOnly ? 'new ' : ''}${data.failOn === 'high' ? 'high' : 'medium and high'} findings`,
    data.axeVersion && `axe-core ${data.axeVersion}`,
    ...runFacts(data),
  ],
},
problems.length > 0 && section('Why it failed', findings(problems.slice(0, PROBLEMS_SHOWN), 'fail'),
  problems.length > PROBLEMS_SHOWN && el('p', 'muted', `and ${problems.length - PROBLEMS_SHOWN} more`)),
warnings.length > 0 && section('Warnings', findings(warnings, 'warn')),
section('Grades', gradeTable()),
section('Findings', findingList()),
data.rerun && section('Run it again', command(data.rerun)),
section('Pages', data.pages.map((/** @type {any} */ page, /** @type {number} */ index) =>
  fold([page.url, page.title && el('span', 'muted', ` ${page.title}`)], () => sideBySide(page), data.pages.length <= PAGES_OPEN || index === 0))),
data.unchecked.length > 0 && section('Unchecked', table(['Check', 'What was left out', 'Where'],
  data.unchecked.map((/** @type {any} */ gap) => [gap.check, `${gap.reason}${gap.count ? ` (${gap.count})` : ''}`, where(gap)]))));
