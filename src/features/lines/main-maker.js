// Where the source makes an element, as React's and Svelte's development builds record it.
/* exported findMaker */

/** @param {any} element @returns {any} */
function fiberOf(element) {
  return element[Object.keys(element).find((key) => key.startsWith('__reactFiber$')) ?? ''];
}

/** How many of `names`, innermost first, are the tags and components from the element up. @param {Element} element @param {string[]} names */
function countAncestors(element, names) {
  let count = 0;
  for (let fiber = fiberOf(element); fiber && count < names.length; fiber = fiber.return) {
    const { type } = fiber;
    if ((typeof type === 'string' ? type : type?.displayName ?? type?.name) === names[count]) count++;
    else if (typeof type === 'string') break;
  }
  return count;
}

/** The element that a hydration error's tree and client value describe. @param {string[]} names @param {string} value */
function findMismatch(names, value) {
  const scored = [...document.querySelectorAll('*')].filter((element) => element.localName === names[0]).slice(0, 2000).map((element) => ({
    element,
    score: countAncestors(element, names) + (value && (element.textContent?.includes(value) || JSON.stringify(Object.values(fiberOf(element)?.memoizedProps ?? {}).filter((prop) => typeof prop !== 'object')).includes(value)) ? 100 : 0),
  })).sort((a, b) => b.score - a.score);
  const makers = new Set(scored.filter(({ score }) => score === scored[0].score).map(({ element }) => JSON.stringify(makerOf(element))?.split('\\n', 3).join()));
  return makers.size === 1 ? scored[0].element : null; // a guess among several would mislead
}

/** @param {any} element */
function makerOf(element) {
  const fiber = fiberOf(element);
  const { fileName, lineNumber } = fiber?._debugSource ?? {};
  const { file = fileName, line = lineNumber } = element.__svelte_meta?.loc ?? {};
  return { file, line, stack: fiber?._debugStack?.stack };
}

/** @param {{ selector?: string, names?: string[], value?: string }} query */
function findMaker({ selector, names = [], value = '' }) {
  const matches = selector ? document.querySelectorAll(selector) : [findMismatch(names, value)];
  return matches.length === 1 && matches[0] ? makerOf(matches[0]) : null;
}
