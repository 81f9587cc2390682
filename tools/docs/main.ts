// Rewrites the references in docs/reference and the snippets in every page. With --check, fails if any would change.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { globSync } from 'tinyglobby';
import { apiPage } from './api';
import { commandsPage } from './commands';
import { configurationPage } from './configuration';
import { eventsPage } from './events';
import { metricsPage } from './metrics';
import { withSnippets } from './snippets';

// Prettier loads its parsers from files, so it cannot be bundled.
const { format, resolveConfig } = createRequire(import.meta.url)('prettier') as typeof import('prettier');
const read = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

const [api, commands] = await Promise.all([apiPage(), commandsPage()]);
const pages = {
  ...Object.fromEntries(globSync(['README.md', 'docs/*.md']).map((file) => [file, withSnippets(read(file))])),
  'docs/reference/api.md': api,
  'docs/reference/commands.md': commands,
  'docs/reference/configuration.md': configurationPage(),
  'docs/reference/events.md': eventsPage(),
  'docs/reference/metrics.md': metricsPage(),
};

for (const [filepath, text] of Object.entries(pages)) {
  if (text === read(filepath)) continue;
  const formatted = await format(text, { ...(await resolveConfig(filepath)), filepath });
  if (formatted === read(filepath)) continue;
  if (process.argv.includes('--check')) {
    console.error(`${filepath} is out of date: run "npm run docs"`);
    process.exitCode = 1;
  } else {
    writeFileSync(filepath, formatted);
    console.log(`Wrote ${filepath}`);
  }
}
