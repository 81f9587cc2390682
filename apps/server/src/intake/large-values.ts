import { Injectable } from '@nestjs/common';
import { type ItemInput, moveLargeValue } from '@readback/contracts';
import type { Publisher } from '@readback/domain';
import { Artifacts } from '../artifacts/artifacts';

/** For senders that cannot be told to upload an artifact themselves. */
@Injectable()
export class LargeValues {
  constructor(private readonly artifacts: Artifacts) {}

  /** The items, with each value that is past the event limit stored whole as an artifact and cited. */
  async moveOut(sender: Publisher, items: ItemInput[]): Promise<ItemInput[]> {
    const fitting: ItemInput[] = [];
    for (const item of items) {
      const moved = moveLargeValue(item);
      if (moved) await this.artifacts.put(sender, { media_type: moved.artifact.mediaType }, [moved.artifact.bytes]);
      fitting.push(moved?.item ?? item);
    }
    return fitting;
  }
}
