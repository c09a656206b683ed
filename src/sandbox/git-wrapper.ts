import { join, relative } from 'node:path';
import { commandText } from '../contract/plain-text.ts';
import { isWithin } from '../platform/paths.ts';
import { hiddenInMounts } from './masks.ts';
import type { RunPlan } from './plan.ts';

/** The commands that compare the working tree with the index. */
const COMPARING = [
  ...['add', 'stage', 'commit', 'status', 'diff', 'diff-files', 'diff-index', 'ls-files', 'stash', 'describe'],
  ...['checkout', 'switch', 'restore', 'reset', 'merge', 'rebase', 'pull', 'cherry-pick', 'revert', 'am'],
];

/**
 * Runs git on a copy of the index in which the hidden files are marked skip-worktree, so that git takes them as
 * unchanged. The repository's own index never holds the marks: left behind by a kill, they would have git overlook the
 * person's later edits.
 */
const SCRIPT = `
git=
while IFS= read -r each; do [ "$each" -ef "$0" ] || { git=$each; break; }; done < <(type -ap git)
[ -n "$git" ] || { echo 'git: command not found' >&2; exit 127; }

words=("$@") at=0
while [[ \${words[at]} == -* ]]; do
  case \${words[at]} in -C | -c | --git-dir | --work-tree | --namespace) ((at += 2)) ;; *) ((at += 1)) ;; esac
done
case \${words[at]} in ${COMPARING.join(' | ')}) ;; *) exec "$git" "$@" ;; esac
[ -z "$GIT_INDEX_FILE" ] || exec "$git" "$@"

options=("\${words[@]:0:at}")
top=$("$git" "\${options[@]}" rev-parse --show-toplevel 2>/dev/null) || exec "$git" "$@"
folder=$("$git" "\${options[@]}" rev-parse --absolute-git-dir)
inside=()
for path in "\${hidden[@]}"; do [[ $path == "$top"/* ]] && inside+=("\${path#"$top"/}"); done
plumb() { "$git" -C "$top" --git-dir="$folder" --work-tree="$top" --literal-pathspecs "$@"; }
[ \${#inside[@]} -gt 0 ] && [ -n "$(plumb ls-files -- "\${inside[@]}")" ] || exec "$git" "$@"

# Without a template, Apple's mktemp ignores TMPDIR.
scratch=$(mktemp -d "\${TMPDIR:-$HOME}/git.XXXXXX") || exit 128
trap 'rm -rf "$scratch"' EXIT
cp -p "$folder/index" "$scratch/index" && cp "$scratch/index" "$scratch/original" || exit 128
export GIT_INDEX_FILE=$scratch/index
listed() { plumb ls-files -z -t -- "\${inside[@]}"; }
mark() {
  while IFS= read -r -d '' line; do [[ $line == "$1 "* ]] && printf '%s\\0' "\${line:2}"; done |
    plumb update-index "$2" -z --stdin
}
entries() { plumb ls-files -z -v --stage | cksum; }
listed >"$scratch/before"
before=$(entries)
mark H --skip-worktree <"$scratch/before" || exit 128

trap : INT
"$git" "$@"
status=$?

listed | mark S --no-skip-worktree && mark S --skip-worktree <"$scratch/before" || exit 128
[ "$(entries)" = "$before" ] && exit $status
if (set -C && cat "$scratch/index" >"$folder/index.lock"); then
  cmp -s "$folder/index" "$scratch/original" && touch -r "$scratch/index" "$folder/index.lock" &&
    mv -f "$folder/index.lock" "$folder/index" && exit $status
  rm -f "$folder/index.lock"
fi
echo "git: $folder/index was not updated: it is read-only, or another git is using it." >&2
exit 128
`;

/** The text of the sandbox's `git`, or null if nothing is hidden beneath a mount. */
export function gitWrapper(plan: RunPlan): string | null {
  const paths = hiddenInMounts(plan).flatMap((path) => [
    path,
    ...plan.manifest.mounts
      .filter(({ source, target }) => source !== target && isWithin(path, source))
      .map(({ source, target }) => join(target, relative(source, path))),
  ]);
  return paths.length > 0 ? `#!/bin/bash\nhidden=(${commandText(paths)})${SCRIPT}` : null;
}
