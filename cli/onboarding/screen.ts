import { homedir } from 'node:os';
import type { AtomRow } from '../../src/contract/answers/fields.ts';
import { DoryError, personRuns } from '../../src/contract/errors.ts';
import { plainText } from '../../src/contract/plain-text.ts';
import { loadBundle } from '../../src/platform/package-files.ts';
import { realPath } from '../../src/platform/repository.ts';
import { day, wrapped } from '../render/layout.ts';
import type * as Prompts from './prompts.entry.ts';
import type { Onboarding, OwedStep } from './step.ts';

export interface PromptOption {
  value: string;
  label: string;
}

/** The columns taken by the guide's line down the left, the frame of a box and a bullet. */
const MARGIN = 8;
const NARROWEST = 20;
const SHOWN_CHARACTERS = 200;

/** Makes text safe for the terminal, and writes the home folder as `~`. */
function shown(text: string): string {
  return plainText(text).replaceAll(`${realPath(homedir())}/`, '~/');
}

function fitted(text: string): string {
  return wrapped(shown(text), Math.max(NARROWEST, process.stdout.columns - MARGIN));
}

export function shortened(text: string): string {
  const letters = [...text.replace(/\s+/g, ' ')];
  return letters.length > SHOWN_CHARACTERS ? `${letters.slice(0, SHOWN_CHARACTERS).join('')}…` : letters.join('');
}

export function lineText({ said_at, project, text }: AtomRow): string {
  return `${shortened(text)} (${[project, day(said_at)].filter(Boolean).join(', ')})`;
}

/** The guide's terminal. The prompts are a bundle of their own, so that no other command pays for loading them. */
export class Screen {
  readonly prompts = loadBundle<typeof Prompts>('prompts');

  constructor() {
    // A terminal that reports no size would get one letter a line.
    process.stdout.columns ||= 80;
    process.stdout.rows ||= 24;
  }

  box(title: string, items: string[]): void {
    const bulleted = items.map((item) => `- ${fitted(item).replaceAll('\n', '\n  ')}`);
    this.prompts.note(bulleted.join('\n'), title, { format: String });
  }

  tell(tone: 'message' | 'success' | 'warn', ...paragraphs: string[]): void {
    this.prompts.log[tone](paragraphs.map(fitted).join('\n'));
  }

  /** Ctrl-C at a prompt ends the guide. */
  async answer<Value>(asked: Promise<Value>): Promise<Exclude<Value, symbol>> {
    const value = await asked;
    if (typeof value !== 'symbol') return value as Exclude<Value, symbol>;
    this.prompts.cancel('Stopped.');
    throw new DoryError('HUMAN_ACTION_REQUIRED', 'Onboarding is not finished. Nothing is lost.', {
      remediation: [personRuns('install', 'onboard')],
    });
  }

  /** Lets the person tick several choices. With nothing to choose from, it asks nothing. */
  async choose(message: string, choices: PromptOption[], initialValues: string[] = []): Promise<string[]> {
    if (choices.length === 0) return [];
    const options = choices.map(({ value, label }) => ({ value, label: shown(label) }));
    return this.answer(this.prompts.multiselect({ message, options, initialValues, required: false, maxItems: 10 }));
  }
}

/** One run of the guide, with what the person has chosen so far. */
export interface Visit extends Onboarding {
  screen: Screen;
  /** The assistants that have Dory already. `assistants` are those that are to get it. */
  installed: string[];
  assistants: string[];
  /** Kinds and folders that are not connected yet. */
  sources: string[];
  /** Exports and mailboxes, by their paths. */
  imports: string[];
  skips: string[];
  seals: string[];
  owed: OwedStep[];
}

export type GuidePage = (visit: Visit) => Promise<void>;
