import { FINDING_CODES, type FindingCode, LEVELS, SOURCE_TYPES } from '@readback/contracts';
import { SHOWN } from '../overview/read';
import { go } from '../shell/address';
import { usePages } from '../shell/reads';
import { Choice, FilterBar, Search, useFilters } from '../ui/filters';
import { Heading } from '../ui/layout';
import { Empty } from '../ui/states';
import { PagedTable } from '../ui/table';
import { CLAIM_COLUMNS } from './claim-columns';
import { FINDINGS } from './findings';

const EXACT = ['agent', 'control', 'run', 'entity', 'scope_key'];

export function ClaimsPage() {
  const filters = useFilters([...EXACT, 'q', 'status', 'level', 'finding', 'source_type', 'superseded', 'from', 'to']);
  const pages = usePages(['claims', filters], (client, query) => client.claims.list({ ...filters, ...query }));
  const superseded = (
    <label className="row muted">
      <input
        type="checkbox"
        checked={filters.superseded === 'true'}
        onChange={({ target }) => go(undefined, { superseded: target.checked ? 'true' : '' })}
      />
      Show superseded
    </label>
  );
  const empty =
    Object.keys(filters).length > 0 ? (
      <Empty title="No claim matches">Try other words, or fewer filters.</Empty>
    ) : (
      <Empty icon="claim" title="There are no claims">
        A claim is something an agent said that it did or found.
      </Empty>
    );
  return (
    <>
      <Heading title="Claims" actions={superseded} />
      <div className="panel">
        <FilterBar exact={EXACT}>
          <Search name="q" title="Search claims" />
          <Choice name="status" options={SHOWN} />
          <Choice name="level" options={LEVELS} />
          <Choice name="finding" options={FINDING_CODES} titleOf={(code) => FINDINGS[code as FindingCode]} />
          <Choice name="source_type" title="Source" options={SOURCE_TYPES} titleOf={(type) => type} />
        </FilterBar>
        <PagedTable label="Claims" pages={pages} columns={CLAIM_COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </div>
    </>
  );
}
