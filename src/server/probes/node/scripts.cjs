// The app's own scripts as this process loaded them, and the source files that they were made from.
'use strict';
const fs = require('fs');
const { SourceMap } = require('module');
const path = require('path');
const { isMainThread } = require('worker_threads');
const { FOLDER, ROOT, call } = require('./shared.cjs');

const VERSIONS_KEPT = 4;
const LIBRARY = /node_modules|\[turbopack\]|%5Bturbopack|\/\.yarn\/|\/\.pnp\./;

/**
 * @typedef {object} Script
 * @property {string} id
 * @property {string} url
 * @property {string} file its path, with no scheme or query
 * @property {number} loadedAt
 * @property {number} [firstTake] the number of the take that counted its loading
 * @property {string} [mapText] until it is parsed
 * @property {any} [map] with the libraries' sections left out
 * @property {string[]} [sources] absolute paths
 * @property {Map<string, import('inspector').Profiler.FunctionCoverage>} outline each function's first run
 */

/** @type {Map<string, Script>} */
const scripts = new Map();

/**
 * The path that a script's URL or a source map's name stands for.
 * @param {string} name
 * @param {string} folder for a relative name
 */
function toPath(name, folder) {
  const bare = name.replace(/\?.*/s, '');
  if (bare.startsWith('file://')) return decodeURIComponent(bare.slice('file://'.length));
  const bundled = /^webpack[\w-]*:\/\/[^/]*\/(?:\([^)]*\)\/)?(.*)/.exec(bare);
  return bundled ? path.resolve(bundled[1]) : path.resolve(folder, bare);
}

/** @param {string} file */
function isOwn(file) {
  return file.startsWith(ROOT) && !file.startsWith(FOLDER) && !LIBRARY.test(file.slice(ROOT.length - 1));
}

/**
 * Tools write what they build into hidden folders, such as .next.
 * @param {Script} script
 */
function isHidden(script) {
  return script.file.slice(ROOT.length - 1).includes('/.');
}

/**
 * Whether Node itself loaded it from the project, so that no hot update replaces it. A thread keeps
 * what was built for it too: Nuxt starts a new thread for each build.
 * @param {Script} script
 */
function isFixed(script) {
  return script.url.startsWith('file:') && !script.url.includes('?') && !(isMainThread && isHidden(script));
}

/**
 * A bundler rewrites a map on disk after each edit, so it is read while it still fits its script.
 * @param {string} url
 * @param {string} file the script's
 */
function readMap(url, file) {
  const inline = /^data:[^,]*?(;base64)?,/.exec(url);
  try {
    if (!inline) return fs.readFileSync(path.resolve(path.dirname(file), decodeURIComponent(url.replace('file://', ''))), 'utf8');
    const data = url.slice(inline[0].length);
    return inline[1] ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
  } catch {
    return undefined;
  }
}

/**
 * Keeps a script that V8 has just parsed, if it is the app's, and says whether it is.
 * @param {import('inspector').Debugger.ScriptParsedEventDataType} parsed
 */
function add({ scriptId: id, url, sourceMapURL }) {
  if (!/^(\/|file:|webpack)/.test(url) || /\?id=.*node_modules/.test(url)) return false;
  const file = toPath(url, ROOT);
  if (!isOwn(file)) return false;
  const versions = [...scripts.values()].filter((script) => script.url === url);
  if (versions.length >= VERSIONS_KEPT) scripts.delete(versions[0].id);
  const mapText = sourceMapURL ? readMap(sourceMapURL, file) : undefined;
  scripts.set(id, { id, url, file, loadedAt: Date.now(), mapText, outline: new Map() });
  return true;
}

/**
 * The app's files that a script was made from.
 * @param {Script} script
 * @returns {string[]}
 */
function sourcesOf(script) {
  if (script.sources) return script.sources;
  /** @type {(map: any) => string[]} */
  const ownSources = (map) => {
    map.sources = map.sources.map((/** @type {string?} */ name) => toPath(path.isAbsolute(name ?? '') ? `${name}` : `${map.sourceRoot ? `${map.sourceRoot}/` : ''}${name}`, path.dirname(script.file)));
    delete map.sourceRoot;
    return map.sources.filter(isOwn);
  };
  try {
    const map = JSON.parse(script.mapText ?? '');
    script.sources = map.sections ? [] : ownSources(map);
    for (const section of map.sections ?? []) {
      const own = ownSources(section.map);
      script.sources.push(...own);
      // An empty section still ends the one before it.
      if (own.length === 0) section.map = { version: 3, sources: [], names: [], mappings: 'A' };
    }
    script.map = map;
  } catch {
    // It has no map that can be read.
    script.sources = isHidden(script) ? [] : [script.file];
  }
  script.mapText = undefined;
  return script.sources;
}

/**
 * A place in a script as a place in the repository. Its line and column count from 0, and the
 * result's from 1.
 * @param {Script} script
 * @param {number} line
 * @param {number} column
 */
function locate(script, line, column) {
  if (sourcesOf(script).length === 0) return undefined;
  if (!script.map) return { file: script.file.slice(ROOT.length), line: line + 1, column: column + 1 };
  const sections = script.map.sections ?? [{ offset: { line: 0, column: 0 }, map: script.map }];
  const { offset, map } = sections.filter((/** @type {any} */ section) => section.offset.line <= line).pop();
  /** @type {Partial<import('module').SourceMapping>} */
  const entry = new SourceMap(map).findEntry(line - offset.line, column - (line === offset.line ? offset.column : 0));
  if (!entry.originalSource || !isOwn(entry.originalSource)) return undefined;
  return { file: entry.originalSource.slice(ROOT.length), line: Number(entry.originalLine) + 1, column: Number(entry.originalColumn) + 1 };
}

/**
 * A script's text and map, with which web-tester reads its counts.
 * @param {Script} script
 */
function describe(script) {
  /** @type {string} */
  const text = call('Debugger.getScriptSource', { scriptId: script.id })?.scriptSource ?? '';
  return {
    file: script.file,
    text: text.replace(/^\/\/# sourceMappingURL=data:.*/gm, (comment, at) => (text.length - at - comment.length < 200 ? '' : comment)),
    map: script.map && JSON.stringify(script.map),
  };
}

/**
 * When a source file was last written after this process had loaded it; 0 if none was.
 * @param {(script: Script) => boolean} counts
 */
function findLatestEdit(counts) {
  /** @type {Map<string, number>} */
  const loaded = new Map();
  for (const script of [...scripts.values()].filter(counts)) for (const file of sourcesOf(script)) loaded.set(file, script.loadedAt);
  let latest = 0;
  for (const [file, loadedAt] of loaded) {
    // A file that is moved into place keeps its older time of writing.
    const status = fs.statSync(file, { throwIfNoEntry: false });
    if (status && Math.floor(status.ctimeMs) > loadedAt) latest = Math.max(latest, status.mtimeMs);
  }
  return latest;
}

module.exports = { scripts, add, sourcesOf, locate, describe, findLatestEdit, isFixed, isOwn, toPath };
