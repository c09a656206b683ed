import { join } from 'node:path';
import { shellWord } from '../contract/plain-text.ts';
import { packageRoot } from './package-files.ts';
import type { Paths } from './paths.ts';

type Program = 'dory' | 'doryd';

export function launcherPath({ home }: Paths, program: Program = 'dory'): string {
  return join(home, 'bin', program);
}

/**
 * The launcher script. While the recorded Node and Dory exist it runs only shell builtins before Node, which keeps
 * hooks fast.
 */
export function launcherText({ home }: Paths, program: Program = 'dory'): string {
  return `#!/bin/sh
# Assistants and the login service start Dory through this folder, so that no upgrade changes their settings.
DORY_HOME=${shellWord(home)}
node=${shellWord(process.execPath)}
dory=${shellWord(join(packageRoot, 'bin', `${program}.cjs`))}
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
  [ -f "$dory" ] || dory=\${each%/bin/node}/lib/node_modules/dory/bin/${program}.cjs
  [ -n "$found" ] || case $("$each" --version 2>/dev/null) in v[2-9][0-9].*) found=$each ;; esac
done
[ -n "$found" ] && [ -f "$dory" ] && exec "$found" "$dory" "$@"

# A hook that fails would disturb every prompt.
[ "$1" = hook ] && exit 0
echo 'dory: Node or Dory has moved. Install Dory again, then run: dory setup --repair --yes' >&2
exit 1
`;
}
