import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { readText } from './configs/files.ts';
import type { Rewrite } from './configs/rewrite.ts';

export function launcherPath({ home }: Paths): string {
  return join(home, 'bin', 'dory');
}

export function shellWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** While the recorded Node and Dory exist it runs only shell builtins, and then becomes Node. */
function launcherText({ home }: Paths): string {
  return `#!/bin/sh
# Assistants start Dory through this file, so that no upgrade changes their settings. \`dory setup\` writes it.
DORY_HOME=${shellWord(home)}
node=${shellWord(process.execPath)}
dory=${shellWord(join(packageRoot, 'bin', 'dory.cjs'))}
export DORY_HOME

# These are meant for the person's own project. They slow every start, and can break it.
case $1 in hook | slash | mcp) unset NODE_OPTIONS NODE_EXTRA_CA_CERTS ;; esac
[ -x "$node" ] && [ -f "$dory" ] && exec "$node" "$dory" "$@"

# An upgrade moved one of them.
found=
for each in "$node" "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node \\
  "$HOME"/.nvm/versions/node/*/bin/node "$HOME"/.volta/tools/image/node/*/bin/node \\
  "$HOME"/.asdf/installs/nodejs/*/bin/node "$HOME"/.local/share/mise/installs/node/*/bin/node \\
  "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node \\
  "$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin/node; do
  [ -x "$each" ] || continue
  [ -f "$dory" ] || dory=\${each%/bin/node}/lib/node_modules/dory/bin/dory.cjs
  [ -n "$found" ] || case $("$each" --version 2>/dev/null) in v[2-9][0-9].*) found=$each ;; esac
done
[ -n "$found" ] && [ -f "$dory" ] && exec "$found" "$dory" "$@"

# A hook that fails would disturb every prompt.
[ "$1" = hook ] && exit 0
echo 'dory: Node or Dory has moved. Install Dory again, then run: dory setup --repair --yes' >&2
exit 1
`;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The launcher as it is and as the running Dory would write it. One that cannot be run counts as missing. */
export function launcherRewrite(paths: Paths): Rewrite {
  const path = launcherPath(paths);
  const before = isExecutable(path) ? readText(path) : null;
  return { path, before, after: launcherText(paths), parts: ['launcher'], displaces: false, written: null };
}
