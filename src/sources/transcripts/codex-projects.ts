import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parse } from 'smol-toml';
import { systemCode } from '../../contract/errors.ts';
import { realPath } from '../../platform/repository.ts';

/** The folders that Codex has asked whether to trust, which outlast their transcripts. Null if that cannot be told. */
export function codexProjects(root: string): string[] | null {
  try {
    const { projects = {} } = parse(readFileSync(join(root, 'config.toml'), 'utf8').trimStart());
    return Object.keys(projects).filter(isAbsolute).map(realPath);
  } catch (error) {
    return systemCode(error) === 'ENOENT' ? [] : null;
  }
}
