// A chart with its title, a choice of type, and its PNG.

import { chartConfig, lyingBars } from './chart-config.js';
import { themeOf } from './chart-theme.js';
import { element } from './dom.js';
import { downloadButton, save } from './download.js';
import { loadChart } from './libraries.js';
import { describePlot, plotOf, typeName } from './plot.js';
import { revealed } from './value.js';

/** @typedef {import('./plot.js').Plot} Plot */

const DARK = matchMedia('(prefers-color-scheme: dark)');
const PICTURE = { width: 960, height: 460 };

/**
 * @param {string} text
 * @param {number} width in characters
 */
function wrapped(text, width) {
  return text.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S{${width}}`, 'gu')) ?? [];
}

/**
 * A picture leaves the page behind, so it carries its own title, warnings and background.
 * @param {Plot} plot
 * @param {string} type
 * @param {import('./chart-theme.js').Theme} theme
 * @param {string[]} cautions
 * @returns {Promise<Blob | null>}
 */
async function picture(plot, type, theme, cautions) {
  const config = chartConfig(plot, type, theme, PICTURE.width);
  const title = wrapped(plot.spec.title ?? '', 80);
  const notes = cautions.flatMap((caution) => wrapped(caution, 130));
  const heading = { align: 'start', padding: { bottom: 16 } };
  Object.assign(config.options, { responsive: false, devicePixelRatio: 2 });
  config.options.layout.padding = 24;
  Object.assign(config.options.plugins, {
    title: { ...heading, display: true, text: title, color: theme.ink, font: { size: 18 } },
    subtitle: { ...heading, display: notes.length > 0, text: notes, color: theme.muted },
  });
  const beforeDraw = (/** @type {import('chart.js').Chart} */ { ctx, width, height }) => {
    ctx.fillStyle = theme.page;
    ctx.fillRect(0, 0, width, height);
  };
  const canvas = element('canvas');
  canvas.width = PICTURE.width;
  canvas.height =
    Math.max(PICTURE.height, 24 * lyingBars(plot, type)) + 20 * (title.length + notes.length);
  const plugins = [{ id: 'background', beforeDraw }];
  const Chart = await loadChart();
  const chart = new Chart(canvas, { ...config, plugins });
  const blob = await new Promise((resolve) => canvas.toBlob(resolve));
  chart.destroy();
  return blob;
}

/** Chart.js keeps every chart until it is destroyed, and only a custom element is told when it
 * leaves the page. It is first drawn when it scrolls into view. */
class ChartArea extends HTMLElement {
  /** @type {import('chart.js').Chart | undefined} */
  #chart;
  #observer = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) void this.#draw();
  });
  #redraw = () => this.#observer.observe(this);

  /**
   * @param {Plot} plot
   * @param {() => void} onFailure
   */
  constructor(plot, onFailure) {
    super();
    this.plot = plot;
    this.type = plot.spec.type;
    this.onFailure = onFailure;
    this.canvas = element('canvas', { role: 'img' });
  }

  connectedCallback() {
    DARK.addEventListener('change', this.#redraw);
    this.append(this.canvas);
    this.show(this.type);
  }

  disconnectedCallback() {
    DARK.removeEventListener('change', this.#redraw);
    this.#observer.disconnect();
    this.#chart?.destroy();
    this.#chart = undefined;
  }

  /** @param {string} type */
  show(type) {
    this.type = type;
    this.dataset.type = lyingBars(this.plot, type) > 0 ? 'lying' : type;
    this.style.setProperty('--bars', String(lyingBars(this.plot, type)));
    this.style.setProperty('--series', String(this.plot.series.length));
    this.canvas.setAttribute('aria-label', describePlot(this.plot, type));
    this.#redraw();
  }

  async #draw() {
    this.#observer.disconnect();
    try {
      const Chart = await loadChart();
      if (!this.isConnected) return;
      const theme = themeOf(this);
      const config = chartConfig(this.plot, this.type, theme, this.clientWidth);
      Chart.defaults.font.family = theme.font;
      this.#chart?.destroy();
      this.#chart = new Chart(this.canvas, config);
    } catch {
      this.onFailure();
    }
  }
}
customElements.define('chart-area', ChartArea);

/**
 * @param {Plot} plot
 * @param {ChartArea} area
 */
function typeChoice({ types, spec }, area) {
  const buttons = types.map((type) => {
    const pressed = { 'aria-pressed': String(type === spec.type) };
    const button = element('button', { type: 'button', ...pressed }, typeName(type));
    button.addEventListener('click', () => {
      for (const other of buttons) other.setAttribute('aria-pressed', String(other === button));
      area.show(type);
    });
    return button;
  });
  const group = { class: 'chart-types', role: 'group', 'aria-label': 'Type of chart' };
  return types.length > 1 ? element('div', group, ...buttons) : '';
}

function fallback() {
  const text = 'The chart could not be drawn. Its figures are in the table.';
  return element('p', { class: 'query-note no-chart' }, text);
}

/**
 * Belongs above the result's table, which is all that shows if the chart cannot be drawn.
 * @param {import('./plot.js').Spec} spec
 * @param {import('./query.js').Result} result
 * @param {string[]} cautions what must not be parted from these figures
 */
export function chartFigure(spec, result, cautions) {
  const plot = plotOf(spec, result);
  if (!plot?.types.includes(spec.type)) return fallback();
  const title = spec.title ?? '';
  const area = new ChartArea(plot, () => figure.replaceWith(fallback()));
  const png = downloadButton('PNG', async () => {
    const blob = await picture(plot, area.type, themeOf(area), cautions).catch(() => null);
    if (blob) save(blob, title || 'chart', 'png');
    else area.onFailure();
  });
  const figure = element(
    'div',
    { class: 'chart' },
    element(
      'div',
      { class: 'chart-head' },
      element('h3', { dir: 'auto' }, revealed(title)),
      element('div', { class: 'chart-tools' }, typeChoice(plot, area), png),
    ),
    area,
  );
  return figure;
}
