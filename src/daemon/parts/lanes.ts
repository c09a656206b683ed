import type { Base, Services } from '../services.ts';

export type LanesPart = {};

export function openLanes(_base: Base): LanesPart {
  return {};
}

export function startLanes(_services: Services): void {}

export async function stopLanes(_services: Services): Promise<void> {}
