// The two libraries that vendor.sh fetches. Each sets a global, which lib-*.d.ts describes.

import './lib-markdown-it.js';

export const markdownIt = globalThis.markdownit;

/**
 * Chart.js, with every chart type registered. It is fetched on the first call, which can fail.
 * @returns {Promise<typeof import('chart.js').Chart>}
 */
export async function loadChart() {
  await import('./lib-chart.js');
  return globalThis.Chart;
}
