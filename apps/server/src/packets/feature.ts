import type { Feature } from '../feature';
import { Explorer } from './explorer';
import { Measurer } from './measurer';
import { OwnClaims } from './own-claims';
import { PacketTools } from './packet-tools';
import { Packets } from './packets';
import { PacketsController } from './packets.controller';
import { Recordings } from './recordings';
import { Requests } from './requests';
import { Sources } from './sources';

export const packetsFeature: Feature = {
  controllers: [PacketsController],
  api: [Sources, OwnClaims, Measurer, Requests, Recordings, Packets, Explorer, PacketTools],
};
