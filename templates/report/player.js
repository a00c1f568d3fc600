// Plays the run: its video, or its pictures where it has none.
import { el, fileUrl, nodes } from '../shared/dom.js';
import { openLightbox } from '../shared/lightbox.js';
import { choices } from '../shared/widgets.js';
import { picturesOf, showsWindow, targetMarks } from './steps.js';

const HOLD_MS = 900;
const SPEEDS = [0.25, 0.5, 1, 2];

export class Player {
  index = 0;
  playing = false;
  showsBefore = false;
  scrubbing = false;
  speed = 1;
  timer = 0;

  /** @param {any} result @param {any[]} steps @param {(index: number) => void} onStep */
  constructor(result, steps, onStep) {
    this.steps = steps;
    this.onStep = onStep;
    this.viewport = result.viewport;
    this.lastRun = steps.reduce((last, step, index) => (step.skipped ? last : index), 0);
    /** @type {HTMLVideoElement | null} */
    this.video = result.video ? el('video', { src: fileUrl(result.video), preload: 'auto', playsinline: true }) : null;
    this.image = el('img', { alt: 'The page at this step' });
    this.sides = [true, false].map((before) => el('button', { onclick: () => this.showSide(before), title: 'Before or after the step (b)' }, before ? 'Before' : 'After'));
    this.mark = el('div');
    this.caption = el('code', 'caption');
    this.button = el('button', { class: 'play', onclick: () => this.toggle() }, 'Play');
    this.hold = el('input', { type: 'checkbox', checked: true });
    this.position = el('input', { type: 'range', 'aria-label': 'Position', value: 0, max: this.lastRun, oninput: () => this.scrub() });
    this.clock = el('span', 'muted clock');
    this.screen = el('div', { class: 'screen', onclick: () => this.enlarge() }, this.video, this.image, this.mark);
    this.element = el('div', { class: 'player card sticky', role: 'group', 'aria-label': 'Player' },
      el('div', 'stage', this.screen), el('div', 'row track', this.caption, this.position, this.clock), this.controls());
    if (this.video) this.watch(this.video);
  }

  controls() {
    const setSpeed = (/** @type {number} */ speed) => {
      this.speed = speed;
      if (this.video) this.video.playbackRate = speed;
    };
    return el('div', 'row controls',
      el('button', { onclick: () => this.select(this.index - 1), 'aria-label': 'Previous step', title: 'Previous step (←)' }, '←'),
      this.button,
      el('button', { onclick: () => this.select(this.index + 1), 'aria-label': 'Next step', title: 'Next step (→)' }, '→'),
      el('div', { class: 'choices', role: 'group', 'aria-label': 'Moment' }, this.sides),
      choices('Speed', SPEEDS.map((speed) => [`${speed}×`, speed]), setSpeed, SPEEDS.indexOf(1)),
      this.video && el('label', 'muted hold', this.hold, ' Hold on each step'));
  }

  /** @param {HTMLVideoElement} video */
  watch(video) {
    video.muted = true;
    video.onloadedmetadata = () => {
      this.position.max = String(Math.round(video.duration * 1000));
      this.seekToStep();
    };
    video.ontimeupdate = () => {
      this.position.value = String(video.currentTime * 1000);
      this.clock.textContent = `${video.currentTime.toFixed(2)} / ${video.duration.toFixed(2)} s`;
    };
    // A browser without VP8, or a video too large to embed, still has the pictures.
    video.onerror = () => {
      this.video = null;
      video.remove();
      this.position.max = String(this.lastRun);
      this.select(this.index);
    };
  }

  /** In seconds. A step that did not run ends where the video does. @param {number} index */
  endOf(index) {
    const length = this.video?.duration || 0;
    return Math.min((this.steps[index].videoEndTime ?? Infinity) / 1000, length);
  }

  /** @param {number} seconds */
  stepAt(seconds) {
    const index = this.steps.findIndex((step, each) => !step.skipped && this.endOf(each) >= seconds);
    return index < 0 ? this.lastRun : Math.min(index, this.lastRun);
  }

  /** The current step if it has a picture, or else the latest before it that shows the window. */
  picturedStep() {
    const step = this.steps[this.index];
    return step.screenshot ? step : this.steps.slice(0, this.index).reverse().find(showsWindow);
  }

