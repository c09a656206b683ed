import type { Base, Services } from '../services.ts';

export type OperationsPart = {};

export function openOperations(_base: Base): OperationsPart {
  return {};
}

export function startOperations(_services: Services): void {}

export async function stopOperations(_services: Services): Promise<void> {}
