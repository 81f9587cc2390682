import type { Command } from 'commander';
import type { OneClaimOptions } from '../claims/claims';
import { allowOnly, AS_OF_OPTIONS, withAsOf, withClaimFilters, withJson, withPaging } from '../options';

const ONE_CLAIM = ['history', 'wait', 'verify'];
const FOLLOWED = ['run', 'scope-key', 'agent', 'entity', 'control', 'status', 'level', 'finding', 'source-type'];

type Options = OneClaimOptions & { follow?: boolean };

export function registerClaims(program: Command): void {
  const command = program
    .command('claims')
    .description('list and search graded claims, or show one with its findings')
    .argument('[id]', "one claim's id");
  withClaimFilters(command)
    .option('--superseded', 'include claims that were superseded')
    .option('--order <order>', 'newest (the default) or oldest first')
    .option('-f, --follow', 'show the latest claims, then each new grade as it is given')
    .option('--history', 'with an id: each grade that the claim has had')
    .option('--wait <duration>', 'with an id: wait this long for it to settle, such as 10s')
    .option('--verify', 'with an id: read the system of record again now');
  withJson(withAsOf(withPaging(command))).action(async (id: string | undefined, { follow, ...options }: Options) => {
    if (follow && id === undefined) {
      allowOnly(command, ['follow', 'limit', 'json', ...FOLLOWED], 'with --follow');
      return (await import('../claims/follow')).followClaims(options);
    }
    const { listClaims, showClaim } = await import('../claims/claims');
    if (id === undefined) {
      const listOptions = command.options.map((option) => option.name()).filter((name) => !ONE_CLAIM.includes(name));
      allowOnly(command, listOptions, "without a claim's id");
      return listClaims(options);
    }
    if (options.verify) allowOnly(command, ['verify', 'wait', 'json'], 'with --verify');
    if (options.history) allowOnly(command, ['history', 'json', ...AS_OF_OPTIONS], 'with --history');
    allowOnly(command, [...ONE_CLAIM, 'json', ...AS_OF_OPTIONS], "with a claim's id");
    return showClaim(id, options);
  });
}
