// Stands in for systemd's user manager: a `systemctl` on the PATH that runs the unit as its file says.
import { chmodSync, existsSync, readFileSync } from 'node:fs';

const SCRIPT = `#!/bin/sh
shift
echo "$*" >>"$HOME/systemctl.calls"
unit="$HOME/.config/systemd/user/doryd.service"
start() {
  exec </dev/null >/dev/null 2>&1
  eval "exec setsid env -i HOME=\\"\\$HOME\\" PATH=\\"\\$PATH\\" $(sed -n 's/^Environment=//p; s/^ExecStart=//p' "$unit" | sed '1{h;d};$G' | tr '\\n' ' ')" &
}
case $1 in
  is-enabled) test -e "$HOME/systemctl.enabled" ;;
  enable) touch "$HOME/systemctl.enabled"; start ;;
  start) start ;;
  disable) rm -f "$HOME/systemctl.enabled"; [ ! -s "$HOME/.dory/doryd.pid" ] || kill "$(cat "$HOME/.dory/doryd.pid")" ;;
esac
`;

/** Gives a function that lists the calls made so far. */
export function withSystemd(scratch) {
  chmodSync(scratch.write('fakes/systemctl', SCRIPT), 0o755);
  scratch.env.PATH = `${scratch.path('fakes')}:${scratch.env.PATH}`;
  const calls = scratch.path('systemctl.calls');
  return () => (existsSync(calls) ? readFileSync(calls, 'utf8').trim().split('\n') : []);
}
