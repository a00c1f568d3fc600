// An X display of its own, on which a test moves a real pointer and presses real keys.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { until } from './processes.mjs';

export const NEEDS_DESKTOP = ['Xvfb', 'xdotool', 'chromium'].every((name) => spawnSync('which', [name]).status === 0) ? false : 'needs Xvfb, xdotool and chromium';

/**
 * A page's script that lets the test ask where things are. It polls, so that a replay finds the
 * page quiet, and only in a window, so that a replay does not answer in its place.
 */
export const PROBE = `<script>if (outerHeight > innerHeight + 20 || self !== top) (async () => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 30));
  for (let answer = null; ; await pause()) {
    const reply = await fetch('/probe?page=' + location.pathname, { method: 'POST', body: JSON.stringify(answer) }).catch(() => null);
    if (reply?.status === 410) break;
    const question = await reply?.json().catch(() => null);
    try { answer = question && { id: question.id, value: await (0, eval)(question.script) } } catch { answer = { id: question.id } }
  }
})()</script>`;

export class Desktop {
  static async start(t) {
    const server = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '1400x1100x24', '-nolisten', 'tcp'], { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
    t.after(() => server.kill());
    const [number] = await once(server.stdio[3], 'data');
    return new Desktop(`:${String(number).trim()}`);
  }

  constructor(display) {
    this.env = { DISPLAY: display, WAYLAND_DISPLAY: '', XDG_SESSION_TYPE: 'x11' };
    this.questions = 0;
    /** The route that PROBE talks to. */
    this.route = (request, response) => {
      const answer = JSON.parse(request.body || 'null');
      const open = this.question;
      if (open && answer?.id === open.id) open.resolve(answer.value);
      response.statusCode = this.isOver ? 410 : 200;
      response.end(JSON.stringify(open && answer?.id !== open.id && open.page === request.query.get('page') ? open : null));
    };
  }

  async xdotool(...words) {
    return (await promisify(execFile)('xdotool', words.map(String), { env: { ...process.env, ...this.env } })).stdout.trim();
  }

  /** Resolves to the script's value in the page with that path, once that is truthy. */
  async ask(script, page = this.page) {
    for (;;) {
      const value = await new Promise((resolve) => (this.question = { id: ++this.questions, page, script, resolve }));
      this.question = null;
      if (value) return value;
    }
  }

  /** Waits for the page with that path, which later calls then mean. */
  async at(page) {
    this.page = page;
    await this.ask('document.readyState === "complete" && new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))');
  }

  /** The place on the screen of an element, given as CSS or as a script in brackets, and moved by dx and dy. */
  async locate(target, dx = 0, dy = 0) {
    const element = target.startsWith('(') ? target : `document.querySelector(${JSON.stringify(target)})`;
    const [x, y] = await this.ask(`(({ x, y, width, height }) => width && [screenX + (outerWidth - innerWidth) / 2 + x + width / 2,
      screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2 + y + height / 2])(${element}.getBoundingClientRect())`);
    return [Math.round(x + dx), Math.round(y + dy)];
  }

  async point(...target) {
    const [x, y] = await this.locate(...target);
    await this.xdotool('mousemove', x - 1, y, 'sleep', 0.03, 'mousemove', x, y);
  }

  async click(...target) {
    await this.point(...target);
    await this.xdotool('click', 1);
  }

  async drag(from, to) {
    await this.dragBetween(await this.locate(...from), await this.locate(...to));
  }

  /** Drags a file from another program's window, which lives until test `t` ends. */
  async dropFile(t, path, ...target) {
    const corner = [1360, 1060];
    const source = spawn('python3', [fileURLToPath(new URL('file-source.py', import.meta.url)), path, ...corner], { env: { ...process.env, ...this.env }, stdio: ['ignore', 'pipe', 'ignore'] });
    t.after(() => source.kill());
    await once(source.stdout, 'data');
    const [x, y] = await this.locate(...target);
    await this.dragBetween(corner, [x, y], async () => {
      // A file that is let go before the page has accepted it opens in a new tab.
      await this.ask('self.dragOvers = 0; addEventListener("dragover", () => dragOvers++); true');
      await until(async () => {
        await this.xdotool('mousemove', x - 1, y, 'sleep', 0.08, 'mousemove', x, y);
        return (await this.ask('[dragOvers]'))[0] > 3;
      });
    });
  }

  async dragBetween([x, y], [toX, toY], beforeRelease) {
    const path = [0.1, 0.3, 0.6, 0.9, 0.97, 1].flatMap((part) => ['mousemove', Math.round(x + (toX - x) * part), Math.round(y + (toY - y) * part), 'sleep', 0.08]);
    await this.xdotool('mousemove', x, y, 'mousedown', 1, ...path);
    await beforeRelease?.();
    await this.xdotool('mouseup', 1);
  }

  type(text) {
    return this.xdotool('type', '--delay', 8, text);
  }

  key(...keys) {
    return this.xdotool('key', ...keys);
  }

  /** Repeats an input that the browser ignores while its own dialog is still opening. */
  async insist(input, condition) {
    await until(async () => {
      await sleep(400);
      if (await condition()) return true;
      await input();
      return false;
    });
  }
}
