// The site map: a card for each route, then what is broken, what was left alone and what was written.
import { data, el, link, plural } from '../shared/dom.js';
import { picture } from '../shared/lightbox.js';
import { badge, command, filterable, findings, fold, runFacts, section, showPage, stats, table } from '../shared/widgets.js';

/** @type {any[]} */
const pages = data.pages;
/** @type {any[]} */
const routes = data.groups;
const byPath = new Map(pages.map((page) => [page.path, page]));
const byUrl = new Map(pages.map((page) => [page.url, page]));
const broken = pages.filter((page) => !page.ok);

/** @param {any} page */
const status = (page) => badge(page.ok ? 'pass' : 'fail', page.status ?? 'no answer');

/** @param {any} route */
function card(route) {
  const page = byUrl.get(route.url);
  const others = /** @type {string[]} */ (route.paths).map((path) => byPath.get(path)).filter(Boolean);
  const facts = [plural(page.internalLinks.length, 'link'), page.forms.length > 0 && plural(page.forms.length, 'form'), route.pack && `pack ${route.pack}`];
  return el('article', 'card route',
    page.screenshot && picture(page.screenshot, page.path),
    el('div', 'about',
      el('strong', '', link(page.url, route.template)),
      page.title && el('p', '', page.title),
      page.finalPath !== page.path && el('p', 'muted', `leads to ${page.finalPath}`),
      el('p', 'row muted', status(page), badge(route.type === 'error' ? 'fail' : 'info', route.type), facts.filter(Boolean).join(' · ')),
      route.count > 1 && el('details', 'muted', el('summary', '', plural(route.count, 'page')),
        others.map((other) => el('p', '', link(other.url, other.path), ' ', !other.ok && status(other))))));
}

/** @param {any} page */
function brokenPage(page) {
  return el('article', 'broken',
    page.screenshot && picture(page.screenshot, page.path),
    el('div', 'grow',
      el('p', 'row', status(page), el('strong', 'grow clipped', link(page.url, page.path))),
      el('p', 'problem', page.error),
      page.linkedFrom && el('p', 'muted clipped', `Linked from ${page.linkedFrom}`),
      page.rerun && command(page.rerun)));
}

const types = [...new Set(routes.map((route) => route.type))];
/** @type {any[]} */
const files = data.files;
/** @type {any[]} */
const skipped = data.skipped;

showPage({
  title: 'Site map',
  summary: data.interrupted && 'Interrupted',
  facts: [link(data.startUrl), ...runFacts(data)],
},
stats([
  [data.routeCount, data.routeCount === 1 ? 'route' : 'routes'],
  [data.pageCount, data.pageCount === 1 ? 'page' : 'pages'],
  [broken.length, 'broken', broken.length ? 'fail' : 'pass'],
]),
data.problems?.length > 0 && section('Why it failed', findings(data.problems, 'fail')),
data.warnings.length > 0 && section('Warnings', findings(data.warnings, 'warn')),
broken.length > 0 && section('Broken pages', el('div', 'card rows', broken.map(brokenPage))),
section('Routes', filterable({
  name: 'routes',
  items: routes,
  text: (route) => `${route.template} ${route.paths.join(' ')} ${byUrl.get(route.url).title}`,
  render: card,
  groups: Object.fromEntries(types.map((type) => [type, (/** @type {any} */ route) => route.type === type])),
  layout: 'grid',
})),
// As plain text: a click here would do what the crawl took care not to.
skipped.length > 0 && section('Left alone', fold(plural(skipped.length, 'link'),
  () => table(['Address', 'Why', 'Linked from'], skipped.map(({ url, reason, linkedFrom }) => [url, reason, linkedFrom])))),
files.length > 0 && section('Files', table(['File', 'Kind', 'State'],
  files.map(({ path, kind, written }) => [el('code', '', path.replace(/.*\/(?=\.web-tester\/)/, '')), kind, written ? 'written' : 'kept as it was']))),
data.next && section('Check every route', command(data.next)));