  /** @param {number} index */
  show(index) {
    this.index = index;
    const step = this.steps[index];
    this.caption.textContent = step.index ? `${step.index}. ${step.text}` : step.text;
    if (!this.video) this.position.value = String(index);
    this.showsBefore = false;
    this.draw();
    this.onStep(index);
  }

  /** Shows the video, or a picture in its place. Only a picture from before a step has marks. */
  draw() {
    const step = this.steps[this.index];
    // At rest, a step's own picture is sharper than the video, and is sure to be of that step.
    const atRest = step.screenshot && !this.playing && !this.scrubbing;
    const after = !this.video || atRest ? this.picturedStep() : undefined;
    const picture = this.showsBefore ? step.before : after;
    const { width, height } = picture?.viewport ?? this.viewport ?? { width: 4, height: 3 };
    this.screen.style.setProperty('--shape', String(width / height));
    this.image.hidden = !picture;
    if (picture) this.image.src = fileUrl(picture.screenshot);
    this.mark.replaceChildren(nodes(this.showsBefore && targetMarks(step.before),
      !picture && !this.video && el('p', 'muted unpictured', 'No picture was kept of this moment.')));
    this.sides[0].disabled = !step.before;
    this.sides.forEach((button, side) => button.setAttribute('aria-pressed', String(this.showsBefore === (side === 0))));
  }

  /** @param {boolean} before */
  showSide(before) {
    this.pause();
    this.showsBefore = before && Boolean(this.steps[this.index].before);
    this.seekToStep();
    this.draw();
  }

  seekToStep() {
    if (this.video?.readyState) this.video.currentTime = this.endOf(this.index);
  }

  /** Stops at the end of a step. @param {number} index */
  select(index) {
    this.pause();
    this.show(Math.max(0, Math.min(index, this.steps.length - 1)));
    this.seekToStep();
  }

  scrub() {
    const value = this.position.valueAsNumber;
    this.pause();
    if (this.video) this.video.currentTime = value / 1000;
    this.scrubbing = true;
    this.show(this.video ? this.stepAt(value / 1000) : value);
  }

  enlarge() {
    const pictures = this.steps.map(picturesOf);
    const earlier = pictures.slice(0, this.index).flat().length;
    const index = this.showsBefore ? earlier : earlier + pictures[this.index].length - 1;
    if (index >= 0) openLightbox(pictures.flat(), index);
  }

  pause() {
    this.playing = this.scrubbing = false;
    this.button.textContent = 'Play';
    clearTimeout(this.timer);
    this.video?.pause();
  }

  toggle() {
    if (this.playing) return this.pause();
    this.playing = true;
    this.button.textContent = 'Pause';
    this.showsBefore = false;
    this.draw();
    const { video } = this;
    const atEnd = this.index >= this.lastRun && (!video || video.currentTime >= this.endOf(this.index) - 0.001);
    if (atEnd) {
      this.show(0);
      if (video) video.currentTime = 0;
    }
    if (!video) return this.later(() => this.advance(), atEnd ? HOLD_MS : 0);
    return video.currentTime < this.endOf(this.index) - 0.001 ? this.follow(video) : this.advance();
  }

  /** @param {() => void} action @param {number} ms */
  later(action, ms) {
    this.timer = window.setTimeout(action, ms / this.speed);
  }

  advance() {
    const { video } = this;
    if (this.index < this.lastRun) this.show(this.steps.findIndex((step, index) => index > this.index && !step.skipped));
    else if (!video || video.currentTime >= video.duration) return this.showSide(false);
    return video ? this.follow(video) : this.later(() => this.advance(), HOLD_MS);
  }

  /** Plays to the end of the current step. Steps are far shorter than timeupdate's interval. @param {HTMLVideoElement} video */
  follow(video) {
    const end = this.index < this.lastRun ? this.endOf(this.index) : video.duration;
    if (!video.ended && video.currentTime < end) {
      // A pause that overtakes the start rejects it.
      if (video.paused) video.play().catch(() => {});
      this.later(() => this.follow(video), 8);
    } else if (this.hold.checked && this.index < this.lastRun) {
      video.pause();
      this.seekToStep();
      this.later(() => this.advance(), HOLD_MS);
    } else {
      this.advance();
    }
  }
}
