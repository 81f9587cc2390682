import type { ComponentProps } from 'react';
import { onward, type Params, useAddress } from './address';

export interface Target {
  /** Without it, the link stays on this page and changes `params`. */
  to?: string;
  params?: Params;
}

/** A link inside the console. It keeps the moment that is being looked at. */
export function Link({ to, params, ...anchor }: Target & Omit<ComponentProps<'a'>, 'href'>) {
  return <a href={onward(useAddress(), to, params)} {...anchor} />;
}
