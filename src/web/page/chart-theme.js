// The colours and marks of charts. The colours are the stylesheet's, for light or dark.

/** @typedef {ReturnType<typeof themeOf>} Theme */

const COLOUR_COUNT = 8;
const DASHES = [[], [7, 4], [2, 3]];
/** @type {import('chart.js').PointStyle[]} */
const SHAPES = ['circle', 'rect', 'triangle', 'rectRot', 'rectRounded'];

/** @param {Element} within */
export function themeOf(within) {
  const style = getComputedStyle(within);
  const token = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  return {
    font: style.fontFamily,
    ink: token('ink'),
    muted: token('muted'),
    grid: token('line'),
    page: token('page'),
    rest: token('edge'),
    colours: Array.from({ length: COLOUR_COUNT }, (_, index) => token(`series-${index + 1}`)),
  };
}

/**
 * @param {string} colour
 * @param {string} gap
 * @param {boolean} isUpright
 */
function striped(colour, gap, isUpright) {
  const tile = Object.assign(document.createElement('canvas'), { width: 4, height: 4 });
  const pen = tile.getContext('2d');
  if (!pen) return colour;
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 4, 4);
  pen.fillStyle = gap;
  pen.fillRect(0, 0, isUpright ? 1 : 4, isUpright ? 4 : 1);
  return pen.createPattern(tile, 'repeat') ?? colour;
}

/**
 * How the nth series is told from the others. When the colours run out, they return with stripes
 * and dashes, since more hues could not be told apart.
 * @param {Theme} theme
 * @param {number} index
 */
export function markOf({ colours, page }, index) {
  const colour = colours[index % colours.length];
  const round = Math.floor(index / colours.length) % DASHES.length;
  return {
    colour,
    fill: round === 0 ? colour : striped(colour, page, round === 2),
    dash: DASHES[round],
    shape: SHAPES[index % SHAPES.length],
  };
}
