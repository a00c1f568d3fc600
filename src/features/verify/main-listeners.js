// What listens on each element, and which component made it. It runs in the page's own world, with
// the console's getEventListeners.
/* exported listListeners */
/* global getEventListeners */

const INPUT_EVENTS = /^(click|dblclick|contextmenu|(mouse|pointer)(down|up|enter|over|leave|move)|key(down|up|press)|input|change|blur|focus(in|out)?|submit|dragstart|drop|scroll)$/;
const ELEMENTS_READ = 4000;
const CODE_READ = 600;

/** Each [event, listener], with those that React, Svelte, Vue and jQuery keep for themselves. @param {any} target @returns {[string, any][]} */
function listenersOf(target) {
  /** @type {[string, any][]} */
  const found = [];
  const keys = Reflect.ownKeys(target);
  // React listens for every event at its root, on behalf of the elements below.
  const isRoot = keys.some((key) => /^_reactListening|^__reactContainer/.test(String(key))) && target instanceof Element;
  // @ts-expect-error The console provides it.
  for (const [event, list] of Object.entries(isRoot ? {} : getEventListeners(target))) {
    for (const { listener } of /** @type {any[]} */ (list)) found.push([event, listener.value ?? listener]);
  }
  for (const key of target instanceof Element ? keys : []) {
    const value = /** @type {any} */ (target)[key];
    if (typeof key === 'symbol') {
      if (key.description === 'events') found.push(...Object.entries(value ?? {}));
    } else if (key.startsWith('__reactProps$')) {
      for (const [name, listener] of Object.entries(value)) {
        if (typeof listener === 'function') found.push([/action$/i.test(name) ? 'submit' : name.slice(2).toLowerCase().replace('double', 'dbl'), listener]);
      }
    } else if (key.startsWith('jQuery')) {
      for (const [event, list] of Object.entries(value?.events ?? {})) found.push([event, /** @type {any} */ (list)[0]?.handler]);
    } else if (key.startsWith('__')) {
      found.push([key.slice(2), Array.isArray(value) ? value[0] : value]);
    }
  }
  return found.filter(([event, listener]) => INPUT_EVENTS.test(event) && typeof listener === 'function');
}

/** The names of the nearest components, and the functions that they were given. @param {any} element */
function makersOf(element) {
  const names = [];
  const given = [];
  let fiber = element[Object.keys(element).find((key) => key.startsWith('__reactFiber$')) ?? ''];
  for (let depth = 0; fiber && depth < 3; depth++) {
    fiber = fiber._debugOwner;
    names.push(fiber?.type?.name ?? fiber?.type?.render?.name ?? fiber?.name ?? '');
    if (depth < 2) given.push(...Object.values(fiber?.memoizedProps ?? {}).filter((prop) => typeof prop === 'function').map(({ name }) => name));
  }
  return { components: names.filter(Boolean), given: given.join(' '), file: element.__svelte_meta?.loc?.file ?? element.__vueParentComponent?.type?.__file };
}

/** @param {[string, any][]} listeners */
function describeListeners(listeners) {
  const texts = listeners.map(([, listener]) => Function.prototype.toString.call(listener));
  const keyCode = texts.filter((_, index) => listeners[index][0].startsWith('key')).join('\n');
  const keys = [...keyCode.matchAll(/(?:\b(?:key|code)(?:\.toLowerCase\(\))?(?:\s*===?|\s*!==?|,)|\bcase)\s*["'](\w+|[/?])["']/g)].map(([, key]) => key);
  return {
    events: [...new Set(listeners.map(([event]) => event))],
    code: listeners.map(([, listener], index) => `${listener.name} ${texts[index].slice(0, CODE_READ)}`).join('\n'),
    keys: [...new Set(keys)].slice(0, 6).map((key) => (/ctrlKey|metaKey/.test(keyCode) && key.length === 1 ? `Control+${key}` : key)),
  };
}

/** Elements go by their place in document.querySelectorAll('*'), which both worlds share. */
function listListeners() {
  const elements = [...document.querySelectorAll('*')].slice(0, ELEMENTS_READ).flatMap((element, index) => {
    const listeners = listenersOf(element);
    const makers = makersOf(element);
    return listeners.length || makers.components.length || makers.file ? [{ index, tag: element.localName, ...describeListeners(listeners), ...makers }] : [];
  });
  return { elements, page: describeListeners([...listenersOf(window), ...listenersOf(document), ...(document.body ? listenersOf(document.body) : [])].filter(([event]) => /^key|^scroll/.test(event))) };
}
