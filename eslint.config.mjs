import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

const TESTS = [
  '**/*.spec.ts',
  '**/*.e2e.ts',
  '**/*.data.ts',
  '**/*.cluster.ts',
  '**/*.release.ts',
  '**/*.browser-test.ts',
  '**/testing/**',
];
const layer = (name, ...below) => ({
  sourceTag: `layer:${name}`,
  onlyDependOnLibsWithTags: below.map((tag) => `layer:${tag}`),
});

export default tseslint.config(
  { ignores: ['**/dist', '.nx', '.cache', '.readback'] },
  tseslint.configs.recommended,
  {
    plugins: { '@nx': nx },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          checkDynamicDependenciesExceptions: ['@readback/.*'],
          depConstraints: [
            layer('app', 'core', 'contracts', 'proof'),
            layer('core', 'contracts', 'proof'),
            layer('contracts', 'proof'),
            layer('proof'),
          ],
        },
      ],
    },
  },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: TESTS,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['libs/{proof,contracts,domain}/**/*.ts'],
    ignores: [...TESTS, '**/*.node.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: ['node:*', '@nestjs/*', 'pg', 'typeorm'] }],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Pure code is handed the time.' },
        { object: 'Math', property: 'random', message: 'Pure code has no randomness.' },
      ],
    },
  },
);
