import { faultsText } from '@readback/contracts';
import { RequestError } from '@readback/sdk';
import { plain } from '../output/terminal';
import type { DefinitionsFile } from './definitions-file';

/** Rethrows a refusal. If it names faults in a file's content, the error is `heading` and each fault with its line. */
export const faultsAtLines =
  (name: string, file: DefinitionsFile, heading: string) =>
  (cause: unknown): never => {
    if (!(cause instanceof RequestError) || cause.faults.length === 0) throw cause;
    const faults = cause.faults.map((fault) => `${name}:${file.lineOf(fault.path)}: ${faultsText([fault])}`);
    throw new Error([heading, ...faults.map(plain)].join('\n'), { cause });
  };
