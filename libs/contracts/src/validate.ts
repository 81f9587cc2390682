import type { z } from 'zod';
import { type ErrorCode, type Fault, faultsText, ReadbackError } from './errors';

const MAX_FAULTS = 20;
const MAX_FIELD_NAME = 100;

function faultsOf(issue: z.core.$ZodIssue, required: string): Fault[] {
  const path = issue.path as Fault['path'];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys
      .slice(0, MAX_FAULTS)
      .map((key) => ({ path: [...path, key.slice(0, MAX_FIELD_NAME)], message: 'unknown field' }));
  }
  if (issue.input === undefined || issue.input === null) return [{ path, message: required }];
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The branch that took the value's type knows best what is wrong with it.
    const fitting = issue.errors.find((branch) => branch.every((i) => i.code !== 'invalid_type' || i.path.length > 0));
    return (fitting ?? issue.errors[0]!)
      .flatMap((inner) => faultsOf(inner, required))
      .map((fault) => ({ ...fault, path: [...path, ...fault.path] }));
  }
  return [{ path, message: issue.message.replace(/^Invalid (input|option): /, '') }];
}

export const refuse = (code: ErrorCode, faults: Fault[]): ReadbackError => {
  const first = faults.slice(0, MAX_FAULTS);
  return new ReadbackError(code, faultsText(first), { faults: first });
};

/** Parses a value, or throws an error that names each wrong field. `required` is said of a field that is not there. */
export function validate<S extends z.ZodType>(
  schema: S,
  value: unknown,
  code: ErrorCode = 'invalid_request',
  required = 'required',
): z.output<S> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { error } = schema.safeParse(value, { reportInput: true });
  throw refuse(
    code,
    error!.issues.flatMap((issue) => faultsOf(issue, required)),
  );
}
