import type { ReactNode } from 'react';
import type { Pages } from '../shell/reads';
import { Loaded } from './states';

export interface Column<T> {
  title: string;
  cell: (row: T) => ReactNode;
  /** `main` takes the spare width, and `minor` is left out on a narrow screen. */
  kind?: 'main' | 'number' | 'minor' | 'minor number';
}

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
  keyOf: (row: T) => string | number;
  /** On a phone, each row becomes a card. */
  cards?: boolean;
}

export function Table<T>({ label, columns, keyOf, cards, rows }: TableProps<T> & { rows: T[] }) {
  return (
    <div className="scrolls" tabIndex={0} role="group" aria-label={label}>
      <table aria-label={label} className={cards ? 'cards' : undefined}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" className={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function More<T>({ pages }: { pages: Pages<T> }) {
  return (
    pages.hasNextPage && (
      <footer className="more">
        <button onClick={() => void pages.fetchNextPage()} disabled={pages.isFetchingNextPage}>
          Show more
        </button>
      </footer>
    )
  );
}

/** A list of the API, with its loading, empty and error states. */
export function PagedTable<T>({ pages, empty, ...table }: TableProps<T> & { pages: Pages<T>; empty: ReactNode }) {
  return (
    <Loaded query={pages}>
      {(rows) => (
        <>
          {rows.length > 0 ? <Table cards {...table} rows={rows} /> : !pages.hasNextPage && empty}
          <More pages={pages} />
        </>
      )}
    </Loaded>
  );
}
