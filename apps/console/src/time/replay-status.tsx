import type { ReplaySummary } from '@readback/contracts';
import { Tag } from '../ui/marks';
import { share } from '../ui/words';

/** A replay adds no entry, so no change announces its progress. */
export const REPLAY_POLL_MS = 400;

export function ReplayStatus({ replay: { status, progress } }: { replay: ReplaySummary }) {
  if (status === 'running')
    return (
      <Tag tone="warn" icon="clock">
        Running, {share(progress.done, progress.total)}
      </Tag>
    );
  return status === 'failed' ? (
    <Tag tone="bad" icon="close">
      Failed
    </Tag>
  ) : (
    <Tag icon="check">Finished</Tag>
  );
}
