import { Projections } from '../../projections/projections.ts';
import type { Base, Services } from '../services.ts';

export interface ContinuityPart {
  projections: Projections;
}

export function openContinuity({ gate, log }: Base): ContinuityPart {
  return { projections: new Projections(gate, (error) => log.failure('projection failed', error)) };
}

export function startContinuity({ projections, progress }: Services): void {
  void projections.start(progress);
}

export async function stopContinuity(_services: Services): Promise<void> {}
