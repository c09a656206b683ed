import type { Base, Services } from '../services.ts';

export type KnowledgePart = {};

export function openKnowledge(_base: Base): KnowledgePart {
  return {};
}

export function startKnowledge(_services: Services): void {}

export async function stopKnowledge(_services: Services): Promise<void> {}
