// A scripted stand-in for a model: an OpenAI-compatible server on loopback that knows only its prompt.
import { serve } from './server.mjs';

/** A chat completion whose text is `answer`, as JSON unless it is a string. */
export const completion = (answer, finish = 'stop') => ({
  choices: [{ index: 0, finish_reason: finish, message: { role: 'assistant', content: typeof answer === 'string' ? answer : JSON.stringify(answer) } }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
});

class Raw {}

/** A turn that is a whole HTTP reply. */
export const http = (status, body, headers = {}) => Object.assign(new Raw(), { status, body, headers });

/** A turn that resets the connection. */
export const RESET = new Raw();

/** The number of the element whose line in the prompt has `words`. */
export const numberOf = (prompt, words) => Number(prompt.split('\n').find((line) => /^\[\d+\] /.test(line) && line.includes(words))?.match(/\d+/)[0]);

/** A turn that takes actions, each [verb, words of its element, value]. */
export const doing = (...actions) => (prompt) => ({
  reason: `Next: ${actions.map(([verb]) => verb).join(', ')}`,
  status: 'continue',
  actions: actions.map(([verb, words, value]) => ({ do: verb, element: words ? numberOf(prompt, words) : undefined, value })),
});

export const DONE = { reason: 'The page shows it', status: 'done' };

/**
 * Answers with each turn in order, then with the last one again. A turn is an answer, http(), or a
 * function of the prompt that gives either. Resolves to { env, prompts, requests, script, stop }.
 */
export async function scriptedModel(t, ...turns) {
  const prompts = [];
  const site = await serve(t, {
    '/v1/chat/completions': async (request, response) => {
      const { content } = JSON.parse(request.body).messages.at(-1);
      prompts.push(typeof content === 'string' ? content : content[0].text);
      const turn = turns.length > 1 ? turns.shift() : turns[0];
      const answer = typeof turn === 'function' ? await turn(prompts.at(-1)) : turn;
      if (answer === RESET) return void response.socket.resetAndDestroy();
      const { status, body, headers } = answer instanceof Raw ? answer : http(200, completion(answer));
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(typeof body === 'string' ? body : JSON.stringify(body));
    },
  });
  return {
    env: { WEB_TESTER_MODEL_URL: `${site.origin}/v1`, WEB_TESTER_MODEL: 'scripted' },
    prompts,
    requests: site.requests,
    /** Starts afresh with other turns. */
    script(...next) {
      turns = next;
      prompts.length = site.requests.length = 0;
    },
    stop() {
      site.server.close();
      site.server.closeAllConnections();
    },
  };
}
