import type { Command } from 'commander';
import { withAsOf, withClaimFilters, withJson } from '../options';
import type { ReportOptions } from '../report/report';

export function registerReport(program: Command): void {
  const command = program
    .command('report')
    .description('count claims by control, status and finding; exits 1 if any is contradicted')
    .option('--strict', 'exit 1 unless there are claims and every one is supported')
    .option('--junit [file]', 'write JUnit XML to the file, or to stdout in place of the table');
  withJson(withAsOf(withClaimFilters(command))).action(async (options: ReportOptions) => {
    if (options.junit === '-') options.junit = true;
    if (options.junit === true && options.json) command.error('error: with --json, --junit needs a file');
    await (await import('../report/report')).report(options);
  });
}
