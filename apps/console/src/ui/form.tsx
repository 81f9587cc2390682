import type { ComponentProps, ReactNode } from 'react';
import type { Params } from '../shell/address';

type FormProps = Omit<ComponentProps<'form'>, 'onSubmit'> & { onValues: (values: Params) => void };

/** Hands over its fields by name. An empty one is undefined. */
export function Form({ onValues, ...form }: FormProps) {
  return (
    <form
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = [...new FormData(event.currentTarget)] as [string, string][];
        onValues(Object.fromEntries(fields.map(([name, value]) => [name, value || undefined])));
      }}
    />
  );
}

export const Field = ({ label, children }: { label: string; children: ReactNode }) => (
  <label className="field">
    <span>{label}</span>
    {children}
  </label>
);
