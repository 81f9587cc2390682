/** One column of the claim at a position. The ordering keeps the look-up on the primary key, whatever the statistics say. */
export const ofClaim = (column: 'id' | 'derived', view: string, pos: string): string =>
  `(select ${column} from claims where (view, pos) >= (${view}, ${pos}) order by view, pos limit 1)`;
