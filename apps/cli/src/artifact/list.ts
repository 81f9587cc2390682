import type { ArtifactQuery } from '@readback/sdk';
import { connect } from '../connect';
import type { ListOptions } from '../options';
import { printList } from '../output/listing';

export function listArtifacts(name: string | undefined, options: ListOptions): Promise<void> {
  const { artifacts } = connect();
  return printList((query: ArtifactQuery) => artifacts.list({ ...query, name }), options, {
    noun: 'artifacts',
    head: ['name', 'version', 'bytes', 'recorded', 'by', 'sha256'],
    row: (item) => [
      item.name,
      item.version,
      item.size,
      item.recorded_at,
      `${item.publisher} (${item.authority})`,
      item.sha256,
    ],
  });
}
