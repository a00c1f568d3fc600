// Pages and calls for the tests of `health`.
import assert from 'node:assert/strict';
import { Project } from './project.mjs';
import { serve } from './server.mjs';

/** A page with no fault of its own, around `body`. */
export function page(body, head = '') {
  return `<!doctype html><html lang=en><title>Shop</title><meta name=description content="A shop">
<meta name=viewport content="width=device-width, initial-scale=1">
<style>body { margin: 0; font: 16px/1.5 sans-serif } button { font: inherit; padding: 6px 12px }</style>${head}<body>${body}`;
}

export const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="360" height="500"><rect width="360" height="500" fill="#234"/></svg>';

const SITE_FILES = {
  '/robots.txt': 'User-agent: *\nAllow: /\n',
  '/sitemap.xml': '<urlset><url><loc>https://shop.example/</loc></url></urlset>',
  '/picture.svg': PICTURE,
};

/** A site and a project. `routes` may be changed between calls; `health(…)` adds health.json to the run as `json`. */
export async function healthSite(t, pages, files = {}) {
  const routes = { ...SITE_FILES, ...pages };
  const site = await serve(t, routes);
  const project = new Project(t, files, { WEB_TESTER_BASE_URL: site.origin });
  async function health(status, ...args) {
    const run = await project.run(['health', ...args]);
    assert.equal(run.status, status, `exit ${run.status}\n${run.output}`);
    return { ...run, json: run.dir && project.json(`${run.dir}/health.json`) };
  }
  return { routes, site, project, health };
}

/** The findings that a busy machine cannot cause. */
export function steady(findings) {
  return findings.filter(({ check }) => check !== 'lcp' && check !== 'blocking-time');
}
