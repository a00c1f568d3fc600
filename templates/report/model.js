// What a model did in the run, and the selectors that --heal replaced.
import { el, plural, siblingUrl } from '../shared/dom.js';
import { badge, code, table } from '../shared/widgets.js';
import { addSection, addStepDetail } from './extend.js';

/** @type {Record<string, string>} */
const CACHE = { hit: 'replayed', miss: 'no replay yet', stale: 'stale replay', off: 'off' };

/** @param {any} model */
const tokens = ({ inputTokens, outputTokens }) => (inputTokens === undefined ? '' : `${inputTokens} in, ${outputTokens} out`);

/** @param {any} model */
const cacheUse = ({ cache, saved }) => [CACHE[cache], saved && 'saved'].filter(Boolean).join(', ');

/** @param {any} model */
const judgment = (model) => model.judgment && badge('warn', 'model judgment');

addSection('Diagnosis', ({ summary }) => summary && el('p', 'card prose', badge('warn', 'written by a model'), ' ', summary), 1);

addSection('Healed selectors', ({ healed }) => healed && table(['Step', 'Was', 'Now', 'Why'],
  healed.map((/** @type {any} */ { step, from, to, why }) => [step, el('code', '', from), el('code', '', to), why])), 2);

addSection('Model', ({ steps = [], model: total }) => {
  const rows = /** @type {any[]} */ (steps).filter((step) => step.model).map(({ index, text, model }) => [
    index, [el('code', '', text), ' ', judgment(model)], model.calls, tokens(model), cacheUse(model), model.reasoning.at(-1)]);
  return rows.length > 0 && [
    table(['Step', 'Asked', 'Calls', 'Tokens', 'Cache', 'Last reason'], rows),
    el('p', 'muted', total ? `${plural(total.calls, 'call')} to ${total.name}. ` : 'No model was called.',
      total?.file && el('a', { href: siblingUrl(total.file) }, 'Prompts and replies')),
  ];
}, 20);

addStepDetail(({ model }) => {
  if (!model) return null;
  const facts = [plural(model.calls, 'model call'), tokens(model) && `tokens: ${tokens(model)}`,
    model.screenshots && plural(model.screenshots, 'screenshot'), model.cache && `cache: ${cacheUse(model)}`];
  return [
    el('h3', '', 'Model'),
    el('p', '', judgment(model), ' ', facts.filter(Boolean).join(' · ')),
    model.value && el('p', '', 'Value: ', el('code', '', model.value)),
    model.actions?.length > 0 && code(model.actions.join('\n')),
    model.reasoning.length > 0 && el('ol', 'muted', model.reasoning.map((/** @type {string} */ reason) => el('li', '', reason))),
  ];
});
