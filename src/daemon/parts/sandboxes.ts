import type { Base, Services, Vouch } from '../services.ts';

export type SandboxesPart = object;

export function openSandboxes(_base: Base, _vouch: Vouch): SandboxesPart {
  return {};
}

export function startSandboxes(_services: Services): void {}

export async function stopSandboxes(_services: Services): Promise<void> {}
