import type { SetupPart } from '../../contract/answers/setup.ts';
import { type Config, type ConfigEntry, type Edit, type Editor, editKey, type Memo } from './config.ts';
import { readText } from './files.ts';
import { JsonEditor } from './json.ts';
import { blockEditor, WHOLE_EDITOR } from './text.ts';
import { TomlEditor } from './toml.ts';

const BOM = /^\ufeff/;

/** A config as setup last wrote it. */
export type InstalledConfig = Config & { memo: Memo };

export interface Rewrite {
  path: string;
  before: string | null;
  after: string | null;
  /** The parts that change; all of them when none does. */
  parts: SetupPart[];
  /** Whether Dory's text replaces something that the person had under the same name. */
  displaces: boolean;
  /** Null once Dory has nothing in the file. */
  written: InstalledConfig | null;
}

function editorOf(config: Config): Editor<Edit> {
  if (config.format === 'json') return new JsonEditor(config.path, config.dialect, config.seed);
  if (config.format === 'toml') return new TomlEditor(config.path);
  return config.format === 'block' ? blockEditor(config.path) : WHOLE_EDITOR;
}

export function emptyMemo(): Memo {
  return { made: [], hollow: {}, displaced: {} };
}

/**
 * Works out, without writing, how a file goes from what setup last wrote to what is wanted. At least one of the two
 * must be given.
 */
export function rewrite(wanted: Config | undefined, last: InstalledConfig | undefined): Rewrite {
  const config = (wanted ?? last) as Config;
  const [editor, before] = [editorOf(config), readText(config.path)];
  const memo = structuredClone(last?.memo) ?? emptyMemo();
  if (before === null) memo.blank = null;
  const [puts, known]: [Edit[], Edit[]] = [wanted?.edits ?? [], last?.edits ?? []];
  const among = (edits: Edit[], edit: Edit): boolean => edits.some((each) => editKey(each) === editKey(edit));

  const changed = new Set<SetupPart>();
  let text = before?.replace(BOM, '') ?? '';
  const advance = ({ part }: Edit, next: string): void => {
    if (next !== text) changed.add(part);
    text = next;
  };
  for (const edit of known.toReversed()) if (!among(puts, edit)) advance(edit, editor.take(text, edit, memo));
  const displaced = Object.keys(memo.displaced).length;
  for (const edit of puts) {
    const first = !among(known, edit);
    // An approval that the person has taken away since is not drift, and an agent's repair must not put it back.
    const theirs = edit.part === 'approvals' && !first && (before !== null || config.format === 'whole');
    if (!theirs) advance(edit, editor.put(text, edit, memo, first));
  }

  const gone = text === '' && (memo.blank === null || (config.format === 'whole' && changed.size > 0));
  return {
    path: config.path,
    before,
    after: gone ? null : (before?.match(BOM)?.[0] ?? '') + text,
    parts: [...(changed.size > 0 ? changed : new Set(config.edits.map(({ part }) => part)))],
    displaces: changed.size > 0 && Object.keys(memo.displaced).length > displaced,
    written: wanted ? { ...wanted, memo } : null,
  };
}

/** What the file holds at this place now. */
export function settingAt(config: Config, at: ConfigEntry['at']): unknown {
  const editor = editorOf(config);
  const holdsSettings = editor instanceof JsonEditor || editor instanceof TomlEditor;
  return holdsSettings ? editor.valueAt(readText(config.path)?.replace(BOM, '') ?? '', at) : undefined;
}
