import { rehearse } from '../../continuity/rehearsal.ts';
import { Standing } from '../../continuity/standing.ts';
import { Projections } from '../../projections/projections.ts';
import type { Base, Services } from '../services.ts';

export interface ContinuityPart {
  standing: Standing;
  projections: Projections;
}

export function openContinuity(base: Base): ContinuityPart {
  const standing = new Standing(base);
  const onFailure = (error: unknown): void => base.log.failure('projection failed', error);
  return { standing, projections: new Projections(base.gate, standing, onFailure) };
}

export function startContinuity(services: Services): void {
  const { standing, projections, progress, log } = services;
  const { signal } = standing.stopping;
  rehearse(services, standing, signal).catch((error) => log.failure('rehearsing a capsule failed', error));
  void standing.tasks.follow(progress, signal, (error) => log.failure('reading tasks failed', error));
  void projections.start(progress);
}

export async function stopContinuity({ standing }: Services): Promise<void> {
  standing.stopping.abort();
}
