import { type Command, InvalidArgumentError, Option } from 'commander';

export interface JsonOption {
  json?: boolean;
}

export interface ListOptions extends JsonOption {
  limit?: number;
  all?: boolean;
}

export const DEFAULT_LIMIT = 50;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

/** Collects an option that may be repeated. */
export const appended = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const withData = (command: Command, description: string): Command =>
  command.option('--data <dir>', description, process.env.READBACK_DATA ?? '.readback');

export const withJson = (command: Command): Command => command.option('--json', 'print JSON');

export const withAsOf = (command: Command): Command =>
  command
    .option('--as-of <time>', 'answer as of this time; a bare date is the end of that day, UTC')
    .option('--as-of-seq <seq>', 'answer as of this entry, inclusive')
    .option('--view <name>', 'answer from a named replay');

export const withPaging = (command: Command): Command =>
  command
    .option('-n, --limit <count>', `show at most this many (default: ${DEFAULT_LIMIT})`, count)
    .addOption(new Option('--all', 'show every match').conflicts('limit'))
    .option('--cursor <next>', 'carry on where an earlier list stopped');

/** The filters that claims and events share. */
export const withScope = (command: Command): Command =>
  command
    .option('--run <run>', 'of this run')
    .option('--scope-key <key>', 'with this scope key')
    .option('--agent <agent>', 'of this agent')
    .option('--from <time>', 'from this time or date, inclusive')
    .option('--to <time>', 'up to this time or date, inclusive');

export const withClaimFilters = (command: Command): Command =>
  withScope(command)
    .option('--entity <entity>', 'about this entity')
    .option('--control <id>', 'graded by this control')
    .option('--status <status>', 'supported, contradicted, uncertain or unchecked')
    .option('--level <level>', 'claimed, observed, confirmed or verified')
    .option('--finding <code>', 'with this finding, such as no_action')
    .option('--source-type <type>', 'run, pr, ci, deploy, incident, doc, review or correction')
    .option('-q, --search <words>', 'search summaries: words, "a phrase", or, -without');

/** Options under the API's names: `--as-of-seq` is `as_of_seq`. The server judges their values. */
export function queryOf<Q>(options: object): Q {
  const nameOf = (option: string) =>
    option === 'search' ? 'q' : option.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return Object.fromEntries(Object.entries(options).map(([option, value]) => [nameOf(option), value])) as Q;
}

/** Refuses each option that was given and is not among those `allowed`, so that none is silently ignored. */
export function allowOnly(command: Command, allowed: string[], when: string): void {
  const given = command.opts();
  const stray = command.options.find((option) => option.attributeName() in given && !allowed.includes(option.name()));
  if (stray) command.error(`error: --${stray.name()} cannot be used ${when}`);
}

export const AS_OF_OPTIONS = ['as-of', 'as-of-seq', 'view'];
