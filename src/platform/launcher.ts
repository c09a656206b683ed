import { join } from 'node:path';
import { shellWord } from '../contract/plain-text.ts';
import { isRelease, packageRoot } from './package-files.ts';
import type { Paths } from './paths.ts';
import { PROGRAM_FLAG } from './program-names.ts';

type Program = 'dory' | 'doryd';

export function launcherPath({ home }: Paths, program: Program = 'dory'): string {
  return join(home, 'bin', program);
}

/** Shell lines that set `found` to a Node that is new enough: `$node`, or else one in the usual places. */
export const FIND_NODE = `found=
for each in "$node" "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node \\
  "$HOME"/.nvm/versions/node/*/bin/node "$HOME"/.volta/tools/image/node/*/bin/node \\
  "$HOME"/.asdf/installs/nodejs/*/bin/node "$HOME"/.local/share/mise/installs/node/*/bin/node \\
  "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node \\
  "$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin/node; do
  [ -x "$each" ] || continue
  [ -f "$dory" ] || dory=\${each%/bin/node}/lib/node_modules/dory/bin/\${dory##*/}
  [ -n "$found" ] || case $("$each" --version 2>/dev/null) in v[2-9][0-9].*) found=$each ;; esac
done`;

function startingRelease(program: Program): string {
  return `dory=${shellWord(process.execPath)}
[ -x "$dory" ] && exec "$dory" ${program === 'doryd' ? `${PROGRAM_FLAG}doryd ` : ''}"$@"`;
}

/** While the recorded Node and Dory exist it runs only shell builtins before Node, which keeps hooks fast. */
function startingPackage(program: Program): string {
  return `node=${shellWord(process.execPath)}
dory=${shellWord(join(packageRoot, 'bin', `${program}.cjs`))}

# These are meant for the person's own project. They slow every start, and can break it.
case $1 in hook | slash | mcp) unset NODE_OPTIONS NODE_EXTRA_CA_CERTS ;; esac
[ -x "$node" ] && [ -f "$dory" ] && exec "$node" "$dory" "$@"

# An upgrade moved one of them.
${FIND_NODE}
[ -n "$found" ] && [ -f "$dory" ] && exec "$found" "$dory" "$@"`;
}

export function launcherText({ home }: Paths, program: Program = 'dory'): string {
  return `#!/bin/sh
# Assistants and the login service start Dory through this folder, so that no upgrade changes their settings.
DORY_HOME=${shellWord(home)}
export DORY_HOME
${isRelease ? startingRelease(program) : startingPackage(program)}

# A hook that fails would disturb every prompt.
[ "$1" = hook ] && exit 0
echo 'dory: ${isRelease ? 'Dory' : 'Node or Dory'} has moved. Install Dory again, then run: dory setup --repair --yes' >&2
exit 1
`;
}
