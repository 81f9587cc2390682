import type { ItemInput as JsonItem, ItemType } from '@readback/contracts';

type Widened<T> = {
  [K in keyof T]: K extends 'arguments' | 'output' | 'body' | 'state'
    ? unknown
    : K extends 'params' | 'metadata'
      ? object
      : K extends 'run' | 'entity' | 'call_id' | 'provider_id'
        ? T[K] | bigint
        : T[K];
};

/** An item of the contract, with bigints and values of your own types wherever `serialise` gives them a JSON form. */
export type ItemInput<T extends ItemType = ItemType> = Widened<JsonItem<T>>;
