import { useQuery } from '@tanstack/react-query';
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useCallback, useMemo, useRef, useState } from 'react';
import { TallyTags } from '../overview/split';
import { useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useSession } from '../shell/session';
import { Icon } from '../ui/icon';
import { Heading } from '../ui/layout';
import { Tag } from '../ui/marks';
import { Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { count, counted } from '../ui/words';
import { type ReadRun, readRun } from './read-run';
import { type Row, timelineOf, unfold } from './timeline';
import './timeline.css';
import { TimelineRow } from './timeline-row';

const ESTIMATED_HEIGHTS: Record<Row['kind'], number> = { fold: 36, fact: 66, claim: 110 };

function Timeline({ run }: { run: ReadRun }) {
  // With `allOpen`, the folds in `toggled` are the closed ones.
  const [{ allOpen, toggled }, setOpening] = useState({ allOpen: false, toggled: new Set<string>() });
  const folded = useMemo(() => timelineOf(run), [run]);
  const rows = useMemo(() => unfold(folded, (key) => toggled.has(key) !== allOpen), [folded, toggled, allOpen]);
  const toggle = useCallback(
    (key: string) => {
      const next = new Set(toggled);
      if (!next.delete(key)) next.add(key);
      setOpening({ allOpen, toggled: next });
    },
    [allOpen, toggled],
  );

  const [list, setList] = useState<HTMLElement | null>(null);
  const scrollMargin = list?.offsetTop ?? 0;
  const virtual = useWindowVirtualizer({
    count: rows.length,
    estimateSize: (at) => ESTIMATED_HEIGHTS[rows[at]!.kind],
    getItemKey: useCallback((at: number) => rows[at]!.key, [rows]),
    overscan: 12,
    scrollMargin,
  });

  const visited = useRef(-1);
  const contradictions = useMemo(
    () => rows.flatMap((row, at) => (row.kind === 'claim' && row.claim.status === 'contradicted' ? at : [])),
    [rows],
  );
  const visitNext = () =>
    virtual.scrollToIndex(contradictions[++visited.current % contradictions.length]!, { align: 'center' });

  return (
    <section className="panel timeline" aria-label="Timeline">
      <header>
        <h2>Timeline</h2>
        <div className="row">
          {contradictions.length > 0 && <button onClick={visitNext}>Next contradiction</button>}
          <button onClick={() => setOpening({ allOpen: !allOpen, toggled: new Set() })}>
            {allOpen ? 'Fold finished work' : 'Unfold all work'}
          </button>
        </div>
      </header>
      <ol ref={setList} style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, key, start }) => {
          const row = rows[index]!;
          return (
            <li
              key={key}
              ref={virtual.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              style={{ transform: `translateY(${start - scrollMargin}px)` }}
            >
              <TimelineRow row={row} open={toggled.has(row.key)} onToggle={toggle} />
            </li>
          );
        })}
      </ol>
    </section>
  );
}

export function RunPage({ id }: { id: string }) {
  const [{ client }, moment] = [useSession(), useMoment()];
  const query = useQuery({
    queryKey: ['run', id, moment],
    queryFn: ({ client: cache, queryKey }) => readRun(client, id, moment, cache.getQueryData<ReadRun>(queryKey)),
    structuralSharing: false,
  });
  const report = query.data?.report;
  const trail = (
    <Link to="/trail" params={{ run: id }} className="button">
      <Icon name="trail" /> Audit trail
    </Link>
  );
  return (
    <>
      <Heading title={id} parent={['Runs', '/runs']} actions={trail}>
        {report && (
          <>
            <TallyTags tally={report.counts} />
            {report.counts.unbound > 0 && (
              <Tag tone="warn" icon="unbound">
                {count(report.counts.unbound)} unbound
              </Tag>
            )}
            <span className="text">
              {report.agent && `${report.agent} · `}
              {counted(report.counts.events, 'event')} · {report.ended ? 'ended' : 'still open'} ·{' '}
              <Time at={report.recorded_at} />
            </span>
          </>
        )}
      </Heading>
      {report && report.unbound.length < report.counts.unbound && (
        <Notice tone="warn">Only the first {count(report.unbound.length)} unbound events are marked as unbound.</Notice>
      )}
      <Loaded query={query}>{(run) => <Timeline run={run} />}</Loaded>
    </>
  );
}
