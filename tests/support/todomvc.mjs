// TodoMVC's implementations, and the task that tests and benchmarks do on them.
import fs from 'node:fs';
import { join } from 'node:path';
import { flowFlags } from './flows.mjs';
import { npmPackages } from './packages.mjs';
import { serve } from './server.mjs';

/** Add three, complete one, filter. */
export const TASK = flowFlags([
  ...['milk', 'eggs', 'tea'].flatMap((title) => [`fill:#new-todo=${title}`, 'press:#new-todo=Enter']),
  'click:li:has-text("milk") >> .toggle',
  'click:#filters >> text=Active',
], ['text=eggs', 'text=tea', 'no-text=milk']);

/** Those that need no network, and on which Playwright can do the task. */
export const WORKING = `
  agilityjs ampersand angularjs angularjs-perf angularjs_require atmajs backbone backbone_marionette
  backbone_marionette_require backbone_require batman canjs canjs_require dojo durandal emberjs enyo_backbone
  epitome exoskeleton flight kendo knockback knockoutjs lavaca_require maria mithril polymer puremvc ractive
  rappidjs react react-backbone sammyjs serenadejs somajs somajs_require spine thorax troopjs_require
  typescript-angular vanillajs vue`.trim().split(/\s+/);

/** Serves the package until `t` ends. Resolves to a function from an implementation's name to its URL. */
export async function serveTodoMvc(t) {
  const folder = join(await npmPackages('todomvc@0.1.1'), 'node_modules/todomvc');
  const routeFor = (path) => {
    const file = join(folder, path.replace(/\/$/, '/index.html'));
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    // Some pages name fonts and scripts on other hosts, which the policy keeps from loading.
    return (_, response) => response.setHeader('content-security-policy', "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:").end(fs.readFileSync(file));
  };
  const { origin } = await serve(t, new Proxy({}, { get: (_, path) => routeFor(path) }));
  return (name) => `${origin}/examples/${name}/`;
}
