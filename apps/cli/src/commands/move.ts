import type { Command } from 'commander';
import { withData } from '../options';
import { loadServerPart } from '../serve/built';

interface MoveOptions {
  data: string;
  abandonTopic?: boolean;
}

interface StreamPart {
  move: (options: MoveOptions, say: (line: string) => void) => Promise<void>;
}

export function registerMove(program: Command): void {
  withData(program.command('move'), 'the data folder that it has used so far')
    .description('take a stopped installation to the DATABASE_URL, S3_BUCKET and KAFKA_BROKERS of the environment')
    .option('--abandon-topic', 'leave the Kafka topic that feeds it, with any events that are not in a ledger yet')
    .action(async (options: MoveOptions) => {
      await (await loadServerPart<StreamPart>('stream')).move(options, console.log);
    });
}
