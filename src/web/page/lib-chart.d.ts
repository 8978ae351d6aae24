export {};

declare global {
  var Chart: typeof import('chart.js').Chart;
}
