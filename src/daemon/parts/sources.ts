import { Reading } from '../../ingest/reading/reading.ts';
import { Watching } from '../../ingest/reading/watching.ts';
import type { Base, Services } from '../services.ts';

export interface SourcesPart {
  reading: Reading;
  watching: Watching;
}

export function openSources(base: Base): SourcesPart {
  const reading = new Reading(base, base.intake);
  return { reading, watching: new Watching(base, reading) };
}

export function startSources({ watching }: Services): void {
  watching.start();
}

export async function stopSources({ watching, reading }: Services): Promise<void> {
  await Promise.all([watching.stop(), reading.stop()]);
}
