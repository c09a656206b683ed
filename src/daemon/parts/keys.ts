import type { Base, Services } from '../services.ts';

export type KeysPart = {};

export function openKeys(_base: Base): KeysPart {
  return {};
}

export function startKeys(_services: Services): void {}

export async function stopKeys(_services: Services): Promise<void> {}
