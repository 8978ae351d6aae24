// The Chart.js configuration that shows a plot as one type of chart.

import { markOf } from './chart-theme.js';

/** @typedef {import('./plot.js').Plot} Plot */
/** @typedef {import('./plot.js').Point} Point */
/** @typedef {import('./plot.js').Series} Series */
/** @typedef {import('./chart-theme.js').Theme} Theme */
/** @typedef {import('chart.js').Scale} Scale */
/** @typedef {import('chart.js').TooltipItem<'line'>} TooltipItem */

const MOST_LYING_BARS = 40;
const MOST_MARKED_POINTS = 40;
const CHARACTER_PIXELS = 7;
/** Two measures get an axis each when one would be this many times too small to read. */
const SECOND_AXIS_RATIO = 20;

const PERCENT = new Intl.NumberFormat('en', { style: 'percent', minimumFractionDigits: 1 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

/**
 * @param {string} text
 * @param {number} most
 */
function shortened(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}

/** @param {number[]} numbers */
function largest(numbers) {
  return numbers.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
}

/** @param {Series[]} series */
function valuesOf(series) {
  return series.flatMap(({ points }) => points.flatMap(({ y }) => y ?? []));
}

/**
 * How many bars lie on their sides, which they do where names would not fit beneath them.
 * @param {Plot} plot
 * @param {string} type
 */
export function lyingBars({ categories, series, isContinuous }, type) {
  const count = categories.length * series.length;
  if (type !== 'bar' || isContinuous || count > MOST_LYING_BARS) return 0;
  const longest = largest(categories.map(({ label }) => label.length));
  return (longest + 2) * categories.length > 40 ? count : 0;
}

/**
 * @param {string} name
 * @param {Theme} theme
 * @param {boolean} hasGrid
 * @param {object} ticks
 */
function axis(name, theme, hasGrid, ticks) {
  return {
    title: { display: name !== '', text: shortened(name, 40), color: theme.muted },
    grid: { display: hasGrid, color: theme.grid, tickLength: 0 },
    border: { display: !hasGrid, color: theme.rest },
    ticks: { color: theme.muted, padding: 8, maxRotation: 0, ...ticks },
  };
}

/**
 * @param {string} name
 * @param {number[]} values
 * @param {Theme} theme
 * @param {boolean} fromZero
 */
function numberAxis(name, values, theme, fromZero) {
  const size = largest(values);
  // Four digits may be a year, which takes no comma.
  const isLarge = size >= 10000;
  // Ticks that are close together would all be shortened to the same label.
  const isSpread = fromZero || largest(values.map((value) => value - values[0])) > size / 10;
  const ticks = {
    format: { useGrouping: isLarge },
    precision: values.every(Number.isInteger) ? 0 : undefined,
    maxTicksLimit: 7,
    autoSkipPadding: 8,
    ...(isLarge && isSpread && size < 1e15 && { callback: COMPACT.format }),
  };
  return { type: 'linear', beginAtZero: fromZero, ...axis(name, theme, true, ticks) };
}

/**
 * @param {Plot} plot
 * @param {Theme} theme
 * @param {boolean} isLying
 */
function categoryAxis({ spec, categories }, theme, isLying) {
  /**
   * @this {Scale}
   * @param {number} index
   */
  function callback(index) {
    const room = Math.floor(this.chart.width / 3 / CHARACTER_PIXELS);
    return shortened(categories[index]?.label ?? '', Math.max(room, 12));
  }
  const ticks = { callback, autoSkip: !isLying, autoSkipPadding: 12, maxRotation: 45 };
  return { type: 'category', ...axis(isLying ? '' : spec.x, theme, false, ticks) };
}

/**
 * Numbers and times are spaced by value, so a missing month shows. Ticks are the result's own text.
 * @param {Plot} plot
 * @param {Theme} theme
 */
function continuousAxis({ spec, categories }, theme) {
  const labels = new Map(categories.map(({ place, label }) => [place, label]));
  if (categories.every(({ label }) => label.endsWith('T00:00:00'))) {
    for (const [place, label] of labels) labels.set(place, label.slice(0, label.indexOf('T')));
  }
  const places = [...labels.keys()].sort((a, b) => a - b);
  const pixels = (largest([...labels.values()].map(({ length }) => length)) + 3) * CHARACTER_PIXELS;
  /** @param {Scale} scale */
  function afterBuildTicks(scale) {
    const gap = ((scale.max - scale.min) * pixels) / Math.max(scale.width, pixels);
    scale.ticks = [];
    for (const value of places) {
      if (value - (scale.ticks.at(-1)?.value ?? -Infinity) >= gap) scale.ticks.push({ value });
    }
  }
  const ticks = { callback: (/** @type {number} */ place) => labels.get(place), autoSkip: false };
  return { type: 'linear', bounds: 'data', afterBuildTicks, ...axis(spec.x, theme, false, ticks) };
}

/**
 * @param {Plot} plot
 * @param {string} type
 * @param {Theme} theme
 */
function valueAxes({ spec, series }, type, theme) {
  const sizes = series.map((one) => largest(valuesOf([one])));
  const areApart =
    spec.y.length === 2 && Math.max(...sizes) > SECOND_AXIS_RATIO * (Math.min(...sizes) || NaN);
  const groups = areApart ? series.map((one) => [one]) : [series];
  return groups.map((group, index) => {
    const name = areApart || spec.y.length === 1 ? spec.y[index] : '';
    const made = numberAxis(name, valuesOf(group), theme, type === 'bar' || type === 'area');
    made.grid.display = index === 0;
    return made;
  });
}

/**
 * @param {string} type
 * @param {ReturnType<typeof markOf>} mark
 * @param {(Point | undefined)[]} points
 */
function seriesStyle(type, { colour, fill, dash, shape }, points) {
  if (type === 'bar') return { backgroundColor: fill, borderRadius: 3, maxBarThickness: 56 };
  const marks = { borderColor: colour, pointStyle: shape, pointHoverRadius: 6 };
  if (type === 'scatter') return { ...marks, backgroundColor: `${colour}b0`, pointRadius: 4 };
  const isDrawn = (/** @type {number} */ index) => typeof points[index]?.y === 'number';
  // A point between two gaps has no line, and would not be seen without its mark.
  const pointRadius = points.map((_, index) => {
    const isAlone = !isDrawn(index - 1) && !isDrawn(index + 1);
    return isAlone || points.length <= MOST_MARKED_POINTS ? 3 : 0;
  });
  return {
    ...marks,
    pointRadius,
    borderWidth: 2,
    borderDash: dash,
    pointBackgroundColor: colour,
    backgroundColor: `${colour}30`,
    fill: type === 'area' && 'origin',
  };
}

/**
 * @param {Plot} plot
 * @param {string} type
 * @param {Theme} theme
 */
function cartesian(plot, type, theme) {
  const isScatter = type === 'scatter';
  const isLying = lyingBars(plot, type) > 0;
  const isSpaced = isScatter || (type !== 'bar' && plot.isContinuous && plot.categories.length > 1);
  const categories = [...plot.categories];
  if (isSpaced) categories.sort((a, b) => a.place - b.place);
  const [across, up] = isLying ? ['y', 'x'] : ['x', 'y'];
  const [first, second] = valueAxes(plot, type, theme);

  const shown = plot.series.map(({ points }) => {
    if (isScatter) return points.filter(({ category }) => Number.isFinite(category.place));
    const byCategory = new Map(points.map((point) => [point.category, point]));
    return categories.map((one) => byCategory.get(one) ?? { category: one, y: null, text: '' });
  });
  const datasets = shown.map((points, index) => ({
    label: shortened(plot.series[index].name, 32),
    data: points.map(({ category, y }) => (isSpaced ? { x: category.place, y } : y)),
    [`${up}AxisID`]: second && index === 1 ? `${up}2` : up,
    ...seriesStyle(type, markOf(theme, index), points),
  }));

  const places = categories.map(({ place }) => place).filter(Number.isFinite);
  /** @type {Record<string, object>} */
  const scales = { [up]: first };
  if (isScatter) scales.x = numberAxis(plot.spec.x, places, theme, false);
  else scales[across] = isSpaced ? continuousAxis(plot, theme) : categoryAxis(plot, theme, isLying);
  if (second) scales[`${up}2`] = { ...second, position: isLying ? 'top' : 'right' };

  const pointAt = (/** @type {TooltipItem} */ item) => shown[item.datasetIndex][item.dataIndex];
  const prefix = isScatter ? `${plot.spec.x}: ` : '';
  const callbacks = {
    title: (/** @type {TooltipItem[]} */ [item]) => {
      return item && shortened(prefix + pointAt(item).category.label, 60);
    },
    label: (/** @type {TooltipItem} */ item) => `${item.dataset.label}: ${pointAt(item).text}`,
  };
  const isCrowded = isScatter || plot.series.length > theme.colours.length;
  return {
    type: type === 'area' ? 'line' : type,
    data: { labels: isSpaced ? undefined : categories.map((_, index) => String(index)), datasets },
    options: {
      indexAxis: across,
      scales,
      interaction: {
        mode: isCrowded ? 'nearest' : 'index',
        axis: isCrowded ? 'xy' : across,
        intersect: false,
      },
    },
    tooltip: { callbacks, filter: (/** @type {TooltipItem} */ item) => pointAt(item).y !== null },
  };
}

/**
 * Slices for which there is no colour left, the smallest, become one.
 * @param {Plot} plot
 * @param {Theme} theme
 */
function pie({ series: [{ name, points }] }, theme) {
  const sum = (/** @type {Point[]} */ some) => some.reduce((total, { y }) => total + (y ?? 0), 0);
  const drawn = points.filter(({ y }) => y !== null);
  const bySize = [...drawn].sort((a, b) => Number(b.y) - Number(a.y));
  const smallest = bySize.slice(theme.colours.length);
  const rest = new Set(smallest.length > 1 ? smallest : []);
  const slices = drawn
    .filter((point) => !rest.has(point))
    .map(({ category, y, text }) => ({ label: category.label, y, text: `${name}: ${text}` }));
  if (rest.size > 0) {
    slices.push({ label: `${rest.size} others`, y: sum([...rest]), text: 'See the table' });
  }
  const total = sum(drawn);
  const labels = slices.map(({ label, y }) => {
    return `${shortened(label, 24)} · ${PERCENT.format(Number(y) / total)}`;
  });
  const dataset = {
    data: slices.map(({ y }) => y),
    backgroundColor: [...theme.colours, theme.rest],
    borderColor: theme.page,
    hoverBorderColor: theme.page,
  };
  const label = (/** @type {TooltipItem} */ item) => slices[item.dataIndex].text;
  return {
    type: 'pie',
    data: { labels, datasets: [dataset] },
    options: {},
    tooltip: { callbacks: { label } },
  };
}

/**
 * @param {Plot} plot
 * @param {string} type one of the plot's `types`
 * @param {Theme} theme
 * @param {number} width in pixels
 * @returns {any} Chart.js types a configuration by a kind of chart that is known when compiling
 */
export function chartConfig(plot, type, theme, width) {
  const isPie = type === 'pie';
  const { options, tooltip, ...config } = isPie ? pie(plot, theme) : cartesian(plot, type, theme);
  const usePointStyle = type !== 'bar';
  const legend = {
    display: isPie || plot.series.length > 1 || typeof plot.spec.series === 'string',
    position: isPie && width > 520 ? 'right' : 'bottom',
    labels: { color: theme.ink, usePointStyle, boxWidth: 9, boxHeight: 9, padding: 14 },
    // Hiding a slice would leave the shares in the legend untrue.
    ...(isPie && { onClick: () => {} }),
  };
  const look = { backgroundColor: theme.ink, titleColor: theme.page, bodyColor: theme.page };
  return {
    ...config,
    options: {
      ...options,
      animation: false,
      locale: 'en',
      maintainAspectRatio: false,
      layout: { padding: isPie && width > 520 ? { left: width / 8, right: width / 8 } : 0 },
      plugins: {
        legend,
        tooltip: { ...tooltip, ...look, usePointStyle, padding: 10, boxPadding: 4 },
      },
    },
  };
}
