import type { Permission } from '@readback/contracts';
import { type ComponentType, lazy } from 'react';
import { ClaimPage } from '../claims/claim-page';
import { ClaimsPage } from '../claims/claims-page';
import { KeysPage } from '../keys/keys-page';
import { OverviewPage } from '../overview/overview-page';
import { PacketPage } from '../packets/packet-page';
import { PacketsPage } from '../packets/packets-page';
import { QuestionPage, QuestionsPage } from '../questions/questions-page';
import { RunPage } from '../runs/run-page';
import { RunsPage } from '../runs/runs-page';
import { ComparePage } from '../time/compare-page';
import { ReplayPage } from '../time/replay-page';
import { TrailPage } from '../trail/trail-page';
import type { IconName } from '../ui/icon';

export interface Section {
  /** The first segment of its addresses. */
  name: string;
  /** Its place in the navigation, for the keys that have the permission. */
  link?: { title: string; icon: IconName; permission: Permission };
  Index?: ComponentType;
  /** Shown when the address has an id: a second segment or, for a name that may hold anything, `?id=`. */
  Detail?: ComponentType<{ id: string }>;
}

// The YAML and graph libraries are loaded with the pages that need them.
const ControlsPage = lazy(async () => ({ default: (await import('../controls/controls-page')).ControlsPage }));
const ControlPage = lazy(async () => ({ default: (await import('../controls/control-page')).ControlPage }));
const ReplaysPage = lazy(async () => ({ default: (await import('../time/replays-page')).ReplaysPage }));
const GraphPage = lazy(async () => ({ default: (await import('../provenance/graph-page')).GraphPage }));

const link = (title: string, icon: IconName, permission: Permission) => ({ title, icon, permission });

export const SECTIONS: Section[] = [
  { name: '', link: link('Overview', 'overview', 'read_all'), Index: OverviewPage },
  { name: 'claims', link: link('Claims', 'claim', 'read'), Index: ClaimsPage, Detail: ClaimPage },
  { name: 'runs', link: link('Runs', 'run', 'read_all'), Index: RunsPage, Detail: RunPage },
  { name: 'questions', link: link('Questions', 'question', 'read'), Index: QuestionsPage, Detail: QuestionPage },
  { name: 'packets', link: link('Packets', 'packet', 'read'), Index: PacketsPage, Detail: PacketPage },
  { name: 'trail', link: link('Audit trail', 'trail', 'read'), Index: TrailPage },
  { name: 'compare', link: link('Then and now', 'clock', 'read_all'), Index: ComparePage },
  { name: 'replays', link: link('Replays', 'replay', 'read_all'), Index: ReplaysPage, Detail: ReplayPage },
  { name: 'controls', link: link('Controls', 'control', 'read_all'), Index: ControlsPage, Detail: ControlPage },
  { name: 'keys', link: link('Keys', 'key', 'administer'), Index: KeysPage },
  { name: 'provenance', Detail: GraphPage },
];
