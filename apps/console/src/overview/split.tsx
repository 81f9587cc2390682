import type { StatusTally } from '@readback/contracts';
import { STATUS_TONES, Tag } from '../ui/marks';
import { count } from '../ui/words';
import { SHOWN, tallyText } from './read';

/** One piece for each status that has claims, as large as its share. */
export const Pieces = ({ tally }: { tally: StatusTally }) =>
  SHOWN.map(
    (status) =>
      tally[status] > 0 && (
        <i key={status} className={`fill ${STATUS_TONES[status]}`} style={{ flex: tally[status] }} />
      ),
  );

export const Split = ({ tally }: { tally: StatusTally }) => (
  <div className="split" role="img" aria-label={tallyText(tally)} title={tallyText(tally)}>
    <Pieces tally={tally} />
  </div>
);

export const TallyTags = ({ tally }: { tally: StatusTally }) =>
  SHOWN.map(
    (status) =>
      tally[status] > 0 && (
        <Tag key={status} tone={STATUS_TONES[status]} icon={status}>
          {count(tally[status])} {status}
        </Tag>
      ),
  );
