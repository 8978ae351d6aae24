export {};

declare global {
  var markdownit: typeof import('markdown-it').default;
}
