#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the package's version is kept in one place
import manifest from '../../../package.json' with { type: 'json' };
import { registerApply } from './commands/apply';
import { registerClaims } from './commands/claims';
import { registerImport } from './commands/import';
import { registerKeys } from './commands/keys';
import { registerPublish } from './commands/publish';
import { registerReport } from './commands/report';
import { registerServe } from './commands/serve';
import { registerTrail } from './commands/trail';
import { registerWorkspaces } from './commands/workspaces';
import { registerArtifact } from './commands/artifact';
import { registerRun } from './commands/run';
import { registerQuestions } from './commands/questions';
import { registerGraph } from './commands/graph';
import { registerReplay } from './commands/replay';
import { registerLog } from './commands/log';
import { registerPacket } from './commands/packet';
import { registerMcp } from './commands/mcp';
import { registerMove } from './commands/move';
import { EXIT } from './exit';
import { warn } from './output/terminal';

const program = new Command('readback')
  .description('Evidence for what AI agents say they did.')
  .version(manifest.version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

registerServe(program);
registerApply(program);
registerPublish(program);
registerImport(program);
registerClaims(program);
registerTrail(program);
registerReport(program);
registerArtifact(program);
registerRun(program);
registerQuestions(program);
registerGraph(program);
registerReplay(program);
registerLog(program);
registerPacket(program);
registerMcp(program);
registerMove(program);
registerKeys(program);
registerWorkspaces(program);

// A reader such as `head` may leave early. That is no failure, and must not change the exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.failed;
  } else {
    const lines = (error instanceof Error ? error.message : String(error)).split('\n');
    lines.forEach((line, at) => warn(at === 0 ? `error: ${line}` : line));
    process.exitCode = EXIT.failed;
  }
}
