import type { Commands } from './command.ts';
import { sourceConnect } from './source-connect.ts';

export const SOURCE_COMMANDS: Commands<'source connect'> = { 'source connect': sourceConnect };
