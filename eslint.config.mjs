import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', 'demo/', 'vendor/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  // A browser test also holds functions that run inside the page.
  {
    files: ['src/web/**/*.js', 'tests/**/*{page,browser}*.mjs'],
    languageOptions: { globals: globals.browser },
  },
];
