// What a `chart` event makes of its result: series of points, and the types that would be true.
// A point's place is a float, but whatever is read as a figure keeps the result's own digits.

import { isNumber } from './order.js';

/** @typedef {import('./value.js').Value} Value */
/** @typedef {import('./query.js').Result} Result */
/** @typedef {{ type: string, x: string, y: string[], series?: string, title?: string }} Spec */
/** @typedef {{ label: string, place: number }} Category `place` is NaN if not a number or time */
/** @typedef {{ category: Category, y: number | null, text: string }} Point */
/** @typedef {{ name: string, points: Point[] }} Series */
/**
 * @typedef {object} Plot
 * @property {Spec} spec
 * @property {Category[]} categories
 * @property {Series[]} series
 * @property {boolean} isContinuous every category has its own place on a line
 * @property {string[]} types those that can show it
 */

const TIME = /^(\d{4}-\d\d)(-\d\d)?(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** @param {Value} value */
function labelOf(value) {
  if (value === null) return 'NULL';
  if (typeof value === 'object') return `${value.bytes} bytes`;
  return value === '' ? '(empty)' : String(value).replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ');
}

/**
 * A time with no zone is placed as UTC, so that the browser's own zone moves nothing.
 * @param {Value} value
 */
function timeOf(value) {
  const match = typeof value === 'string' && TIME.exec(value);
  if (!match) return NaN;
  const [, month, day = '-01', time = '00:00', zone = 'Z'] = match;
  return Date.parse(`${month}${day}T${time}${zone}`);
}

/**
 * @template Item
 * @param {Map<Value, Item>} map
 * @param {Value} key
 * @param {() => Item} make
 */
function entry(map, key, make) {
  const item = map.get(key) ?? make();
  map.set(key, item);
  return item;
}

/**
 * @param {Series[]} series
 * @param {boolean} isNumeric whether x is
 */
function fittingTypes(series, isNumeric) {
  const values = series.flatMap(({ points }) => points.flatMap(({ y }) => y ?? []));
  const isOnePerCategory = series.every(({ points }) => {
    return new Set(points.map(({ category }) => category)).size === points.length;
  });
  const isShares = series.length === 1 && values.every((y) => y >= 0) && values.some((y) => y > 0);
  if (values.length === 0) return [];
  return [
    ...(isOnePerCategory ? ['bar', 'line', 'area'] : []),
    ...(isOnePerCategory && isShares ? ['pie'] : []),
    ...(isNumeric ? ['scatter'] : []),
  ];
}

/**
 * @param {Spec} spec
 * @param {Result} result
 * @returns {Plot | null} null if the result lacks a column, or has nothing to draw
 */
export function plotOf(spec, { columns, rows }) {
  const indexOf = (/** @type {string} */ name) => columns.findIndex((one) => one.name === name);
  const [x, ...ys] = [spec.x, ...spec.y].map(indexOf);
  const split = typeof spec.series === 'string' ? indexOf(spec.series) : null;
  if ([x, split, ...ys].includes(-1)) return null;

  /** @type {Map<Value, Category>} */
  const byValue = new Map();
  /** @type {Map<Value, Series>} */
  const bySeries = new Map();
  for (const row of rows) {
    const place = isNumber(row[x], columns[x]) ? Number(row[x]) : timeOf(row[x]);
    const category = entry(byValue, row[x], () => ({ label: labelOf(row[x]), place }));
    for (const index of ys) {
      const key = split === null ? columns[index].name : row[split];
      const y = isNumber(row[index], columns[index]) ? Number(row[index]) : NaN;
      const { points } = entry(bySeries, key, () => ({ name: labelOf(key), points: [] }));
      points.push({ category, y: Number.isFinite(y) ? y : null, text: labelOf(row[index]) });
    }
  }

  const categories = [...byValue.values()];
  const series = [...bySeries.values()];
  const places = new Set(categories.map(({ place }) => place).filter(Number.isFinite));
  const isNumeric = [...byValue.keys()].every((key) => key === null || isNumber(key, columns[x]));
  const types = fittingTypes(series, isNumeric && places.size > 0);
  const isContinuous = places.size === categories.length;
  // Rows that come one series after another would put a month that the first lacks at the end.
  if (isContinuous && split !== null) categories.sort((a, b) => a.place - b.place);
  return types.length > 0 ? { spec, categories, series, isContinuous, types } : null;
}

/**
 * The chart in words, for those who cannot see it.
 * @param {Plot} plot
 * @param {string} type
 */
export function describePlot({ spec, series }, type) {
  const ranges = series.map(({ name, points }) => {
    const drawn = points.filter(({ y }) => y !== null).sort((a, b) => Number(a.y) - Number(b.y));
    const texts = drawn.map(({ text, category }) => `${text} (${category.label})`);
    if (texts.length < 2) return `${name}: ${texts[0] ?? 'no values'}.`;
    return `${name}: ${texts.length} values, lowest ${texts[0]}, highest ${texts.at(-1)}.`;
  });
  const subject = `${spec.y.join(', ')} by ${spec.x}${spec.series ? ` and ${spec.series}` : ''}`;
  return `${typeName(type)} chart of ${subject}. ${ranges.join(' ')} The table has every figure.`;
}

/** @param {string} type */
export function typeName(type) {
  return type[0].toUpperCase() + type.slice(1);
}
