const project = (displayName, suffixes, extra = {}) => ({
  displayName,
  roots: ['apps', 'libs', 'e2e', 'examples'].map((folder) => `<rootDir>/${folder}`),
  testMatch: suffixes.map((suffix) => `**/*.${suffix}.ts`),
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^@readback/(\\w+)$': '<rootDir>/libs/$1/src/index.ts' },
  transform: {
    '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript', decorators: true } } }],
  },
  ...extra,
});

export default {
  testTimeout: 120_000,
  maxWorkers: 2,
  projects: [
    // Beside the source that they test.
    project('unit', ['spec']),
    // Black-box tests of the built command.
    project('e2e', ['e2e']),
    // Tests that read outside data from READBACK_TEST_DATA.
    project('data', ['data']),
    // Tests that need Kafka and S3.
    project('cluster', ['cluster']),
    // Tests that drive Chromium.
    project('browser', ['browser-test']),
    // Tests that install the packages as a user does, and so need the registry.
    project('release', ['release']),
  ],
};
