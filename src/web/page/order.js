// The order of a result's values. Numbers are compared by their digits, because a float cannot
// tell 9007199254740993 from its neighbour.

/** @typedef {import('./value.js').Value} Value */
/** @typedef {{ name: string, type: string }} Column */
/** @typedef {{ sign: number, scale: number, digits: string }} Exact ±0.digits × 10^scale */

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;
const NUMBER_TYPES = ['integer', 'decimal', 'float'];
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/**
 * Decimals and long integers are strings, so only its column can say that a string is a number.
 * SQLite lets any column hold either.
 * @param {Value} value
 * @param {Column} column
 */
export function isNumber(value, { type }) {
  if (typeof value !== 'string') return typeof value === 'number';
  return NUMBER_TYPES.includes(type) && (NUMBER.test(value) || /^-?Infinity$/.test(value));
}

/**
 * @param {string} text
 * @returns {Exact}
 */
function exact(text) {
  const sign = text.startsWith('-') ? -1 : 1;
  const match = NUMBER.exec(text);
  if (!match) return { sign, scale: Infinity, digits: '' };
  const [, , whole, fraction, exponent = '0'] = match;
  const digits = (whole + fraction).replace(/^0+/, '');
  if (digits === '') return { sign: 0, scale: 0, digits };
  return { sign, scale: digits.length - fraction.length + Number(exponent), digits };
}

/**
 * @template {string | number} Kind
 * @param {Kind} a
 * @param {Kind} b
 */
function compare(a, b) {
  return a < b ? -1 : Number(a > b);
}

/**
 * @param {Exact} a
 * @param {Exact} b
 */
function compareExact(a, b) {
  if (a.sign !== b.sign) return a.sign - b.sign;
  const left = a.digits.padEnd(b.digits.length, '0');
  const right = b.digits.padEnd(a.digits.length, '0');
  return a.sign * (compare(a.scale, b.scale) || compare(left, right));
}

/**
 * @param {string} a
 * @param {string} b
 * @param {string} type
 */
function compareText(a, b, type) {
  // Offsets differ across a change of the clocks. A Date stops at milliseconds; the text does not.
  if (type === 'timestamptz') return Date.parse(a) - Date.parse(b) || compare(a, b);
  const isWords = type === 'text' && !(/^\d{4}-\d\d/.test(a) && /^\d{4}-\d\d/.test(b));
  return isWords ? COLLATOR.compare(a, b) : compare(a, b);
}

/**
 * A sorted copy. Numbers come before text, NULL is last either way, and ties keep their order.
 * @param {Value[][]} rows
 * @param {number} index
 * @param {Column} column
 * @param {boolean} descending
 */
export function sortedRows(rows, index, column, descending) {
  const keyed = rows
    .filter((row) => row[index] !== null)
    .map((row) => {
      const value = row[index];
      const isBinary = value !== null && typeof value === 'object';
      const text = String(isBinary ? value.bytes : value);
      return { row, text, number: isBinary || isNumber(value, column) ? exact(text) : null };
    });
  keyed.sort((first, second) => {
    const [a, b] = descending ? [second, first] : [first, second];
    if (a.number && b.number) return compareExact(a.number, b.number);
    if (a.number || b.number) return a.number ? -1 : 1;
    return compareText(a.text, b.text, column.type);
  });
  return [...keyed.map(({ row }) => row), ...rows.filter((row) => row[index] === null)];
}
